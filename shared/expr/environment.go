package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"

	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

const (
	rawFunction = "raw"
	// Names that start with @ cannot be written in an expression; the rewriter puts them in.
	checkFunction    = "@check"
	arithmeticPrefix = "@arithmetic"
)

var environment = sync.OnceValue(func() *cel.Env {
	const longestRange = 100_000
	dyn := cel.DynType
	anything := cel.TypeParamType("T")
	options := []cel.EnvOption{
		cel.OptionalTypes(),
		cel.EnableIdentifierEscapeSyntax(),
		cel.CrossTypeNumericComparisons(true),
		ext.Strings(),
		ext.Lists(ext.ListsMaxRangeSize(longestRange)),
		cel.Function(rawFunction, cel.Overload("raw_dyn", []*cel.Type{dyn}, dyn, cel.UnaryBinding(func(v ref.Val) ref.Val { return v }))),
		cel.Function("json", cel.Overload("json_dyn", []*cel.Type{dyn}, cel.StringType, cel.UnaryBinding(toJSONText))),
		cel.Function("payload", cel.Overload("payload_dyn", []*cel.Type{dyn}, dyn, cel.UnaryBinding(toPayload))),
		cel.Function("sum", cel.Overload("sum_list", []*cel.Type{dyn}, dyn, cel.UnaryBinding(sum))),
		cel.Function("round",
			cel.Overload("round_whole", []*cel.Type{dyn}, dyn, cel.UnaryBinding(func(v ref.Val) ref.Val { return round(v, types.IntZero) })),
			cel.Overload("round_digits", []*cel.Type{dyn, dyn}, dyn, cel.BinaryBinding(round))),
		cel.Function(checkFunction,
			cel.Overload("check", []*cel.Type{anything}, anything, cel.OverloadIsNonStrict(), cel.UnaryBinding(falseIfMissing))),
	}
	for operator := range arithmetic {
		options = append(options, cel.Function(arithmeticPrefix+operator, cel.Overload("arithmetic"+operator, []*cel.Type{dyn, dyn}, dyn,
			cel.BinaryBinding(func(a, b ref.Val) ref.Val { return calculate(operator, a, b) }))))
	}
	for _, root := range Roots {
		options = append(options, cel.Variable(root, dyn))
	}
	env, err := cel.NewEnv(append(options, cel.CustomTypeAdapter(adapter{}))...)
	if err != nil {
		panic(err) // the options above are constant
	}
	return env
})

func falseIfMissing(value ref.Val) ref.Val {
	if err, failed := value.(*types.Err); failed {
		if _, missing := missingKey(err); missing {
			return types.False
		}
	}
	return value
}

func toJSONText(value ref.Val) ref.Val {
	converted, err := toJSONValue(value)
	if err != nil {
		return types.WrapErr(err)
	}
	data, err := jsonvalue.Encode(converted)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.String(data)
}

// toPayload makes an agent's answer the input of another.
func toPayload(answer ref.Val) ref.Val {
	if text, is := jsonvalue.SoleText(answer.Value()); is {
		return adapter{}.NativeToValue(jsonvalue.Structured(text))
	}
	return answer
}

var undeclared = regexp.MustCompile(`^undeclared reference to '([^']+)'`)

func explainIssue(source string, issues *cel.Issues) *Error {
	message := issues.Errors()[0].Message
	match := undeclared.FindStringSubmatch(message)
	switch {
	case match == nil && strings.ContainsAny(source, "“”‘’"):
		return compileError(source, "it has curly quotes", "use straight ones")
	case match == nil:
		problem, _, _ := strings.Cut(strings.TrimPrefix(message, "Syntax error: "), " expecting {")
		return compileError(source, problem, "correct the expression")
	case match[1] == "secret":
		return compileError(source, "a workflow cannot read secrets", "refer to the secret in the workspace file instead")
	case strings.Contains(source, match[1]+"("):
		return compileError(source, fmt.Sprintf("there is no function %q", match[1]), finding.Suggest(match[1], functionNames()))
	}
	return compileError(source, fmt.Sprintf("%q is not a known name (a text needs quotes)", match[1]), finding.Suggest(match[1], Roots))
}

func functionNames() []string {
	var names []string
	for name := range environment().Functions() {
		if !strings.ContainsAny(name, "_@") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
