package auth

import (
	"slices"
	"strings"
)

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

// Roles lists the roles, the highest first.
var Roles = []Role{Owner, Admin, Editor, Runner, Approver, Viewer}

// IsAbove reports whether the role ranks higher than another.
func (r Role) IsAbove(other Role) bool { return slices.Index(Roles, r) < slices.Index(Roles, other) }

// Ability is a kind of thing that can be done. It is listed by the roles that have it.
type Ability []Role

// The abilities.
var (
	Own        = Ability{Owner}
	Administer = Ability{Owner, Admin}
	Edit       = Ability{Owner, Admin, Editor}
	Run        = Ability{Owner, Admin, Editor, Runner}
	Approve    = Ability{Owner, Admin, Approver}
	// Resolve is to say what becomes of a step that is in trouble.
	Resolve = Ability{Owner, Admin, Editor, Approver}
	// TakePart is to do anything but look.
	TakePart = Ability{Owner, Admin, Editor, Runner, Approver}
	View     = Ability{Owner, Admin, Editor, Runner, Approver, Viewer}
)

// String lists the roles, as in "owner, admin or editor".
func (a Ability) String() string {
	words := make([]string, len(a))
	for i, role := range a {
		words[i] = string(role)
	}
	last := len(words) - 1
	return strings.TrimPrefix(strings.Join(words[:last], ", ")+" or "+words[last], " or ")
}

// May reports whether the principal has the ability.
func (p Principal) May(ability Ability) bool { return slices.Contains(ability, p.Role) }

// Require returns a fault that names the roles with the ability, unless the principal has one. What is the thing that needs it.
func (p Principal) Require(ability Ability, what string) error {
	if p.May(ability) {
		return nil
	}
	return Forbidden("%s needs the role %s, and %s has the role %s", what, ability, p.Name, p.Role)
}

// RequireRank keeps anyone from giving a role above their own, and from changing whoever has one.
func (p Principal) RequireRank(role Role, what string) error {
	return p.Require(Roles[:max(slices.Index(Roles, role), 0)+1], what)
}

// RequireVoucher guards what decides who a member is. A key that could do that could make itself any named approver.
// An owner's key can, since it is how a workspace gets its people, and gets them back.
func (p Principal) RequireVoucher(what string) error {
	if p.Person || p.May(Own) {
		return nil
	}
	return Forbidden("%s needs an admin who has signed in (agentforge sign-in), or an owner's key; %s is a key with the role %s", what, p.Name, p.Role)
}
