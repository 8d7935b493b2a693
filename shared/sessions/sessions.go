// Package sessions keeps the turns that agents remember from run to run. Those of sign-in are in package members.
//
// A session has a head, which every change rewrites, and a life: the partition that holds its turns. Expiry and
// deletion end the life in one write, and what it held is removed afterwards. Nothing of it is a blob.
package sessions

import (
	"context"
	"strings"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
)

// Subject is what a session is about.
type Subject struct {
	// Name is the workflow's, or one that several share.
	Name, Key string
	// Scripted keeps made-up replies apart from real ones.
	Scripted bool
}

// separator is in no name, and needs no escaping in a URL.
const separator = "~"

// ID names the session. A key may be long, odd or personal, so only its hash is in ids, events and logs.
func (s Subject) ID() string {
	return s.Name + separator + jsonvalue.Hash([]any{s.Name, s.Key, s.Scripted})[:32]
}

// Ref names a session.
type Ref struct{ Workspace, ID string }

// No workflow's name starts with _, so a role that may touch *#_agent-session* may touch nothing else.
func partition(workspace string, parts ...string) string {
	return store.Partition(workspace, "_agent-session"+strings.Join(parts, "#"))
}

func (r Ref) headKey() store.Key {
	return store.Key{Partition: partition(r.Workspace, "", r.ID), Sort: "head"}
}

func (r Ref) listKey() store.Key {
	return store.Key{Partition: partition(r.Workspace, "s"), Sort: r.ID}
}

func (r Ref) lifeKey(life, sort string) store.Key {
	return store.Key{Partition: partition(r.Workspace, "", r.ID, life), Sort: sort}
}

// AgentSession is a session as lists show it.
type AgentSession struct {
	ID        string    `json:"id"`
	Name      string    `json:"name" doc:"The workflow's, or the one that the session was given."`
	Key       string    `json:"key" doc:"Its first 200 characters."`
	Scripted  bool      `json:"scripted,omitempty" doc:"It is the one of scripted runs."`
	Turns     int       `json:"turns"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func (s AgentSession) hasExpired(now time.Time) bool {
	return !s.ExpiresAt.IsZero() && !now.Before(s.ExpiresAt)
}

type head struct {
	Session AgentSession `json:"session,omitzero"`
	Life    string       `json:"life,omitempty"`
	// DeletedAt outlasts every life, to keep out the runs that had begun by then.
	DeletedAt time.Time `json:"deleted_at,omitzero"`
}

func (h head) isAlive(now time.Time) bool { return h.Life != "" && !h.Session.hasExpired(now) }

func (r Ref) head(ctx context.Context, view *store.Session) (head, error) {
	found, err := store.Read[head](ctx, view, r.headKey())
	if found == nil {
		return head{}, err
	}
	return *found, nil
}

// Store reads and changes sessions.
type Store struct {
	Table store.Table
	Now   func() time.Time
}

func (s Store) living(ctx context.Context, view *store.Session, ref Ref) (head, error) {
	h, err := ref.head(ctx, view)
	if err == nil && !h.isAlive(s.Now()) {
		err = fault.New(fault.Validation, "not_found", "there is no session %q; it may have expired", ref.ID)
	}
	return h, err
}

// Get returns a session, or the fault not_found.
func (s Store) Get(ctx context.Context, ref Ref) (AgentSession, error) {
	h, err := s.living(ctx, store.NewSession(s.Table), ref)
	return h.Session, err
}

// Find returns the sessions with a name and a key: the real one, and that of scripted runs.
func (s Store) Find(ctx context.Context, workspace, name, key string) (found []AgentSession, _ error) {
	for _, scripted := range []bool{false, true} {
		session, err := s.Get(ctx, Ref{workspace, Subject{name, key, scripted}.ID()})
		if err == nil {
			found = append(found, session)
		} else if !fault.Is(err, "not_found") {
			return nil, err
		}
	}
	return found, nil
}

// List returns a page of sessions by id: those with a name, or with "" all.
func (s Store) List(ctx context.Context, workspace, name, after string, limit int) (page []AgentSession, next string, _ error) {
	query := store.Query{Partition: Ref{Workspace: workspace}.listKey().Partition, After: after, Limit: limit + 1}
	if name != "" {
		query.Prefix = name + separator
	}
	for item, err := range store.Items(ctx, s.Table, query) {
		var session *AgentSession
		if err == nil {
			session, err = store.Decode[AgentSession](item)
		}
		switch {
		case err != nil:
			return nil, "", err
		case session.hasExpired(s.Now()):
		case len(page) == limit:
			return page, page[limit-1].ID, nil
		default:
			page = append(page, *session)
		}
	}
	return page, "", nil
}

// Turns returns a page of a session's turns: thread by thread, the oldest first.
func (s Store) Turns(ctx context.Context, ref Ref, after string, limit int) ([]*SessionTurn, string, error) {
	h, err := s.living(ctx, store.NewSession(s.Table), ref)
	if err != nil {
		return nil, "", err
	}
	// One query's page, since turns may be large.
	page, err := s.Table.Query(ctx, store.Query{Partition: ref.lifeKey(h.Life, "").Partition, Prefix: turnPrefix, After: after, Limit: limit})
	turns := make([]*SessionTurn, len(page.Items))
	for i := 0; i < len(turns) && err == nil; i++ {
		turns[i], err = store.Decode[SessionTurn](page.Items[i])
	}
	return turns, page.Next, err
}

// Delete ends a session at once. Turns that there is no time to remove are left to Purge.
func (s Store) Delete(ctx context.Context, ref Ref, by auditlog.Author) (AgentSession, error) {
	var gone head
	view, due := store.NewSession(s.Table), dueEntry{ID: ref.ID}
	err := view.Update(ctx, func(tx *store.Tx) (err error) {
		if gone, err = s.living(ctx, view, ref); err != nil {
			return err
		}
		due.Life, due.At = gone.Life, s.Now()
		tx.Put(ref.headKey(), head{DeletedAt: due.At})
		tx.Delete(ref.listKey())
		tx.Overwrite(due.key(ref.Workspace), due)
		auditlog.Append(tx, ref.Workspace, by.Did(due.At, "agent_session.deleted", ref.ID, auditlog.Details{"turns": gone.Session.Turns}))
		return nil
	})
	if err != nil {
		return AgentSession{}, err
	}
	return gone.Session, briefly(ctx, func(ctx context.Context) error { return s.attend(ctx, ref.Workspace, due) })
}
