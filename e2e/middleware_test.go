package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWorkflowsMiddlewareLeavesTheInputAndSetsTheContext(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(`
middleware: |
  import json
  def before(content, context):
      context["who"] = json.loads(content["parts"][0]["text"])["name"]
      return {"role": "user", "parts": [{"text": json.dumps({"greeting": "Hi"})}]}
  def after(response, context):
      return {**response, "by": context["who"]}
nodes:
  in: {type: input, schema: {type: object, properties: {name: {type: string}}}}
  check: {type: approval}
  out: {type: output, mapping: {all: "{{upstream.in.output.greeting}} {{input.name}} {{context.who}}"}}
edges: [in -> check -> out]`, object{"name": "Ada"})
	require.JSONEq(t, `{"workflow.input": {"name": "Ada"}, "upstream.in.output": {"greeting": "Hi"}}`, string(r.Waiting[0].Show))
	s.restart()
	s.respond(r, "check", object{"action": "approved"}).completedWith(t, `{"all": "Hi Ada Ada", "by": "Ada"}`)
}

func TestAnAgentsMiddlewareKeepsTheShapeOfItsOutput(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("judge", turn{text: `{"n": 1}`})
	ask := s.runner(named(`
nodes:
  in: {type: input}
  loop: {type: agent_loop, model: openai/gpt-4o, system_prompt: "loop {{context.n}}", middleware: both.py}
  judge: {type: agent, model: openai/gpt-4o, system_prompt: judge, prompt: "{{input}}", middleware: both.py, outputs: {n: integer}}
  out: {type: output, mapping: ["{{upstream.loop.output.text}}", "{{upstream.loop.output.message.content}}", "{{upstream.judge.output.n}}", "{{context}}"]}
edges: [in -> loop -> judge -> out]`), "both.py", `
import json
def before(content, context):
    context["n"] = json.loads(content["parts"][0]["text"])
    content["parts"].append({"text": "Be brief."})
    return content
def after(response, context):
    return [response] if isinstance(response, str) else {"n": context["n"]}
`)
	ask(2).completedWith(t, `["[\"loop says hello\"]", "[\"loop says hello\"]", 2, {}]`)
	asked := s.models.latest("loop")
	require.Equal(t, []string{"loop 2", "2\n\nBe brief."}, []string{asked.Messages[0].Content[:6], asked.last()})
	ask(2.5).failedWith(t, "judge", "invalid_output", "what after returned")
}

func TestMiddlewareThatGoesWrongFailsBeforeAModelIsPaid(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	ask := s.runner(asker, "middleware/test.py", `def before(content, context):
    text = content["parts"][0]["text"]
    if text == "raise":
        raise ValueError("not for you")
    return {"image": {"parts": [{"image": 1}]}}.get(text)
`)
	ask("raise").failedWith(t, "agent", "function_failed", "middleware/test.py:4: ValueError: not for you")
	ask("image").failedWith(t, "agent", "function_failed", "before returned no content")
	ask("none").failedWith(t, "agent", "function_failed", "before returned None")
	require.Empty(t, s.models.calls("ask"))
}

func TestBeforeRunsAgainUntilAReplyIsPaidFor(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	busy := turn{status: http.StatusServiceUnavailable}
	s.models.says("ask", busy, busy, calling("shop__look", "{}"), busy, turn{text: "Done"})
	r := s.runner(asker + `
retry_options: {attempts: 3, initial_delay: 0.01, rerun_middleware: true}
tools:
  - shop.*: context.tries == 1
  - {tool: shop.look, when: context.tries == 3, approval: true}
middleware: |
  def before(content, context):
      context["tries"] = context.get("tries", 0) + 1
      return f"{content['parts'][0]['text']} {context['tries']}"
  def after(response, context):
      return f"{response} {context['tries']}"
`)("Try")
	// The step is replayed from its journal once the call is approved.
	s.respond(r, "agent", object{"action": "approved"}).completedWith(t, `{"text": "Done 3"}`)
	var asked []string
	var offered []int
	for _, call := range s.models.calls("ask") {
		asked, offered = append(asked, call.Messages[1].Content), append(offered, len(call.Tools))
	}
	require.Equal(t, []string{"Try 1", "Try 2", "Try 3", "Try 3", "Try 3"}, asked)
	require.Equal(t, []int{3, 0, 1, 1, 1}, offered)
}

func TestALambdaIsMiddleware(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.configure("lambdas: {hooks: {function: agentforge-user-hooks}}")
	play := func(results ...object) *run {
		return s.runBundle(bundle(`
middleware: {lambda: hooks}
nodes: {in: {type: input}, out: {type: output, mapping: "{{upstream.in.output}} {{context.user}}"}}
edges: [in -> out]`), object{"input": "Hi", "script": object{"tools": object{
			"in:lambda.hooks": []object{{"result": results[0]}}, "lambda.hooks": []object{{"result": results[1]}},
		}}})
	}
	play(object{"value": "Hello", "context": object{"user": "Ada"}}, nil).completedWith(t, `"Hello Ada"`)
	play(object{"role": "user"}, nil).failedWith(t, "in", "function_failed", `return {"value"`)
}
