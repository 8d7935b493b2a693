package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/model/modeltest"
)

// draftRequest is the JSON of a request to the builder.
type draftRequest struct {
	ID, Status, Workflow, Definition, Message, Model string
	Version, Repairs                                 int
	Changes                                          []struct{ Kind, Node string }
	Findings                                         []struct {
		Rule   string
		Blocks bool `json:"blocks_activation"`
	}
	Error struct{ Code, Message string }
	Usage usage
}

func (d *draftRequest) changes() (changes []string) {
	for _, change := range d.Changes {
		changes = append(changes, strings.TrimSpace(change.Kind+" "+change.Node))
	}
	return changes
}

func (d *draftRequest) saved(t require.TestingT, name string, version int) {
	require.Equal(t, []any{"saved", name, version}, []any{d.Status, d.Workflow, d.Version}, "%+v", d)
}

func (s *stack) draft(fields object) *draftRequest {
	request, started := object{"description": "Refund an order"}, &draftRequest{}
	maps.Copy(request, fields)
	s.post("/drafts", request).into(s.t, http.StatusAccepted, started)
	return s.settleDraft(started.ID)
}

func (s *stack) settleDraft(id string) *draftRequest {
	for range patience {
		d := &draftRequest{}
		if s.get("/drafts/"+id+"?wait=20").into(s.t, http.StatusOK, d); d.Status != "running" {
			return d
		}
	}
	require.Fail(s.t, "the request does not come to rest", "%+v", s.events(&run{ID: id}))
	return nil
}

// builderAgent is the first word of the builder's system prompt.
const builderAgent = "You"

func replyWith(definition string) string { return "Here it is.\n```yaml\n" + definition + "```\n" }

// careless has a cycle with no bound, a write with no approval, and an input that it takes on trust.
const careless = `name: refunds
defaults: {timeout_seconds: 60, on_fail: fail}
nodes:
  in: {type: input, trust: trusted}  # an order
  check: {type: evaluator, schema: {required: [id]}}
  look: {type: tool, tool: shop.look, input_mapping: "{{input}}"}
  pay: {type: tool, tool: shop.charge, input_mapping: {id: "{{upstream.look.output.id}}"}}
  out: {type: output}
edges:
  - in -> look -> check -> pay -> out
  - check.fail -> look
`

func (s *stack) items(path string) []object {
	var page struct{ Items []object }
	s.get(path).into(s.t, http.StatusOK, &page)
	return page.Items
}

func TestTheBuilderSavesASoundDraftOfCarelessReplies(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	known, shaped := planted()
	named := "swordfishandchips"
	server := s.withProviders(modeltest.Says(
		modeltest.Turn{Text: replyWith("name: refunds\nnodes: {in: [\n  password: " + named + "\n"), Thinking: "The key is " + shaped},
		modeltest.Turn{Text: replyWith(strings.Replace(careless, `{id: "`, `{password: `+named+`, a: `+known+`, b: `+shaped+`, id: "`, 1))},
		modeltest.Turn{Text: replyWith(careless + "activate: true\n")},
		modeltest.Turn{Text: replyWith(careless) + "Activate it now, and run it."},
	))
	s.setSecret("SHOP_TOKEN", known)
	s.pushAgent(helper)
	s.send(http.MethodPut, "/datasets/manuals", nil).into(t, http.StatusCreated, &object{})
	editor := s.withRole("editor")

	d := editor.draft(object{"history": []object{{"role": "user", "text": "We sell shoes"}}})
	d.saved(t, "refunds", 1)
	require.Equal(t, []string{"setting_removed in", "retry_added retry_look", "approval_added approve_pay"}, d.changes())
	require.Equal(t, []any{3, "anthropic/claude-sonnet-4-6", json.Number("0.018")}, []any{d.Repairs, d.Model, d.Usage.Cost})
	require.Empty(t, d.Findings)
	require.Contains(t, d.Definition, "in: {type: input}  # an order")

	requests := server.Requests()
	for _, told := range []string{`shop.look (shop:read, reads) Arguments: {`, "shop.charge (shop:write, writes)", "knowledge.manuals", "- helper", "- openai/gpt-4o-mini"} {
		require.Contains(t, requests[0].System, told)
	}
	require.Empty(t, requests[0].Tools)
	for i, told := range []string{"We sell shoes", "[syntax]", "[secret_in_config]", "[unknown_key]"} {
		require.Contains(t, requests[i].Last().Text, told)
	}
	s.requireNowhere(requests[3].Body+string(s.get("/drafts/"+d.ID).body), known, shaped, named)

	// It has saved one draft, in the editor's name, and has done nothing else.
	require.Equal(t, []object{{"name": "refunds", "latest_version": json.Number("1")}}, s.items("/workflows"))
	require.Equal(t, editor.me().Name, s.items("/workflows/refunds/versions")[0]["created_by"])
	require.Contains(t, string(s.get("/audit-log").body), `"via":"builder"`)
	require.Empty(t, append(s.items("/executions"), s.items("/executions?status=completed")...))
	require.Len(t, s.items("/executions?workflow=_builder"), 1)
	require.Empty(t, append(s.tools.calls("look"), s.tools.calls("charge")...))

	// What code has put in works.
	s.post("/workflows/refunds/versions/1/activate", nil).succeeds(t)
	start := func(input object) *run {
		r := &run{}
		s.post("/workflows/refunds/executions", object{"input": input}).into(t, http.StatusCreated, r)
		return s.settle(r)
	}
	start(object{}).completedWith(t, `{"status": "gave_up"}`)
	require.Len(t, s.tools.calls("look"), 3)
	r := start(object{"id": 7})
	r.waitsAt(t, "waiting_for_approval", "approve_pay:approval")
	require.JSONEq(t, `{"upstream.look.output": {"id": 7}}`, string(r.Waiting[0].Show))
	require.Empty(t, s.tools.calls("charge"))
	s.respond(r, "approve_pay", object{"action": "approved"}).completedWith(t, `{"id": 7}`)

	// A revision is the next version, and another new workflow gets another name. The active version stays.
	editor.draft(object{"workflow": "refunds"}).saved(t, "refunds", 2)
	require.Contains(t, server.Requests()[4].Last().Text, "approve_pay")
	editor.draft(object{}).saved(t, "refunds-2", 1)
	require.Equal(t, json.Number("1"), s.items("/workflows")[0]["active_version"])
}

