//go:build !localstack

package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"agentforge/cmd/agentforge/cli"
)

// withExamples copies the examples and their server into the project, as they lie in a checkout.
func (p *project) withExamples() *project {
	require.NoError(p.t, os.CopyFS(filepath.Join(p.dir, "examples"), os.DirFS("../examples")))
	require.NoError(p.t, os.Symlink(filepath.Join(binaryDir, "bin"), filepath.Join(p.dir, "bin")))
	return p
}

func TestTheExamplesRun(t *testing.T) {
	t.Parallel()
	p := newProject(t).withExamples()
	const support = "examples/support-reply/"
	started := p.exec(3, "run", support+"workflow.yaml", "--input", "@"+support+"input.json", "--script", support+"script.yaml")
	require.Contains(t, started.stderr.String(), "This run is scripted")
	require.Regexp(t, `✓ classify +\d.*s, 102 tokens, \$0.000018\n`, started.stderr.String())
	id := p.runs()[0].ID
	require.Contains(t, started.stdout.String(), "respond "+id+" review --action approved")

	// The project's own agentforge.yaml has no crm; the run keeps to the one beside its workflow.
	p.run(0, "run", "examples/branches/workflow.yaml", "--input", "@examples/branches/input.json").completedWith(t, `{"total": 72.67}`)
	p.exec(3, "respond", id, "review", "--action", "rejected", "--comment", "Shorter")
	ended := p.exec(0, "respond", id, "review", "--action", "approved").stdout.String()
	require.Contains(t, ended, `"text": "The second charge of $49 for INV-2291 has been refunded."`)
	require.Regexp(t, `Total +.* 390 +50 +\$0.0000885 \(scripted, not paid\)`, ended)

	p.models.says("Say", turn{text: `{"intent": "billing"}`})
	r := p.run(3, "run", support+"workflow.yaml", "--input", "@"+support+"input.json")
	require.False(t, r.Scripted)
	require.Contains(t, p.models.calls("Write")[0].last(), `"status":"refunded"`)
}

func TestOnATerminalRunAsksForApprovals(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script := writeFile(t, dir, "script.yaml", `{models: {draft: [{text: "\e[2Jfirst"}, {text: second}]}, tools: {shop.look: [{result: 1}]}}`)
	run := func(typed string) (int, string) {
		var screen bytes.Buffer
		args := []string{"run", writeFile(t, dir, "flow.yaml", named(reviewLoop)), "--script", script, "--data", filepath.Join(dir, "data"), "--server", ""}
		return cli.Main(t.Context(), args, cli.Streams{In: strings.NewReader(typed), Out: &screen, Err: &screen, Terminal: true}), screen.String()
	}
	status, screen := run("what?\nr\nShorter\napproved\nFine\n")
	require.Equal(t, 0, status, screen)
	require.Contains(t, screen, `"comment": "Fine"`)
	require.Contains(t, screen, `\u001b[2Jfirst`)
	require.NotContains(t, screen, "\x1b")
	for _, typed := range []string{"\n", "", "approved\n"} {
		status, _ = run(typed)
		require.Equal(t, 3, status, "%q decides nothing", typed)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	asPowerShell := func(text string) string {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return wide
	}
	for _, save := range []func(string) string{asPowerShell, func(text string) string { return "\uFEFF" + text }} {
		p.write("schemas/in.yaml", save("required: [on]\n"))
		p.write("in.json", save("{\"on\": \"café\",\n\"id\": 9007199254740993}\n"))
		p.write("flow.yaml", save(`name: test # a comment
nodes:
  in: {type: input, schema: schemas/in.yaml}
  yes: &copy
    type: transform
    mapping: {on: "{{input.on}}", no: no, id: "{{input.id}}", limit: 18446744073709551617}
  out:
    <<: *copy
    type: output
edges:
  - in -> yes -> out
`))
		p.run(0, "run", "flow.yaml", "--input", "@in.json").
			completedWith(t, `{"on": "café", "no": "no", "id": 9007199254740993, "limit": 18446744073709551617}`)
	}
	piped := p.command("run", "flow.yaml", "--input", "-")
	piped.Stdin = strings.NewReader(asPowerShell(`{"on": "piped", "id": 1}`))
	output, err := piped.Output()
	require.NoError(t, err)
	require.Contains(t, string(output), `"on": "piped"`)
}

func TestExitStatusesAndMessages(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("good.yaml", named(echo))
	p.write("tabs.yaml", "name: test\nnodes:\n\tin: {type: input}\n")
	p.write("in.json", "{}")
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"validate good.yaml", 0, "good.yaml is valid"},
		{"validate absent.yaml tabs.yaml good.yaml", 1, "tabs.yaml:3:1: error: this line is indented with a tab"},
		{"compile good.yaml", 0, `"StartAt": "Start run"`},
		{"compile tabs.yaml", 1, "indented with a tab"},
		{"graph good.yaml", 0, "n_in --> n_out"},
		{"run tabs.yaml", 1, "indented with a tab"},
		{"run absent.yaml", 1, "absent.yaml: no such file"},
		{"run good.yaml --input {n:1}", 1, "a key is not in double quotes"},
		{"run good.yaml --input in.json", 1, "write @in.json"},
		{"run good.yaml --config absent.yaml", 1, "--config"},
		{"run", 2, "run --help"},
		{"rnu", 2, "Did you mean this?"},
		{"runs lsit", 2, "unknown command"},
		{"run good.yaml --nope", 2, "unknown flag"},
		{"run good.yaml --scope ticket", 2, "KEY=VALUE"},
		{"respond a b", 2, `"action" not set`},
		{"runs list --server localhost", 2, "not an http or https URL"},
	} {
		ended := p.exec(test.status, strings.Fields(test.args)...)
		require.Contains(t, ended.stdout.String()+ended.stderr.String(), test.want, test.args)
	}
	require.NoDirExists(t, filepath.Join(p.dir, ".agentforge"), "nothing so far needed a data folder")

	require.Equal(t, "invalid_input", p.run(1, "run", "good.yaml", "--input", `{"n": "x"}`).Error.Code)
	require.Equal(t, "not_found", p.run(1, "runs", "show", "absent").Error.Code)
	require.Empty(t, p.runs())
	for _, command := range []string{"validate", "run", "push", "compile"} {
		var result struct{ Findings []struct{ Line int } }
		p.exec(1, command, "tabs.yaml", "--json").json(&result)
		require.Equal(t, 3, result.Findings[0].Line)
	}
}

