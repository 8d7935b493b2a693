package code_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/code"
)

const header = "def run(value, context):\n"

func TestCheckSaysWhereAndWhat(t *testing.T) {
	for _, test := range []struct {
		source       string
		line, column int
		problem, fix string
	}{
		{header + "  try:\n    pass\n  except E:\n    pass", 2, 3, "no try", "{lambda: NAME}"},
		{"\nclass A:\n  pass", 2, 1, "no class", "{lambda: NAME}"},
		{header + "  with value as f:\n    pass", 2, 3, "no with", "{lambda: NAME}"},
		{"import json, os.path", 1, 14, "no module os.path", "{lambda: NAME}"},
		{"from json import nope", 1, 18, "no json.nope", "dumps, loads"},
		{"@cache\n" + header + "  pass", 1, 1, "no decorators", "{lambda: NAME}"},
		{header + "  yield 1", 2, 3, "no yield", "return a list"},
		{header + "  return value is context", 2, 16, "no is", "use =="},
		{header + "  return 0 < value < 1", 2, 20, "associate", "a < b and b < c"},
		{header + "  return value ** 2", 2, 16, "**", "pow(a, b)"},
		{header + "  return f'{value=}'", 2, 10, "f-string", "{value:.2f}"},
		{header + "  return (1,\n 2", 2, 10, "never closed", "close it"},
		{header + "  return 'a", 2, 10, "never closed", "close it"},
		{"async def run(\n  a: dict[str,\n int],  # why\n b: int,\n) -> tuple[\n int]:\n  x: int = await missing", 7, 18, "undefined: missing", "define it"},
		{header + "  g = (x for x in value)\n  return next(g)", 3, 10, "undefined: next", "define it"},
		{"def other(a, b): pass", 1, 1, "no function run", "def run(value, context)"},
		{"\ndef run(a): pass", 2, 1, "two arguments", "def run(value, context)"},
		{"def run(a, b, c): pass", 1, 1, "two arguments", ""},
		{"def run(a, b, *, c): pass", 1, 1, "two arguments", ""},
		{"x = " + strings.Repeat("[", 500) + strings.Repeat("]", 500), 1, 205, "too deeply", ""},
	} {
		t.Run(test.problem, func(t *testing.T) {
			problems := code.Check(test.source, "run")
			require.Len(t, problems, 1)
			assert.Equal(t, []int{test.line, test.column}, []int{problems[0].Line, problems[0].Column})
			assert.Contains(t, problems[0].Problem, test.problem)
			assert.Contains(t, problems[0].Fix, test.fix)
		})
	}
}

func TestCheckRunsNothing(t *testing.T) {
	for _, parameters := range []string{"a, b", "a, b=1, c=2", "*all", "a, b, *, c=1, **more"} {
		assert.Empty(t, code.Check("while True: pass\ndef run("+parameters+"): pass", "run"), parameters)
	}
}

func FuzzCheckNeverPanics(f *testing.F) {
	for _, seed := range []string{program, "from", "import as", "async", "def", "assert ,", "del", "x is", "raise", "f'{'", "{**}", ")", "x:", "a \\"} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, source string) { code.Check(source, "run") })
}
