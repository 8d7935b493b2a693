package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func saying(word string) string {
	return named(fmt.Sprintf("nodes:\n  in: {type: input}\n  out: {type: output, mapping: %s}\nedges: [in -> out]\n", word))
}

func (s *stack) activate(version int) response {
	return s.post(fmt.Sprintf("/workflows/test/versions/%d/activate", version), nil)
}

// logOf words the audit log's entries about the workflow, oldest first.
func (s *stack) logOf(subject string) (words []string, details []object) {
	var log struct {
		Items []struct {
			Action, Actor, Subject string
			Details                object
		}
	}
	s.get("/audit-log?limit=200").into(s.t, http.StatusOK, &log)
	for _, entry := range log.Items {
		if entry.Subject == subject {
			words = append([]string{fmt.Sprint(entry.Actor, " ", entry.Action, " ", entry.Details["version"])}, words...)
			details = append([]object{entry.Details}, details...)
		}
	}
	return words, details
}

func TestConcurrentSavesEachGetTheNextNumber(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const saves = 12
	numbers := make([]int, saves)
	var all sync.WaitGroup
	for i := range saves {
		all.Go(func() { numbers[i] = s.push(saying(fmt.Sprint("word", i))) })
	}
	all.Wait()
	require.ElementsMatch(t, []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, numbers)
	for i, number := range numbers {
		var saved struct{ Status, Definition string }
		s.get(fmt.Sprint("/workflows/test/versions/", number)).into(t, http.StatusOK, &saved)
		require.Equal(t, []string{"draft", saying(fmt.Sprint("word", i))}, []string{saved.Status, saved.Definition})
	}
}

func TestActivationRollbackAndDeactivationAreSeparateLoggedSteps(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	says := func(word string) {
		started := &run{}
		s.post("/workflows/test/executions", object{}).into(t, http.StatusCreated, started)
		s.settle(started).completedWith(t, `"`+word+`"`)
	}
	for _, word := range []string{"one", "two", "three"} {
		s.push(saying(word))
	}
	s.activate(1).into(t, http.StatusOK, &object{})
	s.activate(3).into(t, http.StatusOK, &object{})
	s.push(saying("four"))
	says("three")
	// Version 2 was never active.
	s.post("/workflows/test/rollback", nil).into(t, http.StatusOK, &object{})
	says("one")
	s.post("/workflows/test/rollback", nil).problem(t, http.StatusConflict, "no_earlier_version")
	s.post("/workflows/test/deactivate", nil).into(t, http.StatusOK, &object{})
	s.post("/workflows/test/executions", object{}).problem(t, http.StatusConflict, "not_active")

	logged, _ := s.logOf("test")
	require.Equal(t, []string{
		"owner version.saved 1", "owner version.saved 2", "owner version.saved 3", "owner version.activated 1", "owner version.activated 3",
		"owner version.saved 4", "owner version.rolled_back 1", "owner version.deactivated 1",
	}, logged)
}

func TestTheLogNamesTheKeyBehindAVersion(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	id, key := s.newKey("editor")
	editor := s.as(key)
	editor.activate(editor.push(saying("one"))).succeeds(t)
	var logged []string
	for _, entry := range s.auditLog("action=version") {
		logged = append(logged, entry.Action+" "+entry.Actor+" "+entry.KeyID)
	}
	require.Equal(t, []string{"version.saved the editor " + id, "version.activated the editor " + id}, logged)
	require.Contains(t, string(s.get("/workflows/test/versions/1").body), `"created_by":"the editor"`)
}

func TestADiffSaysWhatChangedAlsoInASubflow(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	helper := func(word string) {
		s.post("/workflows/helper/versions", "name: helper\nnodes: {in: {type: input}, out: {type: output, mapping: "+word+"}}\nedges: [in -> out]\n").into(t, http.StatusCreated, &object{})
	}
	const first = "nodes:\n  in: {type: input}\n  call: {type: subflow, workflow: helper}\n  out: {type: output}\n"
	helper("old")
	s.push(named(first + "edges: [in -> call -> out]\n"))
	s.push(named("# only a remark\n" + first + "edges:\n  - in -> call\n  - call -> out\n"))
	helper("new")
	s.push(named(first + "  ok: {type: approval}\nedges: [in -> call -> ok -> out]\nlimits: {max_cost_usd: 1}\n"))

	diff := func(query string) (changes []string, text string) {
		var found struct {
			Changes []struct{ Kind, Of, Name string }
			Text    string
		}
		s.get("/workflows/test/diff"+query).into(t, http.StatusOK, &found)
		for _, change := range found.Changes {
			changes = append(changes, change.Kind+" "+change.Of+" "+change.Name)
		}
		return changes, found.Text
	}
	changes, text := diff("?from=1&to=2")
	require.Empty(t, changes)
	require.Contains(t, text, "+# only a remark\n")
	changes, text = diff("")
	require.Equal(t, []string{
		"added setting limits", "changed node call", "added node ok",
		"added edge call.out -> ok", "removed edge call.out -> out", "added edge ok.approved -> out",
	}, changes)
	require.Contains(t, text, "+nodes: {in: {type: input}, out: {type: output, mapping: new}}")

	s.push(named(first + "edges: [in -> call -> out]\n"))
	s.post("/workflows/helper/versions", "name: helper\nlimits: {max_cost_usd: 5}\nnodes: {in: {type: input}, out: {type: output, mapping: new}}\nedges: [in -> out]\n").
		into(t, http.StatusCreated, &object{})
	s.push(named(first + "edges: [in -> call -> out]\n"))
	changes, _ = diff("")
	require.Equal(t, []string{"changed node call"}, changes, "only the subflow's limits differ")
	s.get("/workflows/test/diff?from=9").problem(t, http.StatusNotFound, "not_found")
}

func TestEditingAWorkflowChangesNothingInARunInFlight(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	version := func(word string) string {
		return named("nodes:\n  in: {type: input}\n  ok: {type: approval}\n  out: {type: output, mapping: " + word + "}\nedges: [in -> ok -> out]\n")
	}
	s.activate(s.push(version("old"))).into(t, http.StatusOK, &object{})
	waiting := &run{}
	s.post("/workflows/test/executions", object{}).into(t, http.StatusCreated, waiting)
	s.settle(waiting).waitsAt(t, "waiting_for_approval", "ok:approval")
	s.activate(s.push(saying("new"))).into(t, http.StatusOK, &object{})
	s.post("/workflows/test/deactivate", nil).into(t, http.StatusOK, &object{})
	s.restart()
	s.respond(waiting, "ok", object{"action": "approved"}).completedWith(t, `"old"`)
}
