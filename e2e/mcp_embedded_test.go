//go:build !localstack

package e2e

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func (p *project) overMCP(args ...string) toolUser {
	return connectMCP(p.t, transport.NewStdioWithOptions("agentforge", nil, nil, transport.WithCommandFunc(
		func(context.Context, string, []string, []string) (*exec.Cmd, error) {
			return p.command(append(args, "mcp")...), nil
		})))
}

func (p *project) offer(name, body string) {
	p.write(name+".yaml", "name: "+name+"\ndefaults: {timeout_seconds: 60, on_fail: fail}\n"+body)
	p.exec(0, "push", name+".yaml")
	p.exec(0, "activate", name)
}

func TestTheCommandServesMCPByItselfOrForAServer(t *testing.T) {
	t.Parallel()
	p, s := newProject(t), newStack(t)
	p.offer("ask", reviewedEcho)
	local := p.overMCP()
	require.Equal(t, []string{"run_ask", "get_run"}, local.tools())
	started := local.call("run_ask", object{"input": "this"})
	p.exec(0, "respond", started.ID, "review", "--action", "approved")
	require.Equal(t, `"this"`, string(local.call("get_run", object{"run_id": started.ID}).Output))

	s.offer("order", echoing(anOrder))
	p.env = append(p.env, "AGENTFORGE_API_KEY="+s.key)
	require.Equal(t, `{"id":1}`, string(p.overMCP("--server", s.url).call("run_order", object{"id": 1}).Output))
}

func TestTheCommandAnswersEachLineAndWritesNothingElse(t *testing.T) {
	t.Parallel()
	p, s := newProject(t), newStack(t)
	answers := func(input string, args ...string) []string {
		command := p.command(append(args, "mcp", "--json")...)
		command.Stdin = strings.NewReader(input)
		output, err := command.Output()
		require.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(output)), "\n")
	}
	const ping = `{"jsonrpc":"2.0","id":"a","method":"ping"}`
	lines := answers("{\n\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\r\n" + ping)
	require.Len(t, lines, 2)
	require.Contains(t, lines, `{"jsonrpc":"2.0","id":"a","result":{}}`)
	require.Contains(t, lines[0]+lines[1], "-32700")

	// A call that is cancelled gets no answer, and holds up no other.
	held := newGate(t)
	s.models.on("ask", func(int, chat) turn { held.hold(); return turn{} })
	s.offer("slow", oneAgent(""))
	p.env = append(p.env, "AGENTFORGE_API_KEY="+s.key)
	require.Len(t, answers(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"run_slow"}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}
`+ping, "--server", s.url), 1)

	p.env = append(p.env, "AGENTFORGE_API_KEY=wrong")
	require.Regexp(t, `^{"error":{"code":-32603,"message":".*key.*"id":"a"`, answers(ping, "--server", s.url)[0])
}

func TestManyWorkflowsAreListedInPages(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	// Side by side, so that they share the syncs to disk.
	var saving errgroup.Group
	saving.SetLimit(32)
	for i := range 502 {
		saving.Go(func() error { s.offer(fmt.Sprintf("w%03d", i), echoing(anOrder)); return nil })
	}
	require.NoError(t, saving.Wait())
	s.post("/workflows/w100/deactivate", nil).succeeds(t)
	s.restart()
	user, began := s.overMCP(t), time.Now()
	names := user.tools()
	cold := time.Since(began)
	require.Equal(t, names, user.tools())
	t.Logf("listed in %s after a restart, and then in %s", cold, time.Since(began)-cold)
	require.Equal(t, []any{502, "run_w101", "get_run", "run_w501"}, []any{len(names), names[100], names[500], names[501]})
}
