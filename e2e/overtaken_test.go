//go:build !localstack

package e2e

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/shared/store"
)

// meddledTable lets a test come between a request's reads and its writes.
type meddledTable struct {
	store.Table
	beforeWrite  atomic.Pointer[func()]
	refusesLists atomic.Bool
}

func newMeddledStack(t *testing.T) (*stack, *meddledTable) {
	table := &meddledTable{}
	return newEmbedded(t, func(o *embedded.Options) {
		o.WrapTable = func(inner store.Table) store.Table { table.Table = inner; return table }
	}), table
}

func (m *meddledTable) Transact(ctx context.Context, writes []store.Write) error {
	if meddle := m.beforeWrite.Swap(nil); meddle != nil {
		(*meddle)()
	}
	return m.Table.Transact(ctx, writes)
}

func (m *meddledTable) Query(ctx context.Context, query store.Query) (store.Page, error) {
	if m.refusesLists.Load() {
		return store.Page{}, errors.New("the table is busy")
	}
	return m.Table.Query(ctx, query)
}

// overtake holds the slow request just before its first write, until the fast one is done.
func (m *meddledTable) overtake(t *testing.T, slow func() response, fast func()) response {
	held, answer := newGate(t), make(chan response, 1)
	m.beforeWrite.Store(new(held.hold))
	go func() { answer <- slow() }()
	<-held.reached
	fast()
	held.open()
	return <-answer
}

func TestAnInvitationIsEitherEndedOrAccepted(t *testing.T) {
	t.Parallel()
	s, table := newMeddledStack(t)
	var link string
	accept := func() response { return s.accept(link, goodPassword) }
	revoke := func() response { return s.remove("/invitations/" + strings.Split(path.Base(link), "_")[2]) }
	for _, end := range []func(){
		func() { revoke().succeeds(t) },
		func() { s.invite("a@example.com", "viewer") },
		func() { revoke().succeeds(t); s.invite("a@example.com", "viewer") },
	} {
		link = s.invite("a@example.com", "admin")
		table.overtake(t, accept, end).problem(t, http.StatusGone, "invalid_link")
	}
	link = s.invite("a@example.com", "admin")
	table.overtake(t, revoke, func() { s.sessionOf(accept()) }).problem(t, http.StatusNotFound, "not_found")
	require.Len(t, s.auditLog("action=invitation.revoked"), 2)

	link = linkIn(t, s.post("/members/a@example.com/reset", nil))
	table.overtake(t, accept, func() { revoke().succeeds(t) }).problem(t, http.StatusGone, "invalid_link")
}

func TestNoProgramIsRegisteredWhileProgramsAreForbidden(t *testing.T) {
	t.Parallel()
	s, table := newMeddledStack(t)
	var made struct{ Key string }
	s.post("/workspaces", object{"name": "team", "allow_programs": true}).into(t, http.StatusCreated, &made)
	team := s.as(made.Key)
	register := func() response {
		return team.send(http.MethodPut, "/workspace", "mcp_servers: {local: {command: some-server}}")
	}
	forbid := func() response { return s.send(http.MethodPatch, "/workspaces/team", object{"allow_programs": false}) }

	require.Contains(t, table.overtake(t, forbid, func() { register().succeeds(t) }).problem(t, 422, "invalid_request"), "mcp_servers.local")
	team.configure("policy: {}")
	table.overtake(t, register, func() { forbid().succeeds(t) }).problem(t, 403, "forbidden")
}

func TestAnApplyThatIsStoredSucceedsThoughTheActiveVersionsCannotBeRead(t *testing.T) {
	t.Parallel()
	s, table := newMeddledStack(t)
	p := newProject(t)
	p.env = []string{"AGENTFORGE_URL=" + s.url, "AGENTFORGE_API_KEY=" + s.key}
	table.refusesLists.Store(true)
	applied := p.exec(0, "apply")
	require.Equal(t, "added   mcp_servers.shop\nApplied.\n", applied.stdout.String())
	require.Contains(t, applied.stderr.String(), "the active versions could not be audited")
	table.refusesLists.Store(false)
	require.Equal(t, "No changes.\nApplied.\n", p.exec(0, "apply").stdout.String())
}
