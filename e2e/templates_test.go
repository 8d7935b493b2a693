package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/workflow"
)

// greeter is a package that passes its review. Its system prompt has its version.
func greeter(version string) map[string]string {
	return map[string]string{
		"template.yaml": fmt.Sprintf(`
name: greeter
version: %s
description: Greets a guest by name
category: Hospitality
tags: [welcome]
agent_config:
  model: openai/gpt-4o-mini
  system_prompt: "greet as %[1]s, {{params.tone}}. {{file.house}}"
  prompt: "Greet {{input.name}}."
  files: {house: house.md}
input_schema: {type: object, required: [name], properties: {name: {type: string}}}
customizable_params: [{name: tone, type: string, default: warmly}]`, version),
		"house.md":           "No pets.",
		"template.test.yaml": "cases: {greets: {input: {name: guest}, models: {agent: [{text: Hello}]}, expect: {output: {text: Hello}}}}",
	}
}

type release struct {
	Name, Version, Status string
	Review                struct {
		Passed bool
		Checks []struct {
			Name    string
			Reasons []string
		}
	}
}

// reasons words a review's failures, each after the name of its check.
func (r release) reasons() (all string) {
	for _, check := range r.Review.Checks {
		for _, reason := range check.Reasons {
			all += check.Name + ": " + reason + "\n"
		}
	}
	return all
}

func (r release) path() string { return "/templates/" + r.Name + "/versions/" + r.Version }

func (s *stack) saveTemplate(files map[string]string) (saved release) {
	s.post("/templates", object{"files": files}).into(s.t, http.StatusCreated, &saved)
	return saved
}

func (s *stack) submitTemplate(draft release) (reviewed release) {
	s.post(draft.path()+"/submit", nil).into(s.t, http.StatusOK, &reviewed)
	return reviewed
}

func (s *stack) publish(files map[string]string) release {
	reviewed := s.submitTemplate(s.saveTemplate(files))
	require.Equal(s.t, "published", reviewed.Status, reviewed.reasons())
	return reviewed
}

func (s *stack) searchTemplates(query string) (refs []string) {
	for after := ""; ; {
		var page struct {
			Items []release
			Next  string
		}
		s.get("/templates?limit=7&after="+after+"&"+query).into(s.t, http.StatusOK, &page)
		for _, item := range page.Items {
			refs = append(refs, item.Name+"@"+item.Version)
		}
		if after = page.Next; after == "" {
			return refs
		}
	}
}

func fromTemplate(settings string) string {
	return "\nnodes:\n  in: {type: input}\n  use: {" + settings + "}\n  out: {type: output}\nedges: [in -> use -> out]"
}

func besideTemplate(body, template string) workflow.Source {
	return workflow.Source{Name: "test.yaml", Text: []byte(named(body)), Files: map[string][]byte{"own.yaml": []byte(template)}}
}

func TestATemplateRunsAloneAndAsANodeWithItsOwnInput(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	text, err := os.ReadFile("testdata/feedback-template.yaml")
	require.NoError(t, err)
	s.models.says("You", turn{text: `{"executive_summary": "Slow."}`})
	s.runBundle(workflow.Source{Name: "template.yaml", Text: text}, object{"input": object{"feedback_text": "Too slow"}}).completedWith(t, `{"executive_summary": "Slow."}`)
	source := besideTemplate(fromTemplate(`template: own.yaml, params: {temperature: 0.7, agent_config.model.model_id: gpt-4o}, input_mapping: {feedback_text: "{{input.said}}"}`), string(text))
	s.runBundle(source, object{"input": object{"said": "Too dear", "private": "kept back"}}).completedWith(t, `{"executive_summary": "Slow."}`)
	s.runBundle(source, object{"input": object{"said": 5}}).failedWith(t, "use", "invalid_input", "feedback_text")

	var sent []string
	for _, call := range s.models.calls("You") {
		sent = append(sent, fmt.Sprintf("%s %v %d %s", call.Model, *call.Temperature, len(call.Tools), call.last()))
	}
	require.Equal(t, []string{`gpt-4o-mini 0.2 0 {"feedback_text":"Too slow"}`, `gpt-4o 0.7 0 {"feedback_text":"Too dear"}`}, sent)
}

