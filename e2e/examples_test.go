package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/workflow"
)

func readExample(t testing.TB, example, file string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "examples", example, file))
	require.NoError(t, err)
	return data
}

// pushBundle saves a definition with the files that it names, and returns the path that starts it.
func (s *stack) pushBundle(source workflow.Source) (executions string, version int) {
	name := workflow.Parse(source, finding.NewReport()).Name
	var saved struct{ Version int }
	s.post("/workflows/"+name+"/versions", source, "Content-Type", "application/vnd.agentforge.bundle+json").into(s.t, http.StatusCreated, &saved)
	return "/workflows/" + name + "/executions", saved.Version
}

func (s *stack) runBundle(source workflow.Source, order object) *run {
	path, version := s.pushBundle(source)
	r := &run{}
	order["version"] = version
	s.post(path, order).into(s.t, http.StatusCreated, r)
	return s.settle(r)
}

func exampleSource(t testing.TB, example string) workflow.Source {
	return workflow.Bundle("workflow.yaml", readExample(t, example, "workflow.yaml"), os.DirFS(filepath.Join("..", "examples", example)))
}

func TestThePatternExamplesRun(t *testing.T) {
	t.Parallel()
	for example, want := range map[string][2]string{
		"pipeline": {"meeting extract by_owner write notes", `{"message": "Support writes the announcement and updates the FAQ. Platform freezes deploys on Thursday.",
			"owners": {"Platform": ["freeze deploys on Thursday"], "Support": ["write the announcement", "update the FAQ"]}}`},
		"fan-out":   {"clause legal finance security merge advice", `{"reason": "Prices are open-ended and our data is kept too long.", "sign": false}`},
		"planner":   {"question plan workers write briefing", `{"parts": ["Cost", "Limits"], "text": "Move the short jobs now; split the long ones first."}`},
		"competing": {"brief plain witty bold judge best", `{"by": "witty", "score": 0.9, "slogan": "Boil once. Brew all morning."}`},
		"refinement": {
			"change draft style style_retry draft style accuracy accuracy_retry draft style accuracy note give_up:skipped",
			`{"text": "Keep working while an export runs; we mail you a link when it is ready."}`,
		},
	} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			script := document.Parse("script", readExample(t, example, "script.yaml"), finding.NewReport()).JSON()
			r := newBareStack(t).runBundle(exampleSource(t, example), object{"input": json.RawMessage(readExample(t, example, "input.json")), "script": script})
			r.completedWith(t, want[1])
			require.Equal(t, want[0], r.path())
		})
	}
}
