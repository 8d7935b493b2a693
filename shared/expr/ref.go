package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"agentforge/shared/jsonvalue"
)

// Ref is the path to a value: a root name, then field names (string) and list indexes (int).
type Ref []any

// Name is the field name at position i, or "".
func (r Ref) Name(i int) string {
	if i >= len(r) {
		return ""
	}
	name, _ := r[i].(string)
	return name
}

func (r Ref) String() string {
	var path strings.Builder
	for i, part := range r {
		if name, isName := part.(string); !isName {
			fmt.Fprintf(&path, "[%d]", part)
		} else if i == 0 {
			path.WriteString(name)
		} else {
			path.WriteString("." + name)
		}
	}
	return path.String()
}

// MissingError names a field that a value does not have.
type MissingError struct {
	Path   Ref
	parent any
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("%s is missing: %s is %s", e.Path, e.Path[:len(e.Path)-1], describe(e.parent))
}

// Resolve returns the value at the path.
func (r Ref) Resolve(scope Scope) (any, error) {
	var value any = map[string]any(scope)
	for i, part := range r {
		parent, found := value, false
		switch part := part.(type) {
		case string:
			fields, _ := parent.(map[string]any)
			value, found = fields[part]
		case int:
			items, _ := parent.([]any)
			if found = part >= 0 && part < len(items); found {
				value = items[part]
			}
		}
		if !found {
			return nil, &MissingError{Path: r[:i+1], parent: parent}
		}
	}
	return value, nil
}

// describe words a value's type without quoting the value, which may be large or private.
func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case json.Number:
		return "a number"
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		if len(value) == 0 {
			return "an empty object"
		}
		return "an object with " + jsonvalue.Shorten(strings.Join(slices.Sorted(maps.Keys(value)), ", "), 200)
	}
	return "a text"
}

var (
	plainRef  = regexp.MustCompile(`^[a-z]+(?:\.[A-Za-z_]\w*|\[\d{1,9}\])*$`)
	refPieces = regexp.MustCompile(`\w+`)
)

func parsePlainRef(source string) (Ref, bool) {
	if !plainRef.MatchString(source) {
		return nil, false
	}
	var ref Ref
	for _, piece := range refPieces.FindAllString(source, -1) {
		if index, err := strconv.Atoi(piece); err == nil {
			ref = append(ref, index)
		} else {
			ref = append(ref, piece)
		}
	}
	return ref, slices.Contains(Roots, ref.Name(0))
}

// collectRefs finds the longest constant path behind each use of a root.
func collectRefs(root ast.Expr) []Ref {
	var refs []Ref
	var visit func(e ast.Expr, bound []string)
	visit = func(e ast.Expr, bound []string) {
		if ref, ok := refOf(e); ok {
			if slices.Contains(Roots, ref.Name(0)) && !slices.Contains(bound, ref.Name(0)) {
				refs = append(refs, ref)
			}
			return
		}
		if e.Kind() != ast.ComprehensionKind {
			for _, child := range children(e) {
				visit(child, bound)
			}
			return
		}
		loop := e.AsComprehension()
		visit(loop.IterRange(), bound)
		visit(loop.AccuInit(), bound)
		inner := slices.Concat(bound, []string{loop.IterVar(), loop.IterVar2(), loop.AccuVar()})
		for _, child := range []ast.Expr{loop.LoopCondition(), loop.LoopStep(), loop.Result()} {
			visit(child, inner)
		}
	}
	visit(root, nil)
	return refs
}

func refOf(e ast.Expr) (Ref, bool) {
	switch {
	case e.Kind() == ast.IdentKind:
		return Ref{strings.TrimPrefix(e.AsIdent(), ".")}, true
	case e.Kind() == ast.SelectKind:
		parent, ok := refOf(e.AsSelect().Operand())
		return append(parent, e.AsSelect().FieldName()), ok
	case isCallOf(e, operators.Index, operators.OptIndex, operators.OptSelect):
		args := e.AsCall().Args()
		parent, ok := refOf(args[0])
		switch key := args[1].AsLiteral().(type) {
		case types.String:
			return append(parent, string(key)), ok
		case types.Int:
			return append(parent, int(key)), ok
		}
	}
	return nil, false
}

func children(e ast.Expr) []ast.Expr {
	switch e.Kind() {
	case ast.SelectKind:
		return []ast.Expr{e.AsSelect().Operand()}
	case ast.ListKind:
		return e.AsList().Elements()
	case ast.CallKind:
		if call := e.AsCall(); call.IsMemberFunction() {
			return append([]ast.Expr{call.Target()}, call.Args()...)
		}
		return e.AsCall().Args()
	case ast.MapKind:
		var parts []ast.Expr
		for _, entry := range e.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
		return parts
	default:
		return nil
	}
}

func isCallOf(e ast.Expr, functions ...string) bool {
	return e.Kind() == ast.CallKind && slices.Contains(functions, e.AsCall().FunctionName())
}