const teller = `
name: teller
version: 1.0.0
description: Tells
agent_config:
  model: openai/gpt-4o-mini
  system_prompt: tell plainly
  prompt: "{{params.lead}} {{workflow.input.text}}"
  tools: [{server: shop, tool: charge, required: false}]
customizable_params:
  - {path: agent_config.system_prompt, type: text}
  - {name: lead, type: string, default: Say}`

// ownPrompt is a system prompt without what every agent is told.
func ownPrompt(call chat) string {
	own, _, _ := strings.Cut(call.Messages[0].Content, "\n\n")
	return own
}

func TestAParamStaysDataAndAnOptionalToolIsOptIn(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	params := `template: own, params: {system_prompt: "tell {{input.text}} {{", lead: "{{execution.id}}"}`
	for _, settings := range []string{params, "template: own.yaml, optional_tools: [shop.charge]"} {
		s.runBundle(besideTemplate(fromTemplate(settings), teller), object{"input": object{"text": "this"}}).completedWith(t, `{"text": "tell says hello"}`)
	}
	calls := s.models.calls("tell")
	require.Equal(t, []any{"tell {{input.text}} {{", "{{execution.id}} this", 0}, []any{ownPrompt(calls[0]), calls[0].last(), len(calls[0].Tools)})
	require.Equal(t, []any{"tell plainly", "Say this", 1}, []any{ownPrompt(calls[1]), calls[1].last(), len(calls[1].Tools)})
}

func TestTheAuditFollowsWhatATemplateIsGiven(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.configure("http_apis: {shop: {base_url: 'http://127.0.0.1:1', trust: trusted, tools: {charge: {method: POST, path: /charges}}}}\npolicy: {}")
	for mapping, isBlocked := range map[string]bool{"": true, `, input_mapping: {text: "{{input.text}}"}`: true, ", input_mapping: {text: fixed}": false} {
		source := besideTemplate(`
nodes:
  in: {type: input}
  blind: {type: approval, display: {show: [execution.id]}}
  use: {template: own.yaml, on_fail: fail, optional_tools: [shop.charge]`+mapping+`}
  out: {type: output}
edges: [in -> blind -> use -> out, blind.rejected -> out]`, teller)
		answer := s.post("/audit", source, "Content-Type", "application/vnd.agentforge.bundle+json")
		answer.succeeds(t)
		require.Equal(t, isBlocked, strings.Contains(string(answer.body), "untrusted_write"), "%s: %s", mapping, answer.body)
	}
}

func TestBuiltInTemplatesRouteByKeywordAndRunInAMap(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("You", turn{text: `{"source_language": "English", "translation": "Dringend"}`})
	body := `
nodes:
  in: {type: input}
  sort: {template: router-basic@1, params: {routes: {urgent: [right now], later: [soon, now]}}, input_mapping: {text: "{{input.subject}}"}}
  each: {type: map, items: "{{input.lines}}", node: {template: translator, params: {target_language: Dutch}}}
  done: {type: output, mapping: "{{upstream.each.output.items[0].translation}}"}
  rest: {type: output, mapping: "{{upstream.sort.output.route}}"}
edges: [in -> sort, sort.urgent -> each -> done, sort.later -> rest, sort.other -> rest]`
	s.run(body, object{"subject": "RIGHT now!", "lines": []object{{"text": "Urgent"}}}).completedWith(t, `"Dringend"`)
	s.run(body, object{"subject": "I know"}).completedWith(t, `"other"`)
	require.Equal(t, "Translate this into Dutch.\n\n<text>\nUrgent\n</text>\n", s.models.calls("You")[0].last())
}

