package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/budget"
	"agentforge/shared/runs"
)

func (a *app) accessCommands() []*cobra.Command {
	return []*cobra.Command{
		a.membersCommand(), a.invitationsCommand(), a.workspacesCommand(), a.auditLogCommand(),
		a.signInCommand(), a.signOutCommand(), a.whoamiCommand(), a.passwordCommand(),
	}
}

// callCommand is a command that makes one call with its arguments, and words the result.
func callCommand[T any](
	a *app, use, short string, call func(context.Context, *client.Client, []string) (*T, error), word func(*T) string,
) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.RangeArgs(strings.Count(use, " ")-strings.Count(use, "["), strings.Count(use, " ")),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			result, err := call(ctx, api, args)
			if err != nil {
				return err
			}
			return a.result(result, "%s", word(result))
		}),
	}
}

// tableCommand is the command list, which prints a row for each item.
func tableCommand[T any](
	a *app, what string, list func(*client.Client, context.Context) (*wire.List[T], error), header []string, row func(T) []string,
) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the " + what, Args: cobra.NoArgs,
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
			all, err := list(api, ctx)
			if err != nil {
				return err
			}
			if a.json || len(all.Items) == 0 {
				return a.result(all, "No %s.", what)
			}
			rows := [][]string{header}
			for _, item := range all.Items {
				rows = append(rows, row(item))
			}
			a.printTable(rows)
			return nil
		}),
	}
}

func localTime(at time.Time) string { return wordIf(!at.IsZero(), at.Local().Format(time.DateTime)) }

func roleFlag(command *cobra.Command, role *auth.Role, further string) {
	command.Flags().Func("role", "the `role`: "+auth.View.String()+further, func(text string) error {
		if *role = auth.Role(text); !slices.Contains(auth.Roles, *role) {
			return fmt.Errorf("a role is %s", auth.View)
		}
		return nil
	})
}

// timeFlag takes a date, an instant, or a length of time that lies before now if direction is -1, or after it if 1.
func timeFlag(command *cobra.Command, at *time.Time, name, usage string, direction time.Duration) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
			if *at, err = time.ParseInLocation(layout, text, time.Local); err == nil {
				return nil
			}
		}
		// A bare number would count as seconds, which nobody means here.
		length, err := budget.ParseDuration(text)
		if *at = time.Now().Add(direction * length); err != nil || strings.Trim(text, "0123456789.") == "" {
			return fmt.Errorf("give a date such as %s, or a length of time of up to a year, such as 12h or 90d", time.Now().Format(time.DateOnly))
		}
		return nil
	})
}

func (a *app) keysCommand() *cobra.Command {
	var wanted wire.NewKey
	create := callCommand(a, "create NAME", "Create an API key, which is shown once; NAME is who acts with it",
		func(ctx context.Context, api *client.Client, args []string) (*wire.IssuedKey, error) {
			wanted.Name = args[0]
			return api.CreateKey(ctx, wanted)
		},
		func(key *wire.IssuedKey) string {
			a.note("The key %s has the role %s%s.", key.ID, key.Role, wordIf(wanted.Role == "", ": it starts and reads runs. --role gives another"))
			return key.Secret
		})
	roleFlag(create, &wanted.Role, " (default: runner)")
	timeFlag(create, &wanted.ExpiresAt, "expires", "`when` it ends: a date, or a length of time such as 90d (default: never)", 1)
	list := tableCommand(a, "keys", (*client.Client).Keys, []string{"ID", "NAME", "ROLE", "STATUS", "CREATED", "BY", "EXPIRES"}, func(k auth.Key) []string {
		return []string{k.ID, k.Name, string(k.Role), k.Status, localTime(k.CreatedAt), k.CreatedBy, localTime(k.ExpiresAt)}
	})
	revoke := callCommand(a, "revoke ID", "End a key at once",
		func(ctx context.Context, api *client.Client, args []string) (*auth.Key, error) {
			return api.RevokeKey(ctx, args[0])
		},
		func(key *auth.Key) string { return fmt.Sprintf("The key %s (%s) is revoked.", key.ID, key.Name) })
	return group("keys", "Manage API keys", create, list, revoke)
}

func (a *app) workspacesCommand() *cobra.Command {
	var programs bool
	create := callCommand(a, "create NAME", "Create a workspace, and print its owner's key and link, which are shown once",
		func(ctx context.Context, api *client.Client, args []string) (*wire.CreatedWorkspace, error) {
			return api.CreateWorkspace(ctx, wire.NewWorkspace{Name: args[0], Programs: programs})
		},
		func(made *wire.CreatedWorkspace) string {
			a.noteIfUnserved()
			return fmt.Sprintf("Created the workspace %s.\nOwner's key: %s\nFirst owner: %s", made.Name, made.Key, made.URL)
		})
	set := callCommand(a, "set NAME", "Say whether a workspace may register programs",
		func(ctx context.Context, api *client.Client, args []string) (*auth.Workspace, error) {
			return api.ChangeWorkspace(ctx, args[0], wire.WorkspaceSettings{Programs: programs})
		},
		func(changed *auth.Workspace) string {
			return fmt.Sprintf("%s may %sregister programs.", changed.Name, wordIf(!changed.Programs, "not "))
		})
	for _, command := range []*cobra.Command{create, set} {
		command.Flags().BoolVar(&programs, "allow-programs", false, "let it register stdio servers, commands and Lambdas, which can reach other workspaces' data")
	}
	_ = set.MarkFlagRequired("allow-programs") // fails only for a flag that does not exist
	list := tableCommand(a, "workspaces", (*client.Client).Workspaces, []string{"NAME", "PROGRAMS", "CREATED", "BY"}, func(w auth.Workspace) []string {
		return []string{w.Name, wordIf(w.Programs, "allowed"), localTime(w.CreatedAt), w.CreatedBy}
	})
	return group("workspaces", "Manage a server's workspaces, as an owner of the default one", create, list, set)
}

// askWho returns the actor of an answer. Only a local command can say which of a wait's approvers is at the terminal.
func (p *prompter) askWho(ctx context.Context, wait runs.WaitView) string {
	if len(wait.Approvers) == 0 || p.server != "" {
		return ""
	}
	who, _ := p.read(ctx, "Answer as which of the approvers: ")
	return who
}
