// Package members keeps the people of a workspace: their accounts, invitations, passwords and sessions.
package members

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

// The ways of signing in.
const (
	ByPassword = "password"
	ByOIDC     = "oidc"
)

// Member is a person with an account in a workspace.
type Member struct {
	Email      string    `json:"email"`
	Role       auth.Role `json:"role" enum:"owner,admin,editor,runner,approver,viewer"`
	Groups     []string  `json:"groups"`
	SignsInBy  string    `json:"signs_in_by" enum:"password,oidc"`
	JoinedAt   time.Time `json:"joined_at"`
	SignedInAt time.Time `json:"signed_in_at"`
}

// account is a member's record. The sessions are in it, so one read gives the role as it is now, and one write ends them all.
type account struct {
	Member
	// Issuer and Subject say who an OIDC provider holds the member to be.
	Issuer   string        `json:"issuer,omitempty"`
	Subject  string        `json:"subject,omitempty"`
	Sessions []sessionHash `json:"sessions,omitempty"`
}

func (m Member) principal(workspace string) auth.Principal {
	return auth.Principal{Workspace: workspace, Name: m.Email, Role: m.Role, Person: true, Groups: m.Groups}
}

// Service is the members of all workspaces.
type Service struct {
	Table store.Table
	Now   func() time.Time
}

