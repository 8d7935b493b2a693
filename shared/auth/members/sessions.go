package members

import (
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/store"
)

const (
	// SessionLifetime also bounds how long a change at an OIDC provider goes unnoticed.
	SessionLifetime = 12 * time.Hour
	// maxSessions is how many a member may have. One more ends the oldest.
	maxSessions = 20

	sessionPrefix    = "afs"
	invitationPrefix = "afi"
)

// A token names its workspace and its record, and ends in 128 random bits.
var tokenPattern = regexp.MustCompile(`^(af[si])_([a-z0-9-]{1,40})_([0-9a-f]{32})_[A-Z2-7]{26}$`)

func newToken(prefix, workspace, id string) string {
	return strings.Join([]string{prefix, workspace, id, rand.Text()}, "_")
}

func parseToken(prefix, token string) (workspace, id string, ok bool) {
	if match := tokenPattern.FindStringSubmatch(token); match != nil && match[1] == prefix {
		return match[2], match[3], true
	}
	return "", "", false
}

// IsSession tells the token of a session from an API key.
func IsSession(token string) bool { return strings.HasPrefix(token, sessionPrefix+"_") }

// Session is a member who has just signed in. Its token cannot be read again.
type Session struct {
	auth.Principal
	Token     string
	ExpiresAt time.Time
}

type sessionHash struct {
	Hash      string    `json:"hash"`
	ExpiresAt time.Time `json:"expires_at"`
}

// begin saves an account with one more session.
func (b book) begin(tx *store.Tx, a *account, source string) Session {
	begun := Session{a.principal(b.workspace), newToken(sessionPrefix, b.workspace, idOf(a.Email)), b.now.Add(SessionLifetime)}
	live := slices.DeleteFunc(a.Sessions, func(s sessionHash) bool { return !b.now.Before(s.ExpiresAt) })
	a.Sessions = append(live[max(len(live)+1-maxSessions, 0):], sessionHash{auth.Hash(begun.Token), begun.ExpiresAt})
	a.SignedInAt = b.now
	b.save(tx, a)
	b.log(tx, begun.Author(), "session.started", a.Email, auditlog.Details{"by": a.SignsInBy, "address": source})
	return begun
}

// holder returns the account behind a token, and the place of its session.
func (b book) holder(ctx context.Context, token string) (*account, int, error) {
	if _, id, ok := parseToken(sessionPrefix, token); ok {
		found, err := store.Read[account](ctx, b.Session, b.key(accounts, id))
		if err != nil {
			return nil, 0, err
		}
		isIt := func(s sessionHash) bool { return auth.Same(s.Hash, auth.Hash(token)) && b.now.Before(s.ExpiresAt) }
		if found != nil && slices.ContainsFunc(found.Sessions, isIt) {
			return found, slices.IndexFunc(found.Sessions, isIt), nil
		}
	}
	return nil, 0, auth.Unauthorized("the session has ended; sign in again")
}

// Authenticate returns the member behind the token of a session, with the role and groups that they have now.
func (s *Service) Authenticate(ctx context.Context, token string) (auth.Principal, error) {
	workspace, _, _ := parseToken(sessionPrefix, token)
	found, _, err := s.open(workspace).holder(ctx, token)
	if err != nil {
		return auth.Principal{}, err
	}
	return found.principal(workspace), nil
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, token string) error {
	workspace, _, _ := parseToken(sessionPrefix, token)
	b := s.open(workspace)
	return b.Update(ctx, func(tx *store.Tx) error {
		found, index, err := b.holder(ctx, token)
		if err == nil {
			found.Sessions = slices.Delete(found.Sessions, index, index+1)
			b.save(tx, found)
			b.log(tx, found.principal(workspace).Author(), "session.ended", found.Email, nil)
		}
		return err
	})
}
