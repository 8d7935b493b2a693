package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCLISetsUpAServerAndRunsOnIt(t *testing.T) {
	t.Parallel()
	s, p := newBareStack(t), newProject(t)
	s.configure("policy: {}")
	p.env = []string{"AGENTFORGE_URL=" + s.url, "AGENTFORGE_API_KEY=" + s.key}
	p.write("agentforge.yaml", p.tools.config()+"  local_only: {command: npx}\n")
	p.write("agentforge.prod.yaml", `mcp_servers: {local_only: null, shop: {headers: {X-Token: "{{secret.SHOP}}"}}}`)
	p.write("flow.yaml", named(oneTool("tool: shop.look, on_fail: fail")))
	p.exec(0, "push", "flow.yaml")

	require.Equal(t, "added   mcp_servers.local_only\nadded   mcp_servers.shop\nNothing was applied.\n", p.exec(0, "apply", "--dry-run").stdout.String())
	require.Contains(t, p.exec(1, "activate", "test").stderr.String(), "unknown_server")
	p.exec(0, "apply")
	require.Equal(t, "removed mcp_servers.local_only\nadded   mcp_servers.shop.headers\nApplied.\n", p.exec(0, "apply", "--env", "prod").stdout.String())
	p.exec(0, "activate", "test")
	p.run(1, "run", "test").failedWith(t, "call", "secret_missing", "secrets set SHOP")

	set := p.command("secrets", "set", "SHOP")
	set.Stdin = strings.NewReader("shop-token-4f9a1c\r\n")
	require.NoError(t, set.Run())
	p.run(0, "run", "test").completedWith(t, `{}`)
	require.Equal(t, "shop-token-4f9a1c", p.tools.calls("look")[0].header.Get("X-Token"))
	require.NotContains(t, s.stored(), "shop-token")

	p.write("agentforge.prod.yaml", "\nmcp_servers: {shop: {ulr: x}}")
	require.Contains(t, p.exec(1, "apply", "--env", "prod").stderr.String(), "agentforge.prod.yaml:2:22: error: unknown key")
	s.send(http.MethodPut, "/workspace", "mcp_servers: {shop: {}}").problem(t, 422, "invalid_definition")
	p.run(0, "run", "test")
}

func TestAnEnvironmentIsLaidOverTheFileForAllOfARun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("agentforge.staging.yaml", "mcp_servers: {shop: {headers: {X-Stage: staging}}}")
	p.write("agentforge.bare.yaml", "mcp_servers: {shop: null}")
	p.write("flow.yaml", named(`
nodes:
  in: {type: input}
  review: {type: approval}
  call: {type: tool, tool: shop.look, on_fail: fail}
  out: {type: output}
edges: [in -> review -> call -> out]`))
	p.exec(0, "audit", "flow.yaml", "--env", "staging")
	require.Contains(t, p.exec(1, "audit", "flow.yaml", "--env", "bare").stdout.String(), "unknown_server")
	require.Contains(t, p.exec(0, "validate", "flow.yaml", "--env", "bare").stdout.String(), "unknown_server")
	require.Contains(t, p.exec(1, "run", "flow.yaml", "--env", "typo").stderr.String(), "agentforge.typo.yaml")

	staged, plain := p.run(3, "run", "flow.yaml", "--env", "staging"), p.run(3, "run", "flow.yaml")
	p.run(0, "respond", staged.ID, "review", "--action", "approved", "--config", "agentforge.yaml")
	dev := p.dev()
	p.run(0, "respond", plain.ID, "review", "--action", "approved")
	p.exec(0, "push", "flow.yaml", "--env", "staging")
	p.exec(0, "activate", "test")
	p.write("agentforge.staging.yaml", "mcp_servers: {shop: {headers: {X-Stage: edited}}}")
	p.run(0, "respond", p.run(3, "run", "test").ID, "review", "--action", "approved")
	var stages []string
	for _, call := range p.tools.calls("look") {
		stages = append(stages, call.header.Get("X-Stage"))
	}
	require.Equal(t, []string{"staging", "", "edited"}, stages)

	require.Contains(t, p.exec(2, "run", "test", "--env", "staging").stderr.String(), "--env needs a FILE")
	require.Contains(t, p.exec(2, "run", "flow.yaml", "--env", "staging", "--server", dev.url).stderr.String(), "the key chooses")
	p.write("agentforge.staging.yaml", "\nmcp_servers: {shop: {ulr: x}}")
	require.Contains(t, p.exec(1, "validate", "flow.yaml", "--env", "staging").stdout.String(), "agentforge.staging.yaml:2:22: error: unknown key")
}

func TestASignedLinkAnswersItsOwnWaitOnlyByPOST(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", turn{text: "<script>alert(1)</script>"})
	r := s.run(reviewLoop, object{})
	newLink := func() string {
		var link struct{ Path string }
		s.post("/executions/"+r.ID+"/nodes/review/links", object{"recipient": "lead@example.com"}).into(t, http.StatusCreated, &link)
		return link.Path
	}
	open := func(method, path, form string, status int) string {
		page := s.send(method, path, form, "Authorization", "", "Content-Type", "application/x-www-form-urlencoded")
		require.Equal(t, status, page.status, "%s", page.body)
		return string(page.body)
	}
	first := newLink()
	require.Contains(t, open(http.MethodGet, first+"?action=approved", "", http.StatusOK), "&lt;script&gt;")
	open(http.MethodHead, first, "", http.StatusOK)
	open(http.MethodPost, strings.Replace(first, ".", "A.", 1), "action=approved", http.StatusForbidden)
	open(http.MethodPost, first, "action=maybe", http.StatusUnprocessableEntity)
	require.Equal(t, "in facts draft review:waiting", s.settle(r).path())

	require.Contains(t, open(http.MethodPost, first, "action=rejected&comment=Shorter", http.StatusOK), "“rejected” by lead@example.com")
	s.settle(r).waitsAt(t, "waiting_for_approval", "review:approval")
	open(http.MethodPost, first, "action=approved", http.StatusConflict)
	open(http.MethodPost, newLink(), "action=approved&comment=Zo%C3%AB", http.StatusOK)
	require.Contains(t, string(s.settle(r).Output), `"actor":"lead@example.com","comment":"Zoë"`)
}