// Normal is an address as it is stored and compared.
func Normal(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func checkEmail(email string) error {
	if !workspace.ValidAddress(email) {
		return fault.New(fault.Validation, "invalid_request", "that is not an email address; give one such as lead@example.com")
	}
	return nil
}

// idOf names a person's records, in keys and in tokens.
func idOf(email string) string { return auth.Hash(email)[:32] }

// book is one workspace's people, as one request sees them.
type book struct {
	*store.Session
	workspace string
	now       time.Time
}

func (s *Service) open(workspace string) book {
	return book{store.NewSession(s.Table), workspace, s.Now()}
}

// Each kind of record has a partition, so a function that checks sessions needs no right to read passwords.
const (
	accounts    = "_members"
	passwords   = "_passwords"
	invitations = "_invitations"
	attempts    = "_attempts"
)

func (b book) key(kind, id string) store.Key {
	return store.Key{Partition: store.Partition(b.workspace, kind), Sort: id}
}

func (b book) log(tx *store.Tx, by auditlog.Author, action, subject string, details auditlog.Details) {
	auditlog.Append(tx, b.workspace, by.Did(b.now, action, subject, details))
}

// account returns nil for someone who has none.
func (b book) account(ctx context.Context, email string) (*account, error) {
	return store.Read[account](ctx, b.Session, b.key(accounts, idOf(email)))
}

func (b book) save(tx *store.Tx, a *account) { tx.Put(b.key(accounts, idOf(a.Email)), a) }

// managed returns the account of a member whom the principal may change.
func (b book) managed(ctx context.Context, by auth.Principal, email string) (*account, error) {
	found, err := b.account(ctx, Normal(email))
	if found == nil {
		return nil, cmp.Or[error](err, fault.New(fault.Validation, "not_found", "%s is not a member; agentforge members list shows who is", email))
	}
	return found, by.RequireRank(found.Role, "changing a member with the role "+string(found.Role))
}

func (b book) ownersKey() store.Key { return b.key("_owners", "all") }

func (b book) owners(ctx context.Context) ([]string, error) {
	owners, err := store.Read[[]string](ctx, b.Session, b.ownersKey())
	return *cmp.Or(owners, new([]string)), err
}

// recordRole keeps the list of owners. Every change of a role rewrites it, so of two owners who remove each other at once, one stays.
// The list must be read before the member, or a change between the two reads would go unnoticed.
func (b book) recordRole(tx *store.Tx, owners []string, email string, role auth.Role) error {
	others := slices.DeleteFunc(slices.Clone(owners), func(owner string) bool { return owner == email })
	if role == auth.Owner {
		others = append(others, email)
	}
	if len(others) == 0 && len(owners) > 0 {
		return fault.New(fault.Validation, "last_owner", "%s is the last owner; make someone else an owner first", email)
	}
	tx.Put(b.ownersKey(), others)
	return nil
}

// holdOwners rewrites the list of owners as it is. Accepting an invitation rewrites it too, so whatever ends an invitation cannot
// succeed beside that. The invitation's own revision would not do: it starts again when the address is invited anew.
func (b book) holdOwners(tx *store.Tx, owners []string) { tx.Put(b.ownersKey(), owners) }

// Find returns a member, or nil.
func (s *Service) Find(ctx context.Context, workspace, email string) (*Member, error) {
	found, err := s.open(workspace).account(ctx, Normal(email))
	if found == nil {
		return nil, err
	}
	return &found.Member, nil
}

// List returns a workspace's members.
func (s *Service) List(ctx context.Context, workspace string) ([]*Member, error) {
	all, _, err := store.List[Member](ctx, s.Table, store.Query{Partition: store.Partition(workspace, accounts)})
	return all, err
}

func tidyGroups(groups []string) []string {
	return slices.Compact(append([]string{}, slices.Sorted(slices.Values(groups))...))
}

func checkGroups(groups []string) error {
	if slices.ContainsFunc(groups, func(group string) bool { return group == "" || group != strings.TrimSpace(group) || len(group) > 200 }) {
		return fault.New(fault.Validation, "invalid_request", "a group's name has 1 to 200 characters, and no space at either end")
	}
	return nil
}

// Change gives a member another role, unless that is "", and other groups, unless they are nil. It applies from their next request.
func (s *Service) Change(ctx context.Context, by auth.Principal, email string, role auth.Role, groups []string) (changed Member, err error) {
	b := s.open(by.Workspace)
	err = b.Update(ctx, func(tx *store.Tx) error {
		owners, ownersErr := b.owners(ctx)
		member, err := b.managed(ctx, by, email)
		if err = cmp.Or(by.RequireVoucher("changing a member"), ownersErr, err, checkGroups(groups)); err != nil {
			return err
		}
		if member.SignsInBy == ByOIDC {
			return fault.New(fault.Validation, "invalid_request", "the role and groups of %s come from the OIDC provider; change them there, or under oidc.roles", member.Email)
		}
		before := member.Member
		if member.Role = cmp.Or(role, member.Role); groups != nil {
			member.Groups = tidyGroups(groups)
		}
		if changed = member.Member; !b.logChange(tx, by.Author(), before, changed) {
			return nil
		}
		b.save(tx, member)
		return cmp.Or(by.RequireRank(member.Role, "giving the role "+string(member.Role)), b.recordRole(tx, owners, member.Email, member.Role))
	})
	return changed, err
}

// logChange reports whether the role or the groups differ.
func (b book) logChange(tx *store.Tx, by auditlog.Author, before, after Member) bool {
	details := auditlog.Details{}
	if before.Role != after.Role {
		details["role"], details["role_before"] = after.Role, before.Role
	}
	if !slices.Equal(before.Groups, after.Groups) {
		details["groups"], details["groups_before"] = after.Groups, before.Groups
	}
	if len(details) > 0 {
		b.log(tx, by, "member.changed", after.Email, details)
	}
	return len(details) > 0
}

// Remove ends a member's account, and with it their sessions.
func (s *Service) Remove(ctx context.Context, by auth.Principal, email string) (removed Member, err error) {
	b := s.open(by.Workspace)
	err = b.Update(ctx, func(tx *store.Tx) error {
		owners, ownersErr := b.owners(ctx)
		member, err := b.managed(ctx, by, email)
		if err = cmp.Or(ownersErr, err); err != nil {
			return err
		}
		removed = member.Member
		b.remove(tx, by.Author(), removed)
		return b.recordRole(tx, owners, member.Email, "")
	})
	return removed, err
}

func (b book) remove(tx *store.Tx, by auditlog.Author, member Member) {
	for _, kind := range []string{accounts, passwords, invitations} {
		tx.Delete(b.key(kind, idOf(member.Email)))
	}
	b.log(tx, by, "member.removed", member.Email, auditlog.Details{"role": member.Role})
}
