//go:build !localstack

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestKeysSessionsInvitationsAndThrottlesEndInTime(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	var brief struct{ Key string }
	s.post("/keys", object{"name": "brief", "expires_at": time.Now().Add(time.Hour)}).into(t, http.StatusCreated, &brief)
	member, link := s.member("a@example.com", "viewer"), s.invite("b@example.com", "viewer")

	// One source gets 50 attempts, however many addresses it tries.
	require.Equal(t, map[int]int{401: 50, 429: 2}, atOnce(52, func(i int) response { return s.signIn("default", fmt.Sprintf("%d@example.com", i), goodPassword) }))
	s.signIn("default", "a@example.com", goodPassword).problem(t, 429, "too_many_attempts")
	advance(15 * time.Minute)
	s.sessionOf(s.signIn("default", "a@example.com", goodPassword))

	s.as(brief.Key).me()
	advance(time.Hour)
	require.Contains(t, s.as(brief.Key).get("/me").problem(t, 401, "unauthorized"), "expired")
	member.me()
	advance(11 * time.Hour)
	member.get("/me").problem(t, 401, "unauthorized")
	newTab(t).open(link).shows(http.StatusOK, "b@example.com")
	advance(7 * 24 * time.Hour)
	s.accept(link, goodPassword).problem(t, http.StatusGone, "invalid_link")
}

// piped runs a command with text on its standard input, and returns its output.
func (p *project) piped(text string, args ...string) string {
	command := p.command(args...)
	command.Stdin = strings.NewReader(text)
	output, err := command.Output()
	require.NoError(p.t, err)
	return strings.TrimSpace(string(output))
}

func TestATeamIsSetUpFromTheCommandLine(t *testing.T) {
	t.Parallel()
	p, remote := newProject(t), newProject(t)
	p.write("flow.yaml", named(reviewed("approvers: [finance]")))
	dev := p.dev()
	newTab(t).open(dev.signIn).submit("email", "owner@example.com", "password", goodPassword).signedIn("with the role owner")
	link := p.piped("", "members", "invite", "lead@example.com", "--role", "viewer", "--groups", "finance,ops")
	newTab(t).open(link).submit("password", goodPassword).signedIn("with the role viewer")
	p.exec(0, "members", "set", "lead@example.com", "--role", "approver")

	remote.env = []string{"AGENTFORGE_URL=" + dev.url}
	remote.env = append(remote.env, "AGENTFORGE_API_KEY="+remote.piped(goodPassword+"\n", "sign-in", "lead@example.com"))
	remote.env[1] = "AGENTFORGE_API_KEY=" + remote.piped(goodPassword+"\n"+otherPassword+"\n", "password")
	require.Equal(t, "lead@example.com, approver in the workspace default. Groups: finance, ops", remote.piped("", "whoami"))
	remote.run(0, "respond", p.run(3, "run", "flow.yaml").ID, "review", "--action", "approved").completedWith(t, `"lead@example.com"`)
	remote.exec(0, "sign-out")
	require.Contains(t, remote.exec(1, "whoami").stderr.String(), "sign in again")

	// The key that dev prints is a key like any other. A command that has the data folder can say who it is.
	r := p.run(3, "run", "flow.yaml")
	remote.env[1] = "AGENTFORGE_API_KEY=" + dev.key
	require.Contains(t, remote.exec(1, "respond", r.ID, "review", "--action", "approved", "--actor", "lead@example.com").stderr.String(), "a key is none of them")
	require.NoError(t, dev.Process.Signal(os.Interrupt))
	dev.ends(0)
	require.Contains(t, p.exec(1, "respond", r.ID, "review", "--action", "approved").stderr.String(), "--actor")
	p.exec(1, "respond", r.ID, "review", "--action", "approved", "--actor", "owner@example.com")
	p.run(0, "respond", r.ID, "review", "--action", "approved", "--actor", "lead@example.com").completedWith(t, `"lead@example.com"`)
	require.Regexp(t, `lead@example.com via \S+ +wait.answered`, p.piped("", "audit-log", "--action", "wait", "--since", "1h", "--limit", "1"))

	p.exec(0, "members", "set", "lead@example.com", "--groups", "")
	require.NotContains(t, p.piped("", "members", "list"), "finance")
	var made struct{ ID string }
	p.exec(0, "keys", "create", "ci", "--expires", "90d", "--json").json(&made)
	p.exec(0, "keys", "revoke", made.ID)
	require.Regexp(t, made.ID+` +ci +runner +revoked`, p.piped("", "keys", "list"))
	require.Contains(t, p.exec(2, "keys", "create", "ci", "--role", "boss").stderr.String(), "a role is owner, admin")
	again := p.dev()
	require.Equal(t, again.url+"/sign-in", again.signIn)
}

func TestAnotherWorkspaceHasNothingOfTheMachine(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = append(p.env, "HOST_TOKEN=host-token-4f9a1c")
	dev := p.dev()
	var made struct{ Key, URL string }
	p.exec(0, "workspaces", "create", "staging", "--json").json(&made)
	require.Contains(t, p.exec(1, "workspaces", "create", "staging").stderr.String(), "already")
	require.Contains(t, p.exec(1, "workspaces", "create", "A#b").stderr.String(), "lower-case letters")
	require.Regexp(t, `(?s)default +allowed.*staging`, p.piped("", "workspaces", "list"))
	newTab(t).open(made.URL).submit("email", "owner@example.com", "password", goodPassword).signedIn("workspace staging")

	s := &stack{t: t, url: dev.url, key: made.Key}
	s.signIn("default", "owner@example.com", goodPassword).problem(t, 401, "invalid_credentials")
	s.post("/validate", named(echo), "Agentforge-Config", filepath.Join(p.dir, "agentforge.yaml")).problem(t, 403, "forbidden")
	s.run(oneTool("tool: shop.look"), object{}).failedWith(t, "call", "unknown_server", "")
	s.run(oneAgent(""), object{}).failedWith(t, "ask", "model_unauthorized", "")
	s.configure(fmt.Sprintf(`http_apis: {erp: {base_url: %q, headers: {X-Token: "{{secret.HOST_TOKEN}}"}, tools: {get: {method: GET, path: /}}}}`, p.models.url))
	s.run(oneTool("tool: erp.get"), object{}).failedWith(t, "call", "secret_missing", "HOST_TOKEN")

	const program = "mcp_servers: {local: {command: some-server}}"
	require.Contains(t, s.send(http.MethodPut, "/workspace", program).problem(t, 403, "forbidden"), "workspaces set staging --allow-programs")
	p.exec(0, "workspaces", "set", "staging", "--allow-programs")
	s.configure(program)
	require.Contains(t, p.exec(1, "workspaces", "set", "staging", "--allow-programs=false").stderr.String(), "mcp_servers.local")
	require.Equal(t, "workspace:default", s.auditLog("action=workspace.created")[0].Via)
}
