package wire

import (
	"time"

	"agentforge/shared/auth"
	"agentforge/shared/auth/members"
)

// CSRFHeader carries the CSRF token of a session that is held in a cookie.
const CSRFHeader = "Agentforge-CSRF"

// Delivery says how a client wants its session.
type Delivery struct {
	Cookie bool `json:"cookie,omitempty" doc:"Put the session into an HttpOnly cookie, rather than return its token."`
}

// SignIn asks for a session.
type SignIn struct {
	Workspace string `json:"workspace,omitempty" maxLength:"200" doc:"default if left out."`
	Email     string `json:"email" maxLength:"300"`
	Password  string `json:"password" maxLength:"2000"`
	Delivery
}

// Accept uses an invitation.
type Accept struct {
	Token    string `json:"token" maxLength:"200" doc:"The last segment of the link."`
	Email    string `json:"email,omitempty" maxLength:"300" doc:"Only the first owner gives one."`
	Password string `json:"password" maxLength:"2000"`
	Delivery
}

// NewPassword changes the caller's password.
type NewPassword struct {
	Current string `json:"current_password" maxLength:"2000"`
	New     string `json:"new_password" maxLength:"2000"`
}

// Me is the caller.
type Me struct {
	auth.Principal
	CSRFToken string `json:"csrf_token,omitempty" doc:"With a cookie: send it as Agentforge-CSRF with every request but GET."`
}

// Session is a member who has just signed in.
type Session struct {
	Me
	Token     string    `json:"token,omitempty" doc:"Send it as a bearer token. It is shown once."`
	ExpiresAt time.Time `json:"expires_at"`
}

// MemberChange changes what it names.
type MemberChange struct {
	Role   auth.Role `json:"role,omitempty" enum:"owner,admin,editor,runner,approver,viewer"`
	Groups []string  `json:"groups,omitzero" required:"false" maxItems:"100" doc:"Replaces them all."`
}

// NewInvitation invites someone.
type NewInvitation struct {
	Email  string    `json:"email,omitempty" maxLength:"300" doc:"May be left out for the first owner."`
	Role   auth.Role `json:"role" enum:"owner,admin,editor,runner,approver,viewer"`
	Groups []string  `json:"groups,omitempty" maxItems:"100"`
}

// IssuedInvitation is a new invitation, with its link, which is shown once.
type IssuedInvitation struct {
	members.Invitation
	URL string `json:"url"`
}

// NewKey asks for an API key.
type NewKey struct {
	Name      string    `json:"name" minLength:"1" maxLength:"200" doc:"Who acts with this key."`
	Role      auth.Role `json:"role,omitempty" enum:"owner,admin,editor,runner,approver,viewer" doc:"runner if left out."`
	ExpiresAt time.Time `json:"expires_at,omitzero" required:"false" doc:"Never, if left out."`
}

// IssuedKey is a new API key. It is shown once.
type IssuedKey struct {
	auth.Key
	Secret    string `json:"key"`
	Workspace string `json:"workspace"`
}

// WorkspaceSettings is what the server's owner decides about a workspace.
type WorkspaceSettings struct {
	Programs bool `json:"allow_programs" doc:"It may register stdio servers, commands and Lambdas, which can reach beyond it."`
}

// NewWorkspace asks for a workspace.
type NewWorkspace struct {
	Name     string `json:"name" maxLength:"200"`
	Programs bool   `json:"allow_programs,omitempty" doc:"It may register stdio servers, commands and Lambdas, which can reach beyond it."`
}

// CreatedWorkspace is a new workspace, with the two ways into it. Both are shown once.
type CreatedWorkspace struct {
	auth.Workspace
	Key string `json:"key" doc:"An owner's key."`
	URL string `json:"url" doc:"The link that makes the first owner's account."`
}
