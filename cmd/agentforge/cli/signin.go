package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
)

// readPasswords asks each question on a terminal, with no echo, and else takes a line of standard input for each.
func (a *app) readPasswords(ctx context.Context, questions ...string) (passwords []string, _ error) {
	lines := bufio.NewScanner(a.In)
	for _, question := range questions {
		if terminal, isFile := a.In.(*os.File); isFile && a.Terminal {
			_, _ = fmt.Fprint(a.Err, question+": ")
			typed, err := readUnseen(ctx, int(terminal.Fd()))
			if a.note(""); err != nil {
				return nil, err
			}
			passwords = append(passwords, typed)
		} else if lines.Scan() {
			passwords = append(passwords, lines.Text())
		} else {
			return nil, usagef("standard input has no line for the %s", strings.ToLower(question))
		}
	}
	return passwords, nil
}

// readUnseen gives the terminal its echo back on Ctrl-C too.
func readUnseen(ctx context.Context, terminal int) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	var typed []byte
	read := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(typed), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted"), term.Restore(terminal, before))
	}
}

func (a *app) wordSession(session *wire.Session) string {
	a.note("Signed in as %s (%s) until %s. Use this as %s.", session.Name, session.Role, localTime(session.ExpiresAt), keyVariable)
	return session.Token
}

// needingServer refuses to run locally, where a command is always the owner.
func (a *app) needingServer(command *cobra.Command) *cobra.Command {
	command.PreRunE = func(*cobra.Command, []string) error {
		if a.server == "" {
			return usagef("%s needs --server or AGENTFORGE_URL; without one, a command is the data folder's owner", command.Name())
		}
		return a.checkServer()
	}
	return command
}

func (a *app) signInCommand() *cobra.Command {
	var workspace string
	command := &cobra.Command{
		Use:     "sign-in EMAIL",
		Short:   "Sign in to a server with a password, and print the session's token",
		Example: "  export " + keyVariable + "=$(agentforge sign-in lead@example.com)",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			passwords, err := a.readPasswords(command.Context(), "Password")
			if err != nil {
				return err
			}
			session, err := client.New(a.server, "").SignIn(command.Context(), wire.SignIn{Workspace: workspace, Email: args[0], Password: passwords[0]})
			if err != nil {
				return err
			}
			return a.result(session, "%s", a.wordSession(session))
		},
	}
	command.Flags().StringVar(&workspace, "workspace", auth.DefaultWorkspace, "the workspace's `name`")
	return a.needingServer(command)
}

func (a *app) signOutCommand() *cobra.Command {
	return a.needingServer(callCommand(a, "sign-out", "End the session in "+keyVariable,
		func(ctx context.Context, api *client.Client, _ []string) (*wire.Nothing, error) {
			return api.SignOut(ctx)
		},
		func(*wire.Nothing) string { return "Signed out." }))
}

func (a *app) whoamiCommand() *cobra.Command {
	return callCommand(a, "whoami", "Print your name, role and workspace",
		func(ctx context.Context, api *client.Client, _ []string) (*wire.Me, error) { return api.Me(ctx) },
		func(me *wire.Me) string {
			return fmt.Sprintf("%s, %s in the workspace %s%s", me.Name, me.Role, me.Workspace, wordIf(len(me.Groups) > 0, ". Groups: "+groupsText(me.Groups)))
		})
}

func (a *app) passwordCommand() *cobra.Command {
	return a.needingServer(callCommand(a, "password", "Change your password, which ends your sessions, and print the token of a new one",
		func(ctx context.Context, api *client.Client, _ []string) (*wire.Session, error) {
			questions := []string{"Current password", "New password"}
			if a.Terminal {
				questions = append(questions, "New password again")
			}
			passwords, err := a.readPasswords(ctx, questions...)
			if err != nil {
				return nil, err
			}
			if passwords[1] != passwords[len(passwords)-1] {
				return nil, errors.New("the two new passwords differ; nothing was changed")
			}
			return api.ChangePassword(ctx, wire.NewPassword{Current: passwords[0], New: passwords[1]})
		}, a.wordSession))
}