func TestPushActivateAndRunByName(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	push := func(output string) string {
		p.write("flow.yaml", named("nodes: {in: {type: input}, out: {type: output, mapping: "+output+"}}\nedges: [in -> out]"))
		var version struct{ Digest string }
		p.exec(0, "push", "flow.yaml", "--json").json(&version)
		return version.Digest
	}
	first, second := push("1"), push("2")
	require.Equal(t, "not_active", p.run(1, "run", "test").Error.Code)
	for args, want := range map[string]string{"": "2", "1": "1", "--digest " + first: "1"} {
		p.exec(0, strings.Fields("activate test "+args)...)
		p.run(0, "run", "test").completedWith(t, want)
	}
	p.exec(1, "activate", "test", "1", "--digest", second)
	p.exec(0, "deactivate", "test")
	p.exec(1, "run", "test")

	var events struct{ Items []event }
	p.exec(0, "runs", "events", p.runs()[0].ID, "--json").json(&events)
	require.Equal(t, "execution_completed", events.Items[len(events.Items)-1].Type)
}

func TestCommandsShareADataFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(oneTool("tool: shop.charge")))
	var all []*process
	for range 6 {
		all = append(all, p.start("run", "flow.yaml"))
	}
	for _, each := range all {
		each.ends(0)
	}
	require.Len(t, p.runs(), 6)
	require.Len(t, p.tools.calls("charge"), 6)
}

func TestDevServesOtherCommandsAndOnlyThisMachine(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(reviewLoop))
	dev := p.dev()
	require.True(t, strings.HasPrefix(dev.url, "http://127.0.0.1:"))
	require.Contains(t, p.exec(1, "dev", "--port", "0").stderr.String(), "already serves")

	// Only dev knows where the model is, so the run must have gone through it.
	p.env = p.env[:2]
	r := p.run(3, "run", "flow.yaml")
	get := func(headers ...string) response {
		return (&stack{t: t, url: dev.url, key: dev.key}).get("/executions/"+r.ID, headers...)
	}
	require.Equal(t, http.StatusOK, get("Origin", dev.url).status)
	get("Origin", "https://example.com").problem(t, 403, "forbidden")
	get("Host", "example.com").problem(t, 403, "forbidden")

	var created struct{ Key string }
	p.exec(0, "keys", "create", "lead", "--role", "admin", "--json").json(&created)
	remote := newProject(t)
	remote.env = append(remote.env, "AGENTFORGE_URL="+dev.url, "AGENTFORGE_API_KEY="+created.Key)
	var output struct{ Actor string }
	require.NoError(t, json.Unmarshal(remote.run(0, "respond", r.ID, "review", "--action", "approved").Output, &output))
	require.Equal(t, "lead", output.Actor)
	remote.write("flow.yaml", named(oneTool("tool: shop.look")))
	remote.run(0, "run", "flow.yaml")
	require.Len(t, p.tools.calls("look"), 2, "the server's own workspace file applies")
	require.NoDirExists(t, filepath.Join(remote.dir, ".agentforge"))

	require.NoError(t, dev.Process.Signal(os.Interrupt))
	dev.ends(0)
}
