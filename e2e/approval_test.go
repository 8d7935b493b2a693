package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const reviewLoop = `
nodes:
  in: {type: input}
  facts: {type: tool, tool: shop.look, input_mapping: {id: 1}}
  draft: {type: agent, model: openai/gpt-4o, system_prompt: draft}
  review: {type: approval}
  redo: {type: retry, max_retries: 1}
  out: {type: output, mapping: "{{upstream.review.output}}"}
edges: [in -> facts -> draft -> review -> out, review.rejected -> redo -> draft]
`

const paidWork = `
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, tools: [shop.upsert]}
  review: {type: approval}
  charge: {type: tool, tool: shop.charge}
  out: {type: output, mapping: "{{upstream.ask.output.text}}"}
edges: [in -> ask -> review -> charge -> out]
`

// askTwice makes the agent call a tool and then answer, whenever and however often it is asked.
func askTwice(_ int, request chat) turn {
	if len(request.Messages) == 2 {
		return calling("shop__upsert", "{}")
	}
	return turn{text: "Done"}
}

func TestARejectedApprovalAsksAgainAndReplaysNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", turn{text: "Long"}, turn{text: "Short"})
	first := s.run(reviewLoop, object{"topic": "tea"})
	first.waitsAt(t, "waiting_for_approval", "review:approval")
	require.JSONEq(t, `{"workflow.input": {"topic": "tea"}, "upstream.draft.output": {"text": "Long"}}`, string(first.Waiting[0].Show))

	second := s.respond(first, "review", object{"action": "reject", "comment": "Shorter"})
	second.waitsAt(t, "waiting_for_approval", "review:approval")
	require.Equal(t, 2, second.Waiting[0].Visit)
	require.Equal(t, "{\"id\":1}\n\nYour last answer:\nLong\n\nFeedback from review:\n"+
		`{"actor":"owner","comment":"Shorter","decision":"rejected"}`, s.models.calls("draft")[1].last())
	s.answer(second, "review", object{"action": "approved", "wait_id": first.Waiting[0].WaitID}).problem(t, 409, "already_decided")

	last := s.respond(second, "review", object{"action": "approved", "input": object{"tag": 1}})
	last.completedWith(t, `{"decision": "approved", "actor": "owner", "comment": "", "input": {"tag": 1}, "value": {"text": "Short"}}`)
	require.Equal(t, "in facts draft review redo draft review out", last.path())
	require.Len(t, s.tools.calls("look"), 1)
	require.Len(t, s.models.calls("draft"), 2)

	var turns []string
	for _, e := range s.events(last) {
		if e.Type == "execution_paused" || e.Type == "execution_resumed" {
			turns = append(turns, fmt.Sprint(e.Type, " ", e.Node, " ", e.Data["action"]))
		}
	}
	require.Equal(t, []string{
		"execution_paused review <nil>", "execution_resumed review rejected", "execution_paused review <nil>", "execution_resumed review approved",
	}, turns)
}

func TestActionsAndWhatIsShown(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const definition = `
nodes:
  in: {type: input}
  review:
    type: approval
    display: {show: [workflow.input.amount, cost_so_far]}
    actions: [{value: later}, {value: rejected, requires_input: true}]
  out: {type: output}
  parked: {type: output, mapping: parked}
edges: [in -> review -> out, review.later -> parked]`
	r := s.run(definition, object{"amount": 5, "unseen": 1})
	require.JSONEq(t, `{"workflow.input.amount": 5, "cost_so_far": 0}`, string(r.Waiting[0].Show))
	require.Contains(t, s.answer(r, "review", object{"action": "maybe"}).problem(t, 422, "invalid_action"), "approved, rejected, later")
	s.answer(r, "review", object{"action": "rejected"}).problem(t, 422, "input_required")
	s.answer(r, "out", object{"action": "approved"}).problem(t, 409, "not_waiting")
	s.answer(r, "nobody", object{"action": "approved"}).problem(t, 404, "not_found")
	s.respond(r, "review", object{"action": "later"}).completedWith(t, `"parked"`)

	r = s.run(definition, object{"amount": 5})
	s.respond(r, "review", object{"action": "rejected", "comment": "No"}).failedWith(t, "review", "rejected_not_wired", "rejected")
}

func TestOfManyAnswersAtOnceOneWins(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(reviewLoop, object{})
	statuses := make([]int, 20)
	var group sync.WaitGroup
	for i := range statuses {
		group.Go(func() {
			statuses[i] = s.answer(r, "review", object{"action": "approved", "comment": fmt.Sprint(i)}).status
		})
	}
	group.Wait()
	var winners []int
	for i, status := range statuses {
		if status != http.StatusConflict {
			winners = append(winners, i)
		}
	}
	require.Len(t, winners, 1)
	require.Contains(t, string(s.settle(r).Output), fmt.Sprintf(`"comment":"%d"`, winners[0]))
}

func TestTwoApprovalsEachGetTheirOwnAnswer(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const definition = `
nodes:
  in: {type: input}
  legal: {type: approval}
  money: {type: approval}
  out: {type: output, join: all, mapping: "{{upstream.legal.output.comment}} {{upstream.money.output.comment}}"}
edges: ["in -> [legal, money] -> out"]`
	approve := func(node string) object { return object{"action": "approved", "comment": node} }
	r := s.run(definition, object{})
	r.waitsAt(t, "waiting_for_approval", "legal:approval", "money:approval")
	s.respond(r, "money", approve("money")).waitsAt(t, "waiting_for_approval", "legal:approval")
	s.respond(r, "legal", approve("legal")).completedWith(t, `"legal money"`)

	for range 8 {
		r := s.run(definition, object{})
		var group sync.WaitGroup
		for _, node := range []string{"legal", "money"} {
			group.Go(func() { s.answer(r, node, approve(node)) })
		}
		group.Wait()
		s.settle(r).completedWith(t, `"legal money"`)
	}
}

const approvalBesideWork = `
nodes:
  in: {type: input}
  work: {type: agent, model: openai/gpt-4o, system_prompt: work}
  review: {type: approval}
  out: {type: output}
edges: ["in -> [work, review] -> out"]
`

func TestAnAnswerWakesItsBranchWhileAnotherWorks(t *testing.T) {
	t.Parallel()
	s, working := newStack(t), newGate(t)
	s.models.on("work", func(int, chat) turn { working.hold(); return turn{text: "Done"} })
	r := s.start(approvalBesideWork, object{})
	<-working.reached
	s.await(r, "node_waiting", "review")
	s.get("/executions/"+r.ID).into(t, http.StatusOK, r)
	r.waitsAt(t, "running", "review:approval")

	s.answer(r, "review", object{"action": "approved"})
	s.await(r, "node_completed", "review")
	working.open()
	s.settle(r).completedWith(t, `{"in": {}, "work": {"text": "Done"}}`)
	require.Len(t, s.models.calls("work"), 1)
}

func TestAFailedRunWithdrawsItsApprovals(t *testing.T) {
	t.Parallel()
	s, working := newStack(t), newGate(t)
	s.models.on("work", func(int, chat) turn { working.hold(); return turn{status: 400} })
	r := s.start(approvalBesideWork, object{})
	s.await(r, "node_waiting", "review")
	working.open()
	r = s.settle(r)
	r.waitsAt(t, "failed")
	require.Equal(t, "in work:failed review:cancelled", r.path())
	s.answer(r, "review", object{"action": "approved"}).problem(t, 409, "withdrawn")
}