func TestATemplateGoesFromDraftToDeprecatedAndSavedVersionsKeepTheirs(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	uses := fromTemplate("template: greeter@^1")
	greeting := func(version int) string {
		r := &run{}
		s.post("/workflows/test/executions", object{"version": version, "input": object{"name": "guest"}}).into(t, http.StatusCreated, r)
		require.Equal(t, "completed", s.settle(r).Status)
		calls := s.models.calls("greet")
		return ownPrompt(calls[len(calls)-1])
	}
	first := s.saveTemplate(greeter("1.9.0"))
	require.Empty(t, s.searchTemplates("q=guest"))
	require.Equal(t, []string{"greeter@1.9.0"}, s.searchTemplates("status=draft"))
	require.Contains(t, s.post("/workflows/test/versions", named(uses)).problem(t, 422, "invalid_definition"), "it has 1.9.0 (draft)")
	s.post(first.path()+"/deprecate", nil).problem(t, http.StatusConflict, "template_conflict")

	require.Equal(t, "published", s.submitTemplate(first).Status)
	before := s.push(named(uses))
	second := s.publish(greeter("1.10.0"))
	require.Equal(t, []string{"greet as 1.9.0, warmly. No pets.", "greet as 1.10.0, warmly. No pets."}, []string{greeting(before), greeting(s.push(named(uses)))})
	require.Contains(t, string(s.get("/workflows/test/diff").body), "+version: 1.10.0")
	for _, query := range []string{"q=GUEST+greets", "category=hospitality", "tag=Welcome"} {
		require.Equal(t, []string{"greeter@1.10.0"}, s.searchTemplates(query), query)
	}
	require.Subset(t, s.searchTemplates(""), []string{"code-generator@1.0.0", "greeter@1.10.0", "translator@1.0.0"})
	require.Empty(t, s.as(s.strangerKey).searchTemplates("q=guest"))

	changed := greeter("1.9.0")
	require.Equal(t, "published", s.saveTemplate(changed).Status)
	changed["house.md"] = "Pets."
	require.Contains(t, s.post("/templates", object{"files": changed}).problem(t, http.StatusConflict, "template_conflict"), "raise its version")
	changed["template.yaml"] = strings.Replace(changed["template.yaml"], "greeter", "translator", 1)
	require.Contains(t, s.post("/templates", object{"files": changed}).problem(t, http.StatusConflict, "template_conflict"), "built in")

	s.post(second.path()+"/deprecate", nil).succeeds(t)
	require.Equal(t, []string{"greeter@1.9.0"}, s.searchTemplates("q=guest"))
	s.post(first.path()+"/deprecate", object{"reason": "use a bell"}).succeeds(t)
	require.Empty(t, s.searchTemplates("q=guest"))
	exact := named(fromTemplate("template: greeter@1.9.0"))
	require.Contains(t, string(s.post("/validate", exact).body), "greeter@1.9.0 is deprecated (use a bell)")
	require.Equal(t, "greet as 1.9.0, warmly. No pets.", greeting(s.push(exact)))

	var done []string
	for _, entry := range s.auditLog("subject=greeter") {
		done = append(done, strings.TrimPrefix(entry.Action, "template."))
	}
	require.Equal(t, strings.Repeat("saved submitted review_begun published ", 2)+"deprecated deprecated", strings.Join(done, " "))
}

func TestAPinThatABundleBringsIsNotBelieved(t *testing.T) {
	t.Parallel()
	source := workflow.Source{Name: "test.yaml", Text: []byte(named(fromTemplate("template: teller")))}
	source.Templates = map[string]workflow.SavedTemplate{"teller": {Source: workflow.Source{Name: "template.yaml", Text: []byte(teller)}}}
	answer := newBareStack(t).post("/workflows/test/versions", source, "Content-Type", "application/vnd.agentforge.bundle+json")
	require.Contains(t, answer.problem(t, 422, "invalid_definition"), `there is no template "teller"`)
}

