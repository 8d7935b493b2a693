//go:build !localstack

package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
)

func TestADraftIsPaidForAndSavedOnce(t *testing.T) {
	t.Parallel()
	// The process dies once the version is stored, and before the journal knows of that.
	var stored, revived atomic.Bool
	crash := newGate(t)
	s := newEmbedded(t, deliveredThrice, hookingWrites(func(writes []store.Write) error {
		if stored.Load() && !revived.Load() {
			crash.arrive()
			return errors.New("the process is dead")
		}
		stored.Store(slices.ContainsFunc(writes, func(write store.Write) bool { return write.Partition == "default#workflow#refunds" }))
		return nil
	}), func(options *embedded.Options) { options.OnTrouble = func(error) {} }).withServers()
	s.models.says(builderAgent, turn{text: replyWith(careless)})
	request, first, repeat := object{"description": "Refund an order", "definition": careless}, &draftRequest{}, &draftRequest{}
	s.post("/drafts", request, "Idempotency-Key", "one").into(t, http.StatusAccepted, first)
	<-crash.reached
	local := s.runtime.(*embeddedRuntime)
	local.stop()
	revived.Store(true)
	local.open()

	s.post("/drafts", request, "Idempotency-Key", "one").into(t, http.StatusOK, repeat)
	require.Equal(t, first.ID, repeat.ID)
	s.settleDraft(first.ID).saved(t, "refunds", 1)
	require.Len(t, s.items("/workflows/refunds/versions"), 1)
	require.Len(t, s.models.calls(builderAgent), 1)
}

func TestDraftWritesAndRevisesAFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	read := func() string {
		text, err := os.ReadFile(filepath.Join(p.dir, "refunds.yaml"))
		require.NoError(t, err)
		return string(text)
	}
	p.models.says(builderAgent, turn{text: replyWith(careless)})
	said := p.exec(0, "draft", "Refund an order", "--out", "refunds.yaml").stderr.String()
	for _, line := range []string{"openai/gpt-5.2", "Changed by code: put approve_pay before pay", "Saved refunds version 1 as a draft", " activate refunds 1\n"} {
		require.Contains(t, said, line)
	}
	p.exec(0, "audit", "refunds.yaml")
	require.Contains(t, p.exec(1, "draft", "Again", "--out", "refunds.yaml").stderr.String(), "refunds.yaml exists")

	// The user's own text may do what the model's may not, and its files come along.
	own := strings.Replace(read(), "in: {type: input}", "in: {type: input, trust: trusted, schema: order.json}", 1)
	p.write("refunds.yaml", own)
	p.write("order.json", `{"type": "object"}`)
	p.models.says(builderAgent, turn{text: replyWith("# Revised\n" + own)})
	d := &draftRequest{}
	p.exec(0, "draft", "Add a comment", "--revise", "refunds.yaml", "--out", "refunds.yaml", "--model", "openai/gpt-4o", "--json").json(d)
	d.saved(t, "refunds", 2)
	require.Equal(t, []string{"# Revised\n" + own, "openai/gpt-4o"}, []string{read(), d.Model})
	require.Empty(t, p.runs())

	p.dir, p.env = t.TempDir(), p.env[:2]
	require.Contains(t, p.exec(1, "draft", "Echo").stderr.String(), "the builder has no model; set ANTHROPIC_API_KEY")
	p.write("script.yaml", `models: {builder: [{json: {name: echo, nodes: {a: {type: input}, b: {type: output}}, edges: [a -> b]}}]}`)
	require.Contains(t, p.exec(0, "draft", "Echo", "--script", "script.yaml").stdout.String(), "a -> b")
}

func TestDraftRevisesWhatInitWroteAndKeepsItsSchemaComment(t *testing.T) {
	t.Parallel()
	p := newEmptyFolder(t)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		require.NoError(t, err)
		return string(text)
	}
	p.exec(0, "init")
	comment, rest, _ := strings.Cut(read("workflow.yaml"), "\n")
	rest = strings.Replace(rest, "# max_points", "max_points", 1)
	p.write("reply.json", jsonvalue.Text(object{"models": object{"builder": []object{{"text": replyWith(rest)}}}}))
	p.exec(0, "draft", "Set the points", "--revise", "workflow.yaml", "--out", "workflow.yaml", "--script", "reply.json")
	require.Equal(t, comment+"\n"+rest, read("workflow.yaml"))
	p.exec(0, "draft", "Copy it", "--revise", "workflow.yaml", "--out", "copy.yaml", "--script", "reply.json")
	require.Equal(t, comment+"\n"+rest, read("copy.yaml"))
}
