package passage_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentforge/shared/knowledge/passage"
)

func TestSplitsAtHeadingsOutsideCode(t *testing.T) {
	require.Equal(t, []passage.Passage{
		{Line: 2, Text: "Intro"},
		{Section: "A > B", Line: 3, Text: "# A\n## B\n```\n# no heading\n```"},
		{Section: "C", Line: 9, Text: "# C\r\nEnd"},
	}, passage.Split("\nIntro\n# A\n## B\n```\n# no heading\n```\n\n# C\r\nEnd"))
}

func TestLosesNothingAndKnowsItsLines(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word ", "End. ", "\n", "\n\n", "\n## Title\n", strings.Repeat("字", 500), strings.Repeat("long ", 100)})
	rapid.Check(t, func(t *rapid.T) {
		text, done := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""), 0
		for _, p := range passage.Split(text) {
			require.True(t, utf8.ValidString(p.Text) && len(p.Text) <= passage.MaxBytes)
			done = len(text) - len(strings.TrimLeft(text[done:], " \n"))
			require.True(t, strings.HasPrefix(text[done:], p.Text))
			require.Equal(t, 1+strings.Count(text[:done], "\n"), p.Line)
			done += len(p.Text)
		}
		require.Empty(t, strings.TrimSpace(text[done:]))
	})
}
