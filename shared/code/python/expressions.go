package python

import "strings"

// singletons are the values for which Starlark's == is Python's is. There, 1 does not equal True.
var singletons = []string{"None", "True", "False", "bool", "int", "float", "str", "list", "tuple", "dict", "set"}

// maxNesting keeps a source from exhausting the stack of whoever validates it.
const maxNesting = 200

func (l *lowering) expression(ts tokens) {
	for i := 0; i < len(ts); i += ts[i].span + 1 {
		switch t := ts[i]; {
		case t.text == "": // part of an annotation
		case t.span > 0:
			l.brackets(ts, i)
		case t.kind == number:
			t.text = strings.ReplaceAll(t.source, "_", "")
		case t.kind == literal:
			l.literal(t)
			joinAdjacent(ts, i)
		case t.is("await"):
			t.text = ""
		case t.is("is"):
			l.identity(ts[i:])
		case t.is("yield"):
			l.lacks(t, "yield", "return a list")
		case t.is(":="):
			l.lacks(t, ":=", "assign on a line of its own")
		case t.is("load"):
			l.refuse(t, "load is a reserved word in Starlark", "use another name; to read JSON, json.loads")
		}
	}
}

// joinAdjacent makes a sum of strings that follow each other.
func joinAdjacent(ts tokens, i int) {
	follows, followed := ts.at(i-1).kind == literal, ts.at(i+1).kind == literal
	switch {
	case follows && followed:
		ts[i:i+1].wrap("+ ", "")
	case follows:
		ts[i:i+1].wrap("+ ", ")")
	case followed:
		ts[i:i+1].wrap("(", "")
	}
}

func (l *lowering) identity(ts tokens) {
	operator, length := "==", 1
	if ts.at(1).is("not") {
		operator, length = "!=", 2
	}
	if !ts.at(length).is(singletons...) {
		l.lacks(ts[0], "is, except before None, True, False or a type", "use ==")
	}
	ts[:length].replace(operator)
}

func (l *lowering) brackets(ts tokens, i int) {
	open, inside, closing := ts[i], ts.inside(i), ts[i+ts[i].span]
	if l.nesting == maxNesting {
		l.refuse(open, "brackets nest too deeply", "give the inner parts names")
		return
	}
	l.nesting++
	l.expression(inside)
	l.nesting--
	switch {
	case open.is("(") && inside.has("for"):
		open.text, closing.text = "([", "])"
		lowerNext(ts, i)
	case open.is("(") && inside.at(0).is("(") && inside.inside(0).has("for"):
		lowerNext(ts, i)
	case !open.is("{") || len(inside) == 0:
	case unpacks(inside):
		open.text, closing.text = "__merged__(", ")"
		for _, item := range inside.split(",") {
			if item[0].is("**") {
				item[0].text = ""
			} else {
				item.wrap("{", "}")
			}
		}
	case !inside.has(":"):
		open.text, closing.text = "__set__([", "])"
	}
}

// lowerNext handles a call of next on a generator expression. A generator becomes
// a list, which does not remember what was taken from it, so no other is allowed.
func lowerNext(ts tokens, open int) {
	if ts.at(open-1).is("next") && !ts.at(open-2).is(".") {
		ts[open-1].text = "__first__"
	}
}

func unpacks(display tokens) bool {
	for _, item := range display.split(",") {
		if item[0].is("**") {
			return true
		}
	}
	return false
}
