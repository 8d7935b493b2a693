package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/cmd/agentforge/embedded"
	"agentforge/functions/api/wire"
	"agentforge/shared/auth/members"
)

func groupsText(groups []string) string { return oneLine(strings.Join(groups, ", ")) }

// noteIfUnserved goes with a link that leads nowhere yet.
func (a *app) noteIfUnserved() {
	if a.server == "" && embedded.FindDev(a.dataDir) == nil {
		a.note("The link works while agentforge dev serves this data folder.")
	}
}

func (a *app) wordLink(link *wire.IssuedInvitation) string {
	a.note("Pass this link to %s. It works once, until %s.", cmp.Or(link.Email, "the first owner"), localTime(link.ExpiresAt))
	a.noteIfUnserved()
	return link.URL
}

func (a *app) membersCommand() *cobra.Command {
	var wanted wire.NewInvitation
	invite := callCommand(a, "invite [EMAIL]", "Print a link with which one person makes an account. The first owner's needs no address",
		func(ctx context.Context, api *client.Client, args []string) (*wire.IssuedInvitation, error) {
			wanted.Email = strings.Join(args, "")
			return api.Invite(ctx, wanted)
		}, a.wordLink)
	roleFlag(invite, &wanted.Role, "")
	invite.Flags().StringSliceVar(&wanted.Groups, "groups", nil, "their `groups`, separated by commas")
	_ = invite.MarkFlagRequired("role") // fails only for a flag that does not exist

	var change wire.MemberChange
	set := callCommand(a, "set EMAIL", "Change a member's role or groups",
		func(ctx context.Context, api *client.Client, args []string) (*members.Member, error) {
			return api.ChangeMember(ctx, args[0], change)
		},
		func(m *members.Member) string {
			return fmt.Sprintf("%s has the role %s. Groups: %s", m.Email, m.Role, cmp.Or(groupsText(m.Groups), "none"))
		})
	roleFlag(set, &change.Role, "")
	set.Flags().StringSliceVar(&change.Groups, "groups", nil, `all of their `+"`groups`"+`, separated by commas; "" for none`)
	set.MarkFlagsOneRequired("role", "groups")

	list := tableCommand(a, "members", (*client.Client).Members, []string{"EMAIL", "ROLE", "SIGNS IN BY", "LAST", "GROUPS"}, func(m members.Member) []string {
		return []string{m.Email, string(m.Role), m.SignsInBy, localTime(m.SignedInAt), groupsText(m.Groups)}
	})
	remove := callCommand(a, "remove EMAIL", "Remove a member, and end their sessions",
		func(ctx context.Context, api *client.Client, args []string) (*members.Member, error) {
			return api.RemoveMember(ctx, args[0])
		},
		func(m *members.Member) string {
			return m.Email + " is removed." + wordIf(m.SignsInBy == members.ByOIDC, " They can sign in again until the provider takes them out of their groups.")
		})
	reset := callCommand(a, "reset EMAIL", "End a member's password and sessions, and print the link to choose another",
		func(ctx context.Context, api *client.Client, args []string) (*wire.IssuedInvitation, error) {
			return api.ResetPassword(ctx, args[0])
		}, a.wordLink)
	return group("members", "Manage the people of a workspace", invite, list, set, remove, reset)
}

func (a *app) invitationsCommand() *cobra.Command {
	list := tableCommand(a, "open invitations", (*client.Client).Invitations, []string{"ID", "EMAIL", "ROLE", "BY", "EXPIRES", ""}, func(i members.Invitation) []string {
		return []string{i.ID, cmp.Or(i.Email, "(the first owner)"), string(i.Role), i.CreatedBy, localTime(i.ExpiresAt), wordIf(i.Reset, "password reset")}
	})
	revoke := callCommand(a, "revoke ID", "End an invitation",
		func(ctx context.Context, api *client.Client, args []string) (*members.Invitation, error) {
			return api.RevokeInvitation(ctx, args[0])
		},
		func(i *members.Invitation) string {
			return "The link for " + cmp.Or(i.Email, "the first owner") + " is revoked."
		})
	return group("invitations", "Manage the links that members invite and members reset have printed", list, revoke)
}
