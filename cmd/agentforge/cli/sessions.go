package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/sessions"
)

func (a *app) sessionsCommand() *cobra.Command {
	var key, after string
	list := &cobra.Command{
		Use: "list [NAME]", Short: "List the sessions: all, or those of a workflow or a shared name", Args: cobra.MaximumNArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			return a.listSessions(ctx, api, append(args, "")[0], key, after)
		}),
	}
	list.Flags().StringVar(&key, "key", "", "with NAME: only the session that has this `key`")
	list.Flags().StringVar(&after, "after", "", "start behind this `id`")
	return group("sessions", "List, read and delete what agents remember between runs", list,
		&cobra.Command{Use: "show ID", Short: "Show a session's turns", Args: cobra.ExactArgs(1), RunE: a.withAPI(a.showSession)},
		&cobra.Command{Use: "delete ID", Short: "Delete a session and its turns", Args: cobra.ExactArgs(1), RunE: a.withAPI(a.deleteSession)},
	)
}

func turnCount(n int) string { return fmt.Sprintf("%d turn%s", n, wordIf(n != 1, "s")) }

func expiryOf(session sessions.AgentSession) string {
	if session.ExpiresAt.IsZero() {
		return "never"
	}
	return session.ExpiresAt.Local().Format(time.DateTime)
}

func (a *app) listSessions(ctx context.Context, api *client.Client, name, key, after string) error {
	page, err := api.AgentSessions(ctx, name, key, after)
	if err != nil {
		return err
	}
	if a.json || len(page.Items) == 0 {
		return a.result(page, "No sessions.")
	}
	rows := [][]string{{"SESSION", "KEY", "TURNS", "UPDATED", "EXPIRES"}}
	for _, s := range page.Items {
		turns := strconv.Itoa(s.Turns) + wordIf(s.Scripted, " (scripted)")
		rows = append(rows, []string{s.ID, jsonvalue.Shorten(oneLine(s.Key), 40), turns, s.UpdatedAt.Local().Format(time.DateTime), expiryOf(s)})
	}
	if a.printTable(rows); page.Next != "" {
		a.note("For more, add --after %s", page.Next)
	}
	return nil
}

func (a *app) showSession(ctx context.Context, api *client.Client, args []string) error {
	session, err := api.AgentSession(ctx, args[0])
	if err != nil {
		return err
	}
	turns, err := api.Turns(ctx, args[0])
	if err != nil {
		return err
	}
	if slices.SortFunc(turns, func(a, b sessions.SessionTurn) int { return a.Seq - b.Seq }); a.json {
		return a.printJSON(struct {
			*sessions.AgentSession
			Items []sessions.SessionTurn `json:"items"`
		}{session, turns})
	}
	a.print("%s", joined(session.ID, "key "+jsonvalue.Quote(session.Key), wordIf(session.Scripted, "scripted"), turnCount(session.Turns), "expires "+expiryOf(*session)))
	show := func(label, text string) { a.showValue("  ", label, []byte(jsonvalue.Quote(text))) }
	for _, turn := range turns {
		a.print("\n%d. %s, run %s, %s", turn.Seq, turn.Thread, turn.Run, turn.At.Local().Format(time.DateTime))
		show("message", turn.Message)
		for _, call := range turn.Calls {
			show("call of "+oneLine(call.Tool), call.Arguments)
			show("  result", call.Result)
		}
		show("answer", turn.Answer)
	}
	return nil
}

func (a *app) deleteSession(ctx context.Context, api *client.Client, args []string) error {
	gone, err := api.DeleteAgentSession(ctx, args[0])
	if err != nil {
		return err
	}
	return a.result(gone, "%s is deleted, with %s", gone.ID, turnCount(gone.Turns))
}

// sessionNews words an event about a session.
func sessionNews(event runs.Event) string {
	var d struct {
		Reason, Path string
		Turns        int
		Trimmed      bool
	}
	switch convert(event.Data, &d); {
	case event.Type == runs.SessionRead:
		return "session: " + turnCount(d.Turns) + " read" + wordIf(d.Trimmed, ", trimmed to fit")
	case d.Path != "":
		return "no session: " + d.Path + " is not set"
	case d.Reason == "fork":
		return "a fork adds no turn to the session"
	}
	return "no session: it was deleted after this run began"
}
