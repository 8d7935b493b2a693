package python

import (
	"fmt"
	"slices"
	"strings"
)

// missingStatements has what to write in the place of each.
var missingStatements = map[string]string{
	"try":      "test first, as with dict.get or in",
	"class":    "use a dict and functions",
	"with":     "",
	"global":   "keep the value in a dict or a list",
	"nonlocal": "keep the value in a dict or a list",
}

func (l *lowering) line(ts tokens) {
	if ts[0].is("async") && len(ts) > 1 {
		ts[0].text, ts = "", ts[1:]
	}
	switch first := ts[0]; {
	case first.is("except", "finally"): // its try has been refused
		return
	case first.is("@"):
		l.lacks(first, "decorators", "")
		return
	case first.is("match") && ts[len(ts)-1].is(":"):
		l.lacks(first, "match", "use if and elif")
		return
	case first.is("def", "if", "elif", "else", "for", "while"):
		end := ts.find(":")
		if first.is("def") {
			dropAnnotations(ts[:end])
		}
		l.expression(ts[:end])
		ts = ts[min(end+1, len(ts)):]
	}
	for _, statement := range ts.split(";") {
		l.statement(statement)
	}
}

func dropAnnotations(header tokens) {
	header[header.find("->"):].replace("")
	if !header.at(2).is("(") {
		return
	}
	for _, parameter := range header.inside(2).split(",") {
		annotated := parameter[:parameter.find("=")]
		annotated[annotated.find(":"):].replace("")
	}
}

func (l *lowering) statement(ts tokens) {
	first := ts[0]
	if instead, missing := missingStatements[first.source]; missing {
		l.lacks(first, first.source, instead)
		return
	}
	switch {
	case first.is("import"):
		l.importModules(ts)
		return
	case first.is("from"):
		l.importNames(ts)
		return
	case first.kind == name && ts.at(1).is(":"):
		if !ts.has("=") {
			ts.replace("pass")
			return
		}
		ts[1:ts.find("=")].replace("")
	}
	l.expression(ts)
	switch {
	case first.is("raise"):
		l.raise(ts)
	case first.is("assert") && len(ts) > 1:
		comma := ts.find(",")
		first.text = "("
		ts.at(comma).text = ""
		ts[:comma].wrap("", `) or __raise__("AssertionError",`)
		ts.wrap("", ")")
	case first.is("del"):
		l.del(ts)
	}
}

func (l *lowering) raise(ts tokens) {
	switch {
	case len(ts) == 2 && ts[1].kind == name:
		ts.replace(fmt.Sprintf("__raise__(%q)", ts[1].source))
	case ts.at(1).kind == name && ts.at(2).is("(") && 2+ts[2].span == len(ts)-1:
		ts[:3].replace(fmt.Sprintf("__raise__(%q,", ts[1].source))
	default:
		l.lacks(ts[0], "raise of this form", `write raise ValueError("why")`)
	}
}

func (l *lowering) del(ts tokens) {
	last := len(ts) - 1
	for i := 2; i < last && !ts.has(","); i += ts[i].span + 1 {
		if ts[i].is("[") && i+ts[i].span == last && !ts.inside(i).has(":") {
			ts[0].text, ts[i].text, ts[last].text = "", ".pop((", "))"
			return
		}
	}
	l.lacks(ts[0], "del of this form", "write del items[key]")
}

// forTypeCheckers are the modules whose names stand only in annotations, which are dropped.
var forTypeCheckers = []string{"typing", "__future__"}

func (l *lowering) importModules(ts tokens) {
	bindings := []string{"pass"}
	for _, item := range ts[1:].split(",") {
		if module, alias := aliased(item); l.importable(item[0], module) {
			bindings = append(bindings, fmt.Sprintf("%s = __%s__", alias, module))
		}
	}
	ts.replace(strings.Join(bindings, "; "))
}

func (l *lowering) importNames(ts tokens) {
	keyword := ts.find("import")
	module, _ := aliased(ts[1:keyword])
	names := ts[min(keyword+1, len(ts)):]
	if names.at(0).is("(") {
		names = names.inside(0)
	}
	bindings := []string{"pass"}
	if l.importable(ts[0], module) {
		for _, item := range names.split(",") {
			member, alias := aliased(item)
			if !slices.Contains(l.exports(module), member) {
				l.lacks(item[0], module+"."+member, "import one of "+strings.Join(l.exports(module), ", "))
			}
			bindings = append(bindings, fmt.Sprintf("%s = __%s__.%s", alias, module, member))
		}
	}
	ts.replace(strings.Join(bindings, "; "))
}

// importable reports whether importing a module binds any name, and refuses one that is unknown.
func (l *lowering) importable(at *token, module string) bool {
	known := l.exports(module) != nil
	if !known && !slices.Contains(forTypeCheckers, module) {
		l.lacks(at, "module "+module, "make do with json, re and math")
	}
	return known
}

// aliased reads "a.b" or "a.b as c".
func aliased(item tokens) (path, alias string) {
	for _, part := range item[:item.find("as")] {
		path += part.source
	}
	return path, item.at(len(item) - 1).source
}
