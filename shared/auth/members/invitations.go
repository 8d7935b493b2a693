package members

import (
	"cmp"
	"context"
	"slices"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/store"
)

// How long a link lasts: one that makes an account, and one that sets the password of an account.
const (
	invitationLifetime = 7 * 24 * time.Hour
	resetLifetime      = 24 * time.Hour
)

// Invitation lets one person choose a password, once. An address has one at most, so a new one ends the last.
type Invitation struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Email     string    `json:"email,omitempty" doc:"Left out for the first owner, who gives it."`
	Role      auth.Role `json:"role" enum:"owner,admin,editor,runner,approver,viewer"`
	Groups    []string  `json:"groups"`
	Reset     bool      `json:"reset,omitempty" doc:"It sets the password of an account that exists."`
	CreatedBy string    `json:"created_by"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (i Invitation) subject() string { return cmp.Or(i.Email, "(the first owner)") }

type invitationRecord struct {
	Invitation
	Hash    string         `json:"hash"`
	Inviter auth.Principal `json:"inviter"`
}

func (b book) invitation(ctx context.Context, id string) (*invitationRecord, error) {
	return store.Read[invitationRecord](ctx, b.Session, b.key(invitations, id))
}

// issue returns the token of an invitation, which it completes.
func (b book) issue(ctx context.Context, tx *store.Tx, by auth.Principal, i *Invitation, lifetime time.Duration) (string, error) {
	i.ID, i.Workspace, i.Groups, i.CreatedBy, i.ExpiresAt = idOf(i.Email), b.workspace, tidyGroups(i.Groups), by.Name, b.now.Add(lifetime)
	earlier, err := b.invitation(ctx, i.ID)
	if earlier != nil && !earlier.Reset && b.now.Before(earlier.ExpiresAt) {
		err = by.RequireRank(earlier.Role, "replacing an invitation with the role "+string(earlier.Role))
	}
	token := newToken(invitationPrefix, b.workspace, i.ID)
	tx.Put(b.key(invitations, i.ID), invitationRecord{*i, auth.Hash(token), by})
	return token, err
}

// Invite makes an invitation with the address, role and groups of wanted. Only the first owner's needs no address.
func (s *Service) Invite(ctx context.Context, by auth.Principal, wanted Invitation) (_ Invitation, token string, err error) {
	wanted.Email = Normal(wanted.Email)
	first := wanted.Email == "" && wanted.Role == auth.Owner
	if !first {
		err = checkEmail(wanted.Email)
	}
	if err = cmp.Or(by.RequireVoucher("inviting"), by.RequireRank(wanted.Role, "giving the role "+string(wanted.Role)), err, checkGroups(wanted.Groups)); err != nil {
		return wanted, "", err
	}
	b := s.open(by.Workspace)
	err = b.Update(ctx, func(tx *store.Tx) error {
		owners, ownersErr := b.owners(ctx)
		member, err := b.account(ctx, wanted.Email)
		switch err = cmp.Or(ownersErr, err); {
		case err != nil:
			return err
		case first && len(owners) > 0:
			return fault.New(fault.Validation, "already_exists", "the workspace has its first owner; give the address of whom you invite")
		case member != nil:
			return alreadyMember(member.Email)
		}
		b.holdOwners(tx, owners)
		token, err = b.issue(ctx, tx, by, &wanted, invitationLifetime)
		b.log(tx, by.Author(), "invitation.created", wanted.subject(), auditlog.Details{"role": wanted.Role, "groups": wanted.Groups})
		return err
	})
	return wanted, token, err
}

func alreadyMember(email string) error {
	return fault.New(fault.Validation, "already_exists", "%s is a member already; an admin can change their role, or reset their password", email)
}

// Reset ends a member's password and sessions, so that it cannot go unnoticed, and returns the invitation to choose another.
func (s *Service) Reset(ctx context.Context, by auth.Principal, email string) (reset Invitation, token string, err error) {
	b := s.open(by.Workspace)
	err = b.Update(ctx, func(tx *store.Tx) error {
		member, err := b.managed(ctx, by, email)
		if err = cmp.Or(by.RequireVoucher("resetting a password"), err); err != nil {
			return err
		}
		if member.SignsInBy == ByOIDC {
			return fault.New(fault.Validation, "invalid_request", "%s signs in through OIDC, and has no password here", member.Email)
		}
		member.Sessions, reset = nil, Invitation{Email: member.Email, Role: member.Role, Groups: member.Groups, Reset: true}
		b.save(tx, member)
		tx.Delete(b.key(passwords, idOf(member.Email)))
		b.log(tx, by.Author(), "password.reset", member.Email, nil)
		token, err = b.issue(ctx, tx, by, &reset, resetLifetime)
		return err
	})
	return reset, token, err
}

// Invitations returns those that are neither used nor expired.
func (s *Service) Invitations(ctx context.Context, workspace string) ([]*Invitation, error) {
	all, _, err := store.List[Invitation](ctx, s.Table, store.Query{Partition: store.Partition(workspace, invitations)})
	return slices.DeleteFunc(all, func(i *Invitation) bool { return !s.Now().Before(i.ExpiresAt) }), err
}

// Revoke ends an invitation.
func (s *Service) Revoke(ctx context.Context, by auth.Principal, id string) (revoked Invitation, err error) {
	b := s.open(by.Workspace)
	err = b.Update(ctx, func(tx *store.Tx) error {
		owners, err := b.owners(ctx)
		if err != nil {
			return err
		}
		found, err := b.invitation(ctx, id)
		if found == nil {
			return cmp.Or[error](err, fault.New(fault.Validation, "not_found", "there is no invitation with that id; agentforge invitations list has the ids"))
		}
		revoked = found.Invitation
		b.holdOwners(tx, owners)
		tx.Delete(b.key(invitations, id))
		b.log(tx, by.Author(), "invitation.revoked", found.subject(), nil)
		return by.RequireRank(found.Role, "revoking an invitation with the role "+string(found.Role))
	})
	return revoked, err
}
