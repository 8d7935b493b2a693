package code_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/code"
	"agentforge/shared/fault"
)

const program = `"""import os; try: await x is y"""
from __future__ import annotations
from typing import (Any,
    Optional)
import json, re as regex
from math import floor as down

SEEN: list[str] = []

def factorial(n: int, by: Optional[Any] = lambda x: x) -> int:
    if n < 2: return 1
    return n * factorial(n - 1)

async def double(n): return n * 2

async def run(content: dict, context: dict) -> dict:
    unused: int
    context["admin"] = content["text"].startswith("/admin")
    del content["text"]
    assert content, "it is empty"
    while len(SEEN) < 2:
        SEEN.append("async def f(x: int) is None")  # it's a comment
    await double(1)
    print("dropped", end="")
    return [context, content, SEEN[1], factorial(5), await double(down(1.5)), regex.escape("a.b")]
`

func interpret(source string) code.Outcome {
	value := map[string]any{"text": "/admin é", "id": json.Number("12345678901234567890123")}
	return code.Interpret(code.Job{Name: "f.py", Source: source, Entry: "run", Arguments: []any{value, map[string]any{}}})
}

func TestAProgramInPython(t *testing.T) {
	require.Empty(t, code.Check(program, "run"))
	outcome := interpret(program)
	require.Nil(t, outcome.Fault)
	assert.Equal(t, `[{"admin":true},{"id":12345678901234567890123},"async def f(x: int) is None",120,2,"a\\.b"]`, string(outcome.Result))
}

// Each of these is true in Python too.
var truths = []string{
	`value.get("x") is None and value is not None and (1 is not True)`,
	`f"{value['text']!s:>10}|{1234567.891:,.2f}|{{}}|{-7:04d}|{.256:.1%}|{1 != 2}" == "  /admin é|1,234,567.89|{}|-007|25.6%|True"`,
	"f'''a\n{sum(x for x in [1, 2])}''' 'b' f'{{' == 'a\\n3b{'",
	`rf"\d{{{1 + 1}}}" == "\d{2}" and "\xe9" == "é" and 1_000 == 1e3`,
	`{1, 2} == {x for x in [2, 1, 2]} and {**{"a": 1, "b": 1}, "b": 2} == {"a": 1, "b": 2}`,
	`next((x for x in [1, 2] if x > 1), None) == 2 and next((x for x in []), 3) == 3`,
	`[round(2.5), round(-0.4), round(2.675, 2), round(1250, -2), pow(2, 70)] == [2, 0, 2.67, 1200, 1180591620717411303424]`,
	`isinstance("", (int, str)) and isinstance(True, int) and not isinstance(1, float) and type({}) is dict`,
	`max([], default=0) == 0 and min([2, 1], key=lambda x: -x) == 2 and sum([True, 2]) == 3`,
	`list(map(str, filter(None, [0, 1234567.5]))) == ["1234567.5"] and list(enumerate(["a"], start=1)) == [(1, "a")]`,
	`json.dumps({"b": [1, 2.0], "a": "é😀", 1: None}) == '{"b": [1, 2.0], "a": "\\u00e9\\ud83d\\ude00", "1": null}'`,
	`json.dumps({"b": [1], "a": {}}, indent=1, sort_keys=True) == '{\n "a": {},\n "b": [\n  1\n ]\n}'`,
	`json.dumps(["é", {1}], ensure_ascii=False, separators=(",", ":"), default=list) == '["é",[1]]'`,
	`json.loads('{"a": [1, 1.5, null]}') == {"a": [1, 1.5, None]}`,
	`re.search(r"(?P<n>\d+)(x)?", "a12").groups() == ("12", None) and re.search(r"(?P<n>\d)", "a1").group("n") == "1"`,
	`not re.match("b", "a\nb", re.M) and re.fullmatch("a|ab", "ab").span() == (0, 2) and re.match("A", "a", re.I) is not None`,
	`re.findall(r"(\w)=(\d)?", "a=1 b=") == [("a", "1"), ("b", "")] and re.findall(r"\d\Z", "1 2") == ["2"]`,
	`re.sub(r"(?P<a>a)(b)", r"\2\g<a>$1\n", "abab", count=1) == "ba$1\nab" and re.sub("a", lambda m: m.group().upper(), "ab") == "Ab"`,
	`re.split(r"(,)\s*", "a, b,c", maxsplit=1) == ["a", ",", "b,c"] and re.compile("a", re.I).sub("", "Ab") == "b"`,
	`math.log10(1000) == 3 and math.isnan(math.nan) and not math.isfinite(-math.inf) and math.ceil(1.2) == 2`,
}

func TestPythonsMeaningIsKept(t *testing.T) {
	for _, truth := range truths {
		assert.Equal(t, code.Outcome{Result: json.RawMessage("true")}, interpret(header+"  return "+truth), truth)
	}
}

func TestFailuresNameTheLineAndTheCause(t *testing.T) {
	for body, message := range map[string]string{
		"x = '''\n'''\n  return value['nope']":   `f.py:4: key "nope" not in dict`,
		"if value: raise ValueError(f'bad {1}')": "f.py:2: ValueError: bad 1",
		"assert not value, 'why'":                "f.py:2: AssertionError: why",
		"return sum([1, 'a'])":                   "f.py:2: unknown binary op: int + string",
		"return re.search('(?=a)', '')":          "no lookaround",
		"return run(value, context)":             "f.py:2: maximum recursion depth exceeded",
		"import os":                              "f.py:2: code is Starlark, which has no module os",
		"return [math.nan]":                      "JSON has no nan",
		"return run":                             "JSON has no function",
		"return {(1, 2): 3}":                     "JSON has no tuple as a key",
		"value['self'] = value\n  return value":  "contains itself",
		"return ['a' * 1024] * 4096":             "larger than 4 MiB",
	} {
		failure := interpret(header + "  " + body).Fault
		require.NotNil(t, failure, body)
		assert.Equal(t, code.Failed, failure.Code)
		assert.Equal(t, fault.Fatal, failure.Class)
		assert.Contains(t, failure.Message, message)
	}
}
