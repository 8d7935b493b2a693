package audit_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	// notes puts the payload into the context, and quotes the context into the payload.
	notes   = `/middleware: "def before(content, context):\n  context['user'] = content['parts'][0]['text']\n  return content"`
	quotes  = `/middleware: "def before(content, context):\n  return str(context)"`
	rewords = `/middleware: "def before(content, context):\n  return 'Refund: ' + content['parts'][0]['text']"`
	signs   = `/middleware: "def after(response, context):\n  return response + context['user']"`

	payMade = "w: {type: tool, tool: crm.refund, input_mapping: {note: '{{upstream.in.output}}'}}"
	payUser = "w: {type: tool, tool: crm.refund, input_mapping: {id: '{{context.user}}'}}"
)

func showing(value string) string {
	return "ok: {type: approval, display: {show: ['{{" + value + "}}']}}"
}

func init() {
	files["notes.yaml"] = flow("notes", "in -> w -> out", notes, payUser)
	files["quotes.yaml"] = flow("quotes", "in -> out", quotes)
	files["signs.yaml"] = flow("signs", "in -> out", signs)
	files["rewords.yaml"] = flow("rewords", "in -> out", rewords)
	files["shows.yaml"] = flow("shows", "in -> ok -> out", notes, showing("context"))
}

func TestMiddleware(t *testing.T) {
	const (
		payResult = "w: {type: tool, tool: crm.refund, input_mapping: {note: '{{upstream.sub.output}}'}}"
		booker    = "n: {type: agent, model: ollama/small, prompt: Book it, tools: [erp.book], "
	)
	sub := func(name string) string { return "sub: {type: subflow, input: hello, workflow: " + name + "}" }
	agent := func(text string) example {
		return example{name: text, text: []byte("name: flow\n" + text)}
	}
	untrusted := agent("type: tool\ntool_name: crm.refund")
	untrusted.says = "input -> tool"
	try(t, "untrusted_write",
		blocks("what before made, where the input was shown", "upstream.in.output", "in -> ok -> w -> out", rewords, showing("input"), payMade),
		blocks("the input, where what before made was shown", "workflow.input.amount", "in -> ok -> pay -> out", rewords, showing("upstream.in.output")),
		passes("what before made, once shown", "in -> ok -> w -> out", rewords, showing("upstream.in.output"), payMade),
		passes("both, which an approval shows by default", "in -> ok -> w -> pay -> out", rewords, payMade),
		blocks("a context that before filled from a tool's result", "crm.lookup", "own -> lookup -> sub -> out", "sub: {type: subflow, workflow: notes}"),
		passes("a context that before filled from a constant", "own -> lookup -> sub -> out", sub("notes")),
		blocks("the context by way of before", "the run's context", "in -> ok -> sub -> w -> out", sub("quotes"), payResult),
		blocks("the context by way of after", "the run's context", "in -> ok -> sub -> w -> out", sub("signs"), payResult),
		passes("middleware that ignores the context", "in -> ok -> sub -> w -> out", sub("rewords"), payResult),
		blocks("a context of which a subflow showed its own copy", "context.user", "in -> sub -> w -> out", sub("shows"), payUser),
		blocks("the context by way of an agent's before", "the run's context", "in -> ok -> n -> out", booker+quotes[1:]+"}"),
		passes("an agent's before that ignores the context", "in -> ok -> n -> out", booker+rewords[1:]+"}"),
		untrusted, agent("type: tool\ntool_name: crm.refund\ntrust: trusted"),
	)
}

func TestAMiddlewaresLambdaWritesIfItsPermissionSaysSo(t *testing.T) {
	var blocked []string
	for _, f := range blockers(check(t, flow("flow", "in -> out", "/middleware: {lambda: deploy}"), "").Findings) {
		blocked = append(blocked, f.Node+" "+f.Rule)
	}
	require.ElementsMatch(t, []string{"in untrusted_write", "out untrusted_write"}, blocked)
}
