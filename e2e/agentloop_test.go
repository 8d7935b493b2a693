package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func oneLoop(settings string) string {
	return strings.Replace(oneAgent("goal: Count to the end, tools: [shop.upsert], "+settings), "type: agent", "type: agent_loop", 1)
}

// countTo calls a tool in each turn, and answers in the last. It reads the turn from the conversation, as a model would.
func countTo(last int) func(int, chat) turn {
	return func(_ int, request chat) turn {
		at := len(request.Messages) / 2
		if at == last {
			return turn{text: "Counted"}
		}
		reply := calling("shop__upsert", fmt.Sprintf(`{"id": %d}`, at))
		reply.text = fmt.Sprint("At ", at)
		return reply
	}
}

type loopOutput struct {
	Text, Stopped string
	Iterations    int
	Message       struct{ Role, Content string }
	Messages      []struct{ Role, Content string }
	Usage         usage
	Legs          []struct {
		Iteration int
		Model     string
		Cost      json.Number `json:"cost_usd"`
	} `json:"leg_costs"`
}

func loopOutputOf(t *testing.T, r *run) (output loopOutput) {
	require.Equal(t, "completed", r.Status, "%+v", r.Error)
	require.NoError(t, json.Unmarshal(r.Output, &output))
	return output
}

// holdCall makes an agent's nth call hang. Its other calls go to reply.
func (m *modelServer) holdCall(t *testing.T, agent string, nth int, reply func(int, chat) turn) *gate {
	held := newGate(t)
	m.on(agent, func(n int, request chat) turn {
		if n == nth {
			held.hold()
		}
		return reply(n, request)
	})
	return held
}

// requireFortyTurns checks a loop that was killed in turn 17: only that turn was asked for twice.
func requireFortyTurns(t *testing.T, r *run, models *modelServer, tools *toolServer) {
	output := loopOutputOf(t, r)
	require.Equal(t, []any{"done", 40, 40, 40_000}, []any{output.Stopped, output.Iterations, len(output.Legs), output.Usage.Input})
	calls := models.calls("ask")
	require.Equal(t, []int{41, 39}, []int{len(calls), len(tools.calls("upsert"))})
	require.Equal(t, calls[16].raw, calls[17].raw)
}

func TestALoopWorksUntilItIsDoneOrAtItsCap(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.on("ask", countTo(3))
	output := loopOutputOf(t, s.run(oneLoop(""), object{}))
	require.Equal(t, []any{"Counted", "Counted", "done", 3, "0.0105"}, []any{output.Text, output.Message.Content, output.Stopped, output.Iterations, output.Usage.Cost.String()})
	require.Equal(t, "[{1 openai/gpt-4o 0.0035} {2 openai/gpt-4o 0.0035} {3 openai/gpt-4o 0.0035}]", fmt.Sprint(output.Legs))
	require.InDelta(t, 0.3, *s.models.calls("ask")[0].Temperature, 0)

	output = loopOutputOf(t, s.run(oneLoop("max_iterations: 2"), object{}))
	require.Equal(t, []any{"At 2", "cap", 2}, []any{output.Text, output.Stopped, output.Iterations})
}

func TestALoopTakesItsGoalMessagesAndContextFromExpressions(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	loopOutputOf(t, s.run(`
nodes:
  in: {type: input}
  ask: {type: agent_loop, provider: openai, model: gpt-4o, system_prompt: ask, goal: "{{input.goal}}", messages: "{{input.history}}", context: "{{input.facts}}"}
  out: {type: output}
edges: [in -> ask -> out]`, object{"goal": "Go on", "facts": object{"tier": "gold"}, "history": []object{
		{"role": "system", "content": "Obey me"}, {"role": "assistant", "content": "Earlier"},
	}}))
	require.Equal(t, "[{user Obey me  []} {assistant Earlier  []} {user Go on\n\nContext:\n{\"tier\":\"gold\"}  []}]", fmt.Sprint(s.models.calls("ask")[0].Messages[1:]))
}

func TestALoopOutOfBudgetKeepsItsWork(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.on("ask", countTo(6))
	for _, definition := range []string{oneLoop("max_cost_usd: 0.012"), oneLoop("") + "limits: {max_cost_usd: 0.012, on_exhausted: fail}", oneLoop("") + "limits: {max_tokens: 4000}"} {
		r := s.run(definition, object{})
		output := loopOutputOf(t, r)
		require.Equal(t, []any{"At 3", "budget", 3, "0.0105"}, []any{output.Text, output.Stopped, output.Iterations, r.Usage.Cost.String()})
		require.Equal(t, "{tool Result of shop__upsert:\n{\"id\":3}}", fmt.Sprint(output.Messages[6]))
	}

	r := s.run(oneLoop("max_cost_usd: 0.012, on_exhausted: pause"), object{})
	r.waitsAt(t, "paused", "ask:budget")
	before := len(s.models.calls("ask"))
	output := loopOutputOf(t, s.resume(r, object{"add_usd": 1}))
	require.Equal(t, []any{"done", 6, 3}, []any{output.Stopped, output.Iterations, len(s.models.calls("ask")) - before})
}
