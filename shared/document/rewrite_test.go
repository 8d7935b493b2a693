package document

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRewriteKeepsWhatHasNotChanged(t *testing.T) {
	word := func(text string) *Node { return &Node{Kind: String, Text: text} }
	for name, test := range map[string]struct {
		text string
		edit func(*Node)
		want string
	}{
		"a line keeps its comment": {
			"# top\na:   1 # one\nb: {x: 'a # b', y: 2}   # two\n", func(root *Node) { root.Get("b").Delete("y") },
			"# top\na:   1 # one\nb: {x: \"a # b\"}   # two\n",
		},
		"a field comes after a block of text, and before the next one's comment": {
			"a:\n    text: |\n      # kept\n\n# about b\nb: 1", func(root *Node) { root.Get("a").Set("new", word("x")) },
			"a:\n    text: |\n      # kept\n    new: x\n\n# about b\nb: 1\n",
		},
		"an item loses its first field": {
			"list:\n- a: 1\n  b: 2 # two\n- c\nend: 1\n", func(root *Node) { root.Get("list").Items[0].Delete("a") },
			"list:\n- b: 2 # two\n- c\nend: 1\n",
		},
		"items are changed and added": {
			"list:\n  # first\n  - a -> b # why\n  - 'c'\n", func(root *Node) {
				list := root.Get("list")
				list.Items[0].Text, list.Items = "a -> x -> b", append(list.Items, word("[d, e] -> f"))
			},
			"list:\n  # first\n  - a -> x -> b # why\n  - 'c'\n  - \"[d, e] -> f\"\n",
		},
		"an alias is spelt out": {
			"a: &x {k: v} # kept\nb: *x\n", func(root *Node) { root.Get("b").Set("k", word("w")) }, "a: &x {k: v} # kept\nb: {k: w}\n",
		},
		"an anchor changes under its alias": {
			"a: &x {k: v}\nb: *x\n", func(root *Node) { root.Get("a").Set("k", word("w")) }, "a: {k: w}\nb: {k: v}\n",
		},
		"JSON": {`{"a": {"k": 1}}`, func(root *Node) { root.Set("b", word("true")) }, "a: {k: 1}\nb: \"true\"\n"},
	} {
		edited := readBack("file", test.text).Clone()
		test.edit(edited)
		require.Equal(t, test.want, string(Rewrite([]byte(test.text), edited)), name)
	}
}
