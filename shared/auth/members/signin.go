package members

import (
	"cmp"
	"context"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/store"
)

// Attempt is someone's claim to be a member. Source is the network address that it came from.
type Attempt struct{ Workspace, Email, Password, Source string }

// anonymous is the actor of a sign-in that failed.
var anonymous = auditlog.Author{Actor: "agentforge:anonymous"}

func wrongPassword() error {
	return fault.New(fault.Permission, "invalid_credentials", "the email address, the password or the workspace is wrong")
}

// SignIn begins a session. Its answer, and the work for it, are the same whether or not the address has an account.
func (s *Service) SignIn(ctx context.Context, attempt Attempt) (Session, error) {
	switch known, err := auth.FindWorkspace(ctx, store.NewSession(s.Table), attempt.Workspace); {
	case err != nil:
		return Session{}, err
	case known == nil:
		return Session{}, s.refuseUnknownWorkspace(ctx, attempt)
	}
	return s.prove(ctx, attempt, func(book, *store.Tx, *account) {})
}

// refuseUnknownWorkspace throttles and hashes as for a wrong password. All such workspaces share
// one tally for a source, or each name that it made up would buy it more hashing, and more records.
func (s *Service) refuseUnknownWorkspace(ctx context.Context, attempt Attempt) error {
	if err := s.open(auth.NoWorkspace).charge(ctx, attempt.Workspace+" "+Normal(attempt.Email), attempt.Source); err != nil {
		return err
	}
	noPassword.derive(attempt.Password)
	return wrongPassword()
}

// ChangePassword ends all of a member's sessions, and begins a new one. The attempt has the old password.
func (s *Service) ChangePassword(ctx context.Context, attempt Attempt, password string) (Session, error) {
	hash, err := hashPassword(attempt.Email, password)
	if err != nil {
		return Session{}, err
	}
	begun, err := s.prove(ctx, attempt, func(b book, tx *store.Tx, member *account) {
		member.Sessions = nil
		tx.Put(b.key(passwords, idOf(member.Email)), hash)
		b.log(tx, member.principal(b.workspace).Author(), "password.changed", member.Email, nil)
	})
	if fault.Is(err, "invalid_credentials") {
		err = fault.New(fault.Validation, "wrong_password", "the current password is wrong, or the account has none because it signs in through OIDC")
	}
	return begun, err
}

// prove checks a password. If it is right, a session begins in one transaction with what then does.
func (s *Service) prove(ctx context.Context, attempt Attempt, then func(book, *store.Tx, *account)) (begun Session, _ error) {
	b, email := s.open(attempt.Workspace), Normal(attempt.Email)
	if err := b.charge(ctx, email, attempt.Source); err != nil {
		return begun, err
	}
	readHash := func() (*passwordHash, error) {
		hash, err := store.Read[passwordHash](ctx, b.Session, b.key(passwords, idOf(email)))
		return cmp.Or(hash, &noPassword), err
	}
	hash, err := readHash()
	if err != nil {
		return begun, err
	}
	if !hash.matches(attempt.Password) {
		return begun, cmp.Or(s.logRefusal(ctx, b.workspace, email, auditlog.Details{"by": ByPassword, "address": attempt.Source}), wrongPassword())
	}
	b.Forget()
	err = b.Update(ctx, func(tx *store.Tx) error {
		// The password may have changed while it was hashed. Whatever changes it also rewrites the account, which is read first.
		member, memberErr := b.account(ctx, email)
		current, err := readHash()
		if err = cmp.Or(memberErr, err); err != nil || member == nil || current.Salt != hash.Salt {
			return cmp.Or(err, wrongPassword())
		}
		then(b, tx, member)
		begun = b.begin(tx, member, attempt.Source)
		return b.refund(ctx, tx, email, attempt.Source)
	})
	return begun, err
}

func (s *Service) logRefusal(ctx context.Context, workspace, email string, details auditlog.Details) error {
	if checkEmail(email) != nil {
		email = "(not an address)" // it may be a password in the wrong field
	}
	return auth.Log(context.WithoutCancel(ctx), s.Table, workspace, anonymous.Did(s.Now(), "session.refused", email, details))
}

// Identity is someone for whom a workspace's OIDC provider vouches. Role is "" if none of their groups has one.
type Identity struct {
	Issuer, Subject, Email string
	Groups                 []string
	Role                   auth.Role
}

// Admit begins a session for an identity, whose account it makes or brings up to date. One that has no role loses its account.
func (s *Service) Admit(ctx context.Context, workspace string, who Identity, source string) (begun Session, _ error) {
	b, email, provider := s.open(workspace), Normal(who.Email), auditlog.Author{Actor: "agentforge:oidc"}
	if err := checkEmail(email); err != nil {
		return begun, auth.Forbidden("the provider gave no email address for you; an admin can add the scope email under oidc.scopes")
	}
	var refusal string
	err := b.Update(ctx, func(tx *store.Tx) error {
		member, err := b.account(ctx, email)
		switch refusal = ""; {
		case err != nil:
			return err
		// Else whoever may name the provider could become any member, an owner too.
		case member != nil && member.SignsInBy != ByOIDC:
			refusal = email + " has an account with a password; sign in with that, or have an admin remove the account first"
		case member != nil && member.Issuer == who.Issuer && member.Subject != who.Subject:
			refusal = email + " belongs to another user of the provider; an admin can remove that member"
		case who.Role == "":
			if refusal = email + " is in no group that has a role in this workspace; ask an admin"; member != nil {
				b.remove(tx, provider, member.Member)
			}
		}
		if refusal != "" {
			b.log(tx, anonymous, "session.refused", email, auditlog.Details{"by": ByOIDC, "address": source, "reason": refusal})
			return nil
		}
		now := Member{Email: email, Role: who.Role, Groups: tidyGroups(who.Groups), SignsInBy: ByOIDC, JoinedAt: b.now}
		if member == nil {
			member = &account{}
			tx.Delete(b.key(invitations, idOf(email)))
			b.log(tx, provider, "member.joined", email, auditlog.Details{"role": now.Role, "groups": now.Groups})
		} else {
			now.JoinedAt = member.JoinedAt
			b.logChange(tx, provider, member.Member, now)
		}
		member.Member, member.Issuer, member.Subject = now, who.Issuer, who.Subject
		begun = b.begin(tx, member, source)
		return nil
	})
	if err == nil && refusal != "" {
		err = auth.Forbidden("%s", refusal)
	}
	return begun, err
}
