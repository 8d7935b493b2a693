package members

import (
	"cmp"
	"context"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/store"
)

func deadLink() error {
	return fault.New(fault.Permission, "invalid_link", "this link has been used, has expired or was withdrawn; ask an admin for a new one")
}

// offer is an invitation that can be accepted, with what accepting it rewrites.
type offer struct {
	Invitation
	owners []string
	// member is nil unless it is a reset.
	member *account
}

// offer reads the invitation last. Accepting it rewrites what is read before, so of two who use one link at once, one conflicts.
func (b book) offer(ctx context.Context, token string) (o offer, err error) {
	_, id, ok := parseToken(invitationPrefix, token)
	if !ok {
		return o, deadLink()
	}
	if o.owners, err = b.owners(ctx); err != nil {
		return o, err
	}
	if o.member, err = store.Read[account](ctx, b.Session, b.key(accounts, id)); err != nil {
		return o, err
	}
	found, err := b.invitation(ctx, id)
	if found == nil || !auth.Same(found.Hash, auth.Hash(token)) || !b.now.Before(found.ExpiresAt) ||
		found.Reset != (o.member != nil) || (found.Email == "" && len(o.owners) > 0) {
		return o, cmp.Or(err, deadLink())
	}
	if o.Invitation = found.Invitation; o.Reset {
		o.Role = o.member.Role // it may have been raised since
	}
	if stands, err := b.mayStillGive(ctx, found.Inviter, o.Role); !stands {
		return o, cmp.Or(err, deadLink())
	}
	return o, nil
}

// mayStillGive keeps an admin who is about to be removed, or a key that has leaked, from leaving a way back in.
func (b book) mayStillGive(ctx context.Context, inviter auth.Principal, role auth.Role) (bool, error) {
	if inviter.KeyID != "" {
		if revoked, err := auth.IsRevoked(ctx, b.Session, b.workspace, inviter.KeyID); revoked || err != nil {
			return false, err
		}
	}
	if inviter.Person {
		current, err := b.account(ctx, inviter.Name)
		if current == nil {
			return false, err
		}
		inviter.Role = current.Role
	}
	return inviter.May(auth.Administer) && !role.IsAbove(inviter.Role), nil
}

// Offer returns the invitation behind a token, if it can be accepted. It changes nothing.
func (s *Service) Offer(ctx context.Context, token string) (Invitation, error) {
	workspace, _, _ := parseToken(invitationPrefix, token)
	o, err := s.open(workspace).offer(ctx, token)
	return o.Invitation, err
}

// Accept uses up an invitation: it sets the password of the attempt, and begins a session. Only the first owner gives an address.
func (s *Service) Accept(ctx context.Context, token string, attempt Attempt) (begun Session, _ error) {
	invited, err := s.Offer(ctx, token)
	if err != nil {
		return begun, err
	}
	email := cmp.Or(invited.Email, Normal(attempt.Email))
	hash, err := hashPassword(email, attempt.Password)
	if err = cmp.Or(checkEmail(email), err); err != nil {
		return begun, err
	}
	b, by := s.open(invited.Workspace), auditlog.Author{Actor: email}
	err = b.Update(ctx, func(tx *store.Tx) error {
		o, err := b.offer(ctx, token)
		if err != nil {
			return err
		}
		if o.Reset {
			b.log(tx, by, "password.changed", email, auditlog.Details{"reset_by": o.CreatedBy})
		} else {
			if taken, err := b.account(ctx, email); taken != nil || err != nil {
				return cmp.Or(err, alreadyMember(email))
			}
			o.member = &account{Member: Member{Email: email, Role: o.Role, Groups: o.Groups, SignsInBy: ByPassword, JoinedAt: b.now}}
			b.log(tx, by, "member.joined", email, auditlog.Details{"role": o.Role, "groups": o.Groups, "invited_by": o.CreatedBy})
		}
		if first := b.key(invitations, idOf("")); o.Role == auth.Owner && o.Email != "" {
			tx.Delete(first)
		}
		tx.Delete(b.key(invitations, o.ID))
		tx.Delete(b.emailTally(email))
		tx.Overwrite(b.key(passwords, idOf(email)), hash)
		begun = b.begin(tx, o.member, attempt.Source)
		return b.recordRole(tx, o.owners, email, o.Role)
	})
	return begun, err
}