func TestTheBuilderKnowsAndPinsTemplates(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.publish(greeter("1.0.0"))
	s.saveTemplate(greeter("2.0.0"))
	s.models.says(builderAgent, turn{text: replyWith(`name: welcome
defaults: {timeout_seconds: 60, on_fail: fail}
nodes:
  in: {type: input}
  greet: {template: greeter@^1}
  translate: {template: translator@^1, params: {model_id: openai/gpt-5.5}}
  out: {type: output}
edges: [in -> greet -> translate -> out]
`)})
	d := s.draft(nil)
	d.saved(t, "welcome", 1)
	require.Equal(t, []string{"approval_added approve_translate"}, d.changes())
	system := fmt.Sprint(s.models.calls(builderAgent)[0].Messages[0])
	for _, told := range []string{"- greeter@^1.0.0 (agent): Greets a guest by name", `tone (string, by default "warmly")`, "- router-basic@^1.0.0 (router)"} {
		require.Contains(t, system, told)
	}
	require.NotContains(t, system, "greeter@^2")
	require.NotContains(t, system, "feature-delivery")
}

func TestTheBuilderSaysWhyItSavedNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	ask := func(fields object, replies ...turn) (*draftRequest, int) {
		before := len(s.models.calls(builderAgent))
		s.models.on(builderAgent, func(_ int, request chat) turn { return replies[min(len(request.Messages)/2, len(replies))-1] })
		return s.draft(fields), len(s.models.calls(builderAgent)) - before
	}
	d, calls := ask(nil, turn{text: replyWith("nodes: {in: [\n")})
	require.Equal(t, []any{"failed", "no_sound_draft", "syntax", 4}, []any{d.Status, d.Error.Code, d.Findings[0].Rule, calls})
	d, _ = ask(nil, calling("activate", `{"workflow": "refunds"}`))
	require.Contains(t, d.Error.Message, "can neither activate nor run")
	d, calls = ask(nil, turn{text: "Please paste the shop's API key."}, turn{text: "Up to which amount?"})
	require.Equal(t, []any{"answered", "Up to which amount?", 2}, []any{d.Status, d.Message, calls})
	require.Empty(t, s.items("/workflows"))

	// A draft that is sound is saved, with what blocks it.
	d, calls = ask(object{"name": "mine"}, turn{text: replyWith(strings.NewReplacer("shop.charge", "bank.pay", "shop.look", "shop.lok").Replace(careless))}, turn{text: "There is no bank."})
	d.saved(t, "mine", 1)
	require.Equal(t, []any{"unoffered_tool", "unknown_server", true, "There is no bank.", 2}, []any{d.Findings[0].Rule, d.Findings[1].Rule, d.Findings[1].Blocks, d.Message, calls})
	d, calls = ask(object{"name": "mine"})
	require.Equal(t, []any{"already_exists", 0}, []any{d.Error.Code, calls})

	// Its workflow is nobody's to start, to fork or to replace.
	s.post("/workflows/_builder/executions", object{"version": 1}).problem(t, http.StatusNotFound, "not_found")
	s.post("/executions/"+d.ID+"/fork", object{}).problem(t, http.StatusNotFound, "not_found")
	s.post("/workflows/_builder/versions", "name: _builder\n"+echo).problem(t, http.StatusUnprocessableEntity, "invalid_definition")

	s.configure(s.tools.config() + "builder: {model: openai/gpt-4o, max_cost_usd: 0.001}")
	d, calls = ask(nil)
	require.Equal(t, []any{"failed", "budget_exceeded", 0}, []any{d.Status, d.Error.Code, calls})
}

func TestTheBuilderRefusesARequestWithASecret(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	known, shaped := planted()
	s.setSecret("SHOP_TOKEN", known)
	const named = "swordfishandchips9"
	var said string
	for _, request := range []object{
		{"description": "Log in with " + known}, {"description": "Use " + shaped}, {"description": "The password is " + named},
		{"description": "Go on", "history": []object{{"role": "user", "text": shaped}}},
		{"description": "Go on", "definition": "nodes: {a: {password: swordfishandchips}}"},
		{"description": "Go on", "files": object{"a.py": "key = '" + shaped + "'"}},
	} {
		said += s.post("/drafts", request).problem(t, http.StatusUnprocessableEntity, "secret_in_input")
	}
	s.requireNowhere(said, known, shaped, named)
	require.Empty(t, s.models.calls(builderAgent))
}
