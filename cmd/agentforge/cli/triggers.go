package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/cmd/agentforge/embedded"
	"agentforge/functions/api/wire"
	"agentforge/shared/nodes"
)

func (a *app) triggersCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "triggers NAME",
		Short: "Show the active version's triggers: where they listen, when they next fire, and how they last failed",
		Args:  cobra.ExactArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			page, err := api.Triggers(ctx, args[0])
			if err != nil {
				return err
			}
			if len(page.Items) == 0 {
				a.note("%s has no active version with triggers.", args[0])
			} else if a.server == "" && embedded.FindDev(a.dataDir) == nil {
				a.note("Triggers fire only while agentforge dev runs.")
				for i := range page.Items {
					page.Items[i].URL = onDefaultPort(page.Items[i].URL)
				}
			}
			if a.json {
				return a.printJSON(page)
			}
			for _, trigger := range page.Items {
				a.printTrigger(args[0], trigger)
			}
			return nil
		}),
	}
}

// onDefaultPort moves an address from the command's own runtime, which nobody else can reach, to where dev would serve it.
func onDefaultPort(address string) string {
	if _, path, found := strings.Cut(address, "/hooks/"); found {
		return fmt.Sprintf("http://127.0.0.1:%d/hooks/%s", embedded.DefaultPort, path)
	}
	return address
}

func (a *app) printTrigger(workflow string, trigger wire.Trigger) {
	line := func(label, format string, args ...any) { a.print("  %-14s%s", label, fmt.Sprintf(format, args...)) }
	a.print("%s (%s, version %d)", trigger.Name, trigger.Type, trigger.Version)
	switch trigger.Type {
	case nodes.WebhookTrigger:
		if line("URL", "%s", trigger.URL); trigger.SecretSet != nil && *trigger.SecretSet {
			line("Secret", "%s", trigger.Secret)
		} else {
			line("Secret", "%s is not set, so only an API key is taken; set it with agentforge secrets set %[1]s", trigger.Secret)
		}
	case nodes.SQSTrigger:
		for _, url := range trigger.QueueURLs {
			line("Queue", "%s", url)
		}
		if len(trigger.QueueURLs) == 0 {
			line("Queue", "none; register one under queues in the workspace file")
		} else if trigger.Queue == "" {
			line("Takes", "messages whose attribute workflow is %s", workflow)
		}
	case nodes.ScheduleTrigger:
		line("Fires", "%s", trigger.Schedule)
		line("Next", "%s", trigger.NextAt.Local().Format(time.DateTime+" MST"))
	}
	if failure := trigger.LastFailure; failure != nil {
		line("Last failure", "%s, in version %d: %s: %s", failure.At.Local().Format(time.DateTime+" MST"), failure.Version, failure.Code, oneLine(failure.Message))
	}
}