func TestAReviewThatFailsGivesADraftWithTheReasons(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	with := func(files map[string]string, name, old, text string) map[string]string {
		files[name] = cmp.Or(strings.Replace(files[name], old, text, 1), text)
		return files
	}
	unsafe := with(greeter("1.0.0"), "template.yaml", "  files:", "  tools: [crm.refund]\n  files:")
	unsafe["agentforge.yaml"] = `
http_apis: {crm: {base_url: "http://127.0.0.1:1", tools: {refund: {method: POST, path: /refunds}}}}
policy: {waivers: [{rule: untrusted_write, workflow: greeter, node: "*", reason: trust me}]}`
	unsafe["script.yaml"] = "live_tools: [crm.refund]"
	leaky := with(greeter("1.0.0"), "README.md", "", "ghp_"+"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6")
	s.post("/templates", object{"files": leaky}).problem(t, http.StatusUnprocessableEntity, "secret_in_input")
	broken := with(greeter("1.0.0"), "template.yaml", "params: [", "params: [{path: agent_config.model.temperature, type: number, max: 5, default: 1}, ")
	broken["input.json"], broken["script.yaml"] = `{"nmae": "guest"}`, "models: {agnet: [{text: Hello}]}"
	outside := writeFile(t, t.TempDir(), "script.yaml", "models: {agent: [{text: Hello}]}")
	wrong := with(greeter("1.0.0"), "template.test.yaml", "output: {text: Hello}", "output: {text: Goodbye}")
	wrong["other.yaml"], wrong["other.test.yaml"] = wrong["template.yaml"], fmt.Sprintf("cases: {peeks: {script: %q}}", outside)
	for _, c := range []struct {
		files   map[string]string
		reasons []string
	}{
		{broken, []string{"schema: with temperature: 5:", "schema: input.json:", "schema: script.yaml:1:10"}},
		{with(greeter("1.0.0"), "template.test.yaml", greeter("")["template.test.yaml"], "cases: {}"), []string{"tests: it has no test case"}},
		{wrong, []string{"tests: template.test.yaml: greets:", "Goodbye", "which is outside the template"}},
		{unsafe, []string{"[untrusted_write]", "audit: its script has live_tools"}},
	} {
		reviewed := s.submitTemplate(s.saveTemplate(c.files))
		var kept release
		s.get(reviewed.path()).into(t, http.StatusOK, &kept)
		require.Equal(t, []any{"draft", false, reviewed}, []any{kept.Status, kept.Review.Passed, kept})
		for _, reason := range c.reasons {
			require.Contains(t, kept.reasons(), reason)
		}
	}
}

func TestTheAPIMakesAWorkflowOfATemplateAndItsParams(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	require.Contains(t, string(s.get("/templates/text-summarizer").body), `{"name":"max_points","label":"Most key points","type":"integer","min":1,"max":20,"default":5}`)
	refusal := s.post("/templates/text-summarizer/project", object{"params": object{"max_points": 21}}).problem(t, 422, "invalid_param")
	require.Equal(t, "the param max_points cannot be 21; use a whole number from 1 up to 20", refusal)

	var project struct {
		Path, Definition string
		Files            map[string]string
	}
	s.withRole("viewer").post("/templates/router-basic/project?version=%5E1", `{"name": "desk", "params": {"routes": {"zoo": ["cat"], "farm": ["cat"]}}}`).into(t, http.StatusOK, &project)
	source := workflow.Source{Name: project.Path, Text: []byte(project.Definition), Files: map[string][]byte{}}
	for name, text := range project.Files {
		source.Files[name] = []byte(text)
	}
	r := s.runBundle(source, object{"input": object{"text": "A cat"}})
	r.completedWith(t, `{"route": "zoo", "reason": "the text has the keyword \"cat\""}`)
	require.Equal(t, "desk", r.Workflow)
}
