package auth

import "slices"

// Role is what a principal is to its workspace.
type Role string

// The roles.
const (
	Owner    Role = "owner"
	Admin    Role = "admin"
	Editor   Role = "editor"
	Runner   Role = "runner"
	Approver Role = "approver"
	Viewer   Role = "viewer"
)

// Ability is a kind of thing that can be done. It is listed by the roles that have it.
type Ability []Role

// The abilities.
var (
	Own        = Ability{Owner}
	Administer = Ability{Owner, Admin}
	Edit       = Ability{Owner, Admin, Editor}
	Run        = Ability{Owner, Admin, Editor, Runner}
	Approve    = Ability{Owner, Admin, Approver}
	View       = Ability{Owner, Admin, Editor, Runner, Approver, Viewer}
)

// May reports whether the principal has the ability.
func (p Principal) May(ability Ability) bool { return slices.Contains(ability, p.Role) }
