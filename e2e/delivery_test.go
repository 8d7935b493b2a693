//go:build node

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
)

// forgeFolder holds a bare repository as the forge keeps it, and beside it the clone that the workflow works in.
type forgeFolder string

const origin = "acme/shop.git"

// command keeps the user's own git settings out.
func (f forgeFolder) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = string(f), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + string(f), "GIT_CONFIG_NOSYSTEM=1"}
	return command
}

func (f forgeFolder) git(ctx context.Context, folder string, args ...string) (string, error) {
	output, err := f.command(ctx, "git", append([]string{"-C", folder}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func (f forgeFolder) mustGit(t *testing.T, folder string, args ...string) string {
	output, err := f.git(t.Context(), folder, args...)
	require.NoError(t, err)
	return output
}

func newForgeFolder(t *testing.T) forgeFolder {
	f := forgeFolder(t.TempDir())
	writeFile(t, string(f), ".gitconfig", "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	f.mustGit(t, ".", "init", "--bare", origin)
	f.mustGit(t, ".", "clone", origin, "checkout")
	for name, text := range map[string]string{
		"shipping.sh": "echo 499\n", "index.html": "<p>Cart</p>\n", "small.test": "1000 499\n",
		"test.sh": `cat *.test | while read cents fee; do [ "$(sh shipping.sh $cents)" = $fee ] || { echo "FAIL: $cents should pay $fee"; exit 1; }; done`,
	} {
		writeFile(t, filepath.Join(string(f), "checkout"), name, text)
	}
	f.mustGit(t, "checkout", "add", ".")
	f.mustGit(t, "checkout", "commit", "-m", "Open the shop")
	f.mustGit(t, "checkout", "push", "origin", "main")
	return f
}

// squash merges as GitHub does, and refuses a head that has moved.
func (f forgeFolder) squash(ctx context.Context, pull object, expectedHead any) any {
	var failure error
	git := func(args ...string) (output string) {
		if failure == nil {
			output, failure = f.git(ctx, origin, args...)
		}
		return output
	}
	base, head := fmt.Sprint(pull["base"]), git("rev-parse", fmt.Sprint(pull["head"]))
	if head != expectedHead {
		return fmt.Errorf("409 the head is %s, not %v", head, expectedHead)
	}
	merged := git("commit-tree", git("merge-tree", "--write-tree", base, head), "-p", base, "-m", fmt.Sprint(pull["title"]))
	if git("update-ref", "refs/heads/"+base, merged); failure != nil {
		return failure
	}
	return object{"merged": true, "sha": merged}
}

// overHTTP starts a stdio MCP server in the folder, and serves its tools over HTTP.
func (f forgeFolder) overHTTP(t *testing.T, program string, args ...string) string {
	inner, err := client.NewStdioMCPClientWithOptions(program, nil, args, transport.WithCommandFunc(
		func(ctx context.Context, program string, _, args []string) (*exec.Cmd, error) {
			return f.command(ctx, program, args...), nil
		}))
	require.NoError(t, err)
	t.Cleanup(func() { _ = inner.Close() })
	_, err = inner.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: "2025-11-25", // or the client probes for a newer one, and gives up on a server that is slow to start
		ClientInfo:      mcp.Implementation{Name: "bridge", Version: "1"},
	}})
	require.NoError(t, err)
	listed, err := inner.ListTools(t.Context(), mcp.ListToolsRequest{})
	require.NoError(t, err)
	outer := server.NewMCPServer("bridge", "1")
	for _, tool := range listed.Tools {
		outer.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return inner.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool.Name, Arguments: request.GetArguments()}})
		})
	}
	return serveMCP(t, outer)
}

func existing(t *testing.T, elements ...string) string {
	path, err := filepath.Abs(filepath.Join(elements...))
	require.NoError(t, err)
	require.FileExists(t, path, "run make test, which installs it")
	return path
}

// deliveryTurns is what the models say, in the order in which they are asked.
func deliveryTurns() []turn {
	write := func(path, content string) turn {
		return calling("files__write_file", jsonvalue.Text(object{"path": path, "content": content}))
	}
	plan := func(title string) turn {
		return turn{text: jsonvalue.Text(object{"title": title, "approach": title, "steps": []string{"Edit shipping.sh."}, "acceptance_criteria": []string{title}, "risks": []string{}})}
	}
	checks := []turn{
		calling("browser__browser_navigate", `{"url": "http://127.0.0.1:8000/"}`), {text: `{"passed": true, "observations": ["The page loads."]}`},
		{text: `{"scores": {"complete": 1, "tested": 1, "focused": 0.4}, "reasoning": "It is tested."}`},
		{text: `{"findings": [], "summary": "Nothing blocks it."}`},
	}
	return slices.Concat([]turn{
		calling("checkout__grep", `{"pattern": "echo [0-9]+"}`), plan("Ship everything for free"), plan("Ship orders of $50 or more for free"),
		// This is wrong at exactly $50, which its own test finds.
		write("shipping.sh", `[ "$1" -gt 5000 ] && echo 0 || echo 499`), write("free.test", "5000 0\n"), write("scratch.txt", "notes"), {text: "Adds a threshold."},
		calling("files__edit_file", `{"path": "shipping.sh", "edits": [{"oldText": "-gt", "newText": "-ge"}]}`), {text: "Adds a threshold, which includes $50."},
	}, checks, []turn{
		write("index.html", "<p>Free shipping from $50</p>"), calling("checkout__remove_file", `{"path": "scratch.txt"}`), {text: "Large orders ship for free."},
	}, checks)
}

const mcpServers = "../bin/tools/mcp-servers/bin"

func TestFeatureDeliveryGoesRoundEachCycleToARealMerge(t *testing.T) {
	t.Parallel()
	s, f := newStack(t), newForgeFolder(t)
	forge, browser := newStandIn(t, "github"), newStandIn(t, "browser")
	// These are the answers over older protocols. The template's own tests have the newer ones.
	forge.says("issue_read", object{"title": "Free shipping over $50"})
	forge.says("create_pull_request", object{"id": "1001", "url": "https://github.com/acme/shop/pull/43"})
	forge.on("merge_pull_request", func(_ int, arguments object) any {
		return f.squash(t.Context(), forge.calls("create_pull_request")[0], arguments["expectedHeadSha"])
	})
	browser.says("browser_navigate", "- paragraph: Cart")
	executions := s.install(featureDelivery, featureDelivery.read(t, "workflow.yaml"), map[string]string{
		"github": forge.url, "browser": browser.url,
		"files":    f.overHTTP(t, npmProgram(t, "mcp-server-filesystem"), "checkout"),
		"git":      f.overHTTP(t, existing(t, mcpServers, "mcp-server-git"), "--repository", "checkout"),
		"checkout": f.overHTTP(t, existing(t, mcpServers, "python"), existing(t, string(featureDelivery), "checkout_server.py"), "checkout", "sh", "test.sh"),
	})
	writeFile(t, string(f), "checkout/leftover.txt", "of a run that was abandoned")
	s.models.says("You", deliveryTurns()...)
	told := func(text string) bool {
		return slices.ContainsFunc(s.models.calls("You"), func(c chat) bool { return strings.Contains(c.last(), text) })
	}
	r := &run{}
	s.post(executions, object{
		"input": json.RawMessage(featureDelivery.read(t, "input.json")),
		"scope": object{"repository": "acme/shop", "branch": "free-shipping", "ticket": "42"},
	}).into(t, http.StatusCreated, r)

	s.settle(r).waitsAt(t, "waiting_for_approval", "go_ahead:approval")
	require.True(t, told("shipping.sh:1:echo 499"))
	s.respond(r, "go_ahead", object{"action": "rejected", "comment": "Only from $50."}).waitsAt(t, "waiting_for_approval", "go_ahead:approval")
	require.True(t, told("Only from $50."))

	r = s.respond(r, "go_ahead", approved)
	r.waitsAt(t, "waiting_for_approval", "human_review:approval")
	require.True(t, told("FAIL: 5000 should pay 0"))
	require.Contains(t, string(r.Waiting[0].Show), "+++ b/scratch.txt")

	s.restart()
	s.respond(r, "human_review", object{"action": "rejected", "comment": "Name the offer, and drop your notes."}).waitsAt(t, "waiting_for_approval", "human_review:approval")
	require.True(t, told("drop your notes"))
	require.Equal(t, "Open the shop", f.mustGit(t, "checkout", "log", "--format=%s", "--branches", "--remotes"), "nothing is committed before the approval")

	r = s.respond(r, "human_review", approved)
	require.Equal(t, "completed", r.Status, "%+v %+v %s", r.Error, r.Waiting, r.path())
	for _, cycle := range []string{"replan", "fix", "rework"} {
		require.Contains(t, strings.Fields(r.path()), cycle)
	}
	require.Equal(t, "Ship orders of $50 or more for free\nOpen the shop", f.mustGit(t, origin, "log", "--format=%s", "main"))
	require.Equal(t, "free.test\nindex.html\nshipping.sh", f.mustGit(t, origin, "diff", "--name-only", "main~", "main"))
	require.Contains(t, f.mustGit(t, origin, "show", "main:shipping.sh"), "-ge 5000")
	merged := f.mustGit(t, origin, "rev-parse", "main")
	require.Contains(t, string(r.Output), merged)
	require.Contains(t, forge.calls("add_issue_comment")[0]["body"], "Merged as "+merged)
	require.Equal(t, "of a run that was abandoned", f.mustGit(t, "checkout", "show", "stash^3:leftover.txt"))
}

// The server is held back for longer than the client's library waits for the answer to its probe, as a first uvx is.
func TestTheCheckoutServerStartsLateAndRefusesWhatWouldDoHarm(t *testing.T) {
	t.Parallel()
	s, f := newStack(t), newForgeFolder(t)
	late := writeFile(t, string(f), "late.sh", `sleep 5; exec "$@"`)
	s.configure("mcp_servers: " + jsonvalue.Text(object{"checkout": object{"command": "/bin/sh", "args": []string{
		late, existing(t, mcpServers, "python"), existing(t, string(featureDelivery), "checkout_server.py"), filepath.Join(string(f), "checkout"), "true",
	}}}))
	refusals := [][3]string{
		{"start_branch", `{"repository": "acme/shop", "branch": "main", "base": "main"}`, "origin already has a branch main"},
		{"start_branch", `{"repository": "me/shop", "branch": "new", "base": "main"}`, "is not a clone of me/shop"},
		{"push", `{"branch": "new", "parent": "1f0c3b7"}`, "no longer on the branch new"},
		{"push", `{"branch": "main", "parent": "1f0c3b7"}`, "is not exactly one commit after 1f0c3b7"},
		{"remove_file", `{"path": "../late.sh"}`, "outside repository"},
		{"remove_file", `{"path": "*"}`, "did not match"},
	}
	var asked turn
	for _, refusal := range refusals {
		asked.calls = append(asked.calls, [2]string{"checkout__" + refusal[0], refusal[1]})
	}
	s.models.says("ask", asked, turn{text: "Done"})
	s.run(oneAgent("tools: [checkout.*]"), object{}).completedWith(t, `{"text": "Done"}`)
	for i, result := range s.models.calls("ask")[1].Messages[3:] {
		require.Contains(t, result.Content, refusals[i][2])
	}
}
