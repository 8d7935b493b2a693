package nodes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentforge/shared/budget"
	"agentforge/shared/document"
	"agentforge/shared/escape"
	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/timetable"
	"agentforge/shared/workspace"
)

// The types of trigger.
const (
	WebhookTrigger  = "webhook"
	SQSTrigger      = "sqs"
	ScheduleTrigger = "schedule"
)

// TriggerContext is the field of a run's context that says what has triggered it.
const TriggerContext = "trigger"

// hookSecretPrefix starts the name of each secret that the function which takes webhooks may read.
const hookSecretPrefix = "HOOK_"

// Trigger starts runs of a workflow's active version. In its expressions, input is the payload.
type Trigger struct {
	At   finding.Position
	Type string `json:"type" enum:"webhook,sqs,schedule" required:"add type: webhook, sqs or schedule" doc:"What starts the runs."`
	// Name is as it was written; see Starting.Named.
	Name  string              `json:"name" doc:"What runs and commands call it. By default its type."`
	Scope map[string]Template `json:"scope" doc:"The value of each label in the workflow's scope."`

	Delivered Delivered
	Webhook   Webhook
	SQS       SQS
	Schedule  Schedule

	written *document.Node
}

// Delivered is the settings of a trigger whose payloads come from outside.
type Delivered struct {
	Trust string    `json:"trust" enum:"trusted,untrusted" default:"untrusted" doc:"Whether the payload may reach a write that no person has seen."`
	When  Condition `json:"when" doc:"A payload starts a run only if this holds. It reads the payload as input."`
	// Input makes the run's input of the payload. Without it, the payload is the input.
	Input *Mapping `json:"input" doc:"Makes the run's input of the payload. By default the payload is the input."`
}

// Webhook is the settings of a webhook.
type Webhook struct {
	// Secret is {{secret.NAME}}.
	Secret string `json:"secret" kind:"secret" doc:"The secret that signs posts, as {{secret.HOOK_NAME}}. By default the one named after the workflow."`
}

// SQS is the settings of a trigger that takes messages.
type SQS struct {
	// Queue is one of the workspace file's. Without it, a message must name the workflow.
	Queue string `json:"queue" kind:"queue" doc:"One of the workspace's queues. Without it, a message must name the workflow."`
}

// Schedule is the settings of a schedule.
type Schedule struct {
	Every    budget.Duration  `json:"every" doc:"The interval, such as 15m."`
	Cron     string           `json:"cron" doc:"Minute, hour, day of the month, month and day of the week, such as 0 9 * * MON-FRI."`
	Timezone string           `json:"timezone" default:"UTC" doc:"The IANA time zone of cron."`
	Input    *document.Node   `json:"input" doc:"The input of each run, a constant."`
	Inputs   []*document.Node `json:"inputs" doc:"Inputs, for each of which a tick starts a run."`
}

// UnmarshalNode takes only the keys of the trigger's type.
func (t *Trigger) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !d.Expect(key, node, document.Map) {
		return
	}
	t.written = node
	switch cmp.Or(node.Get("type"), &document.Node{}).Text {
	case WebhookTrigger:
		d.Fields("a webhook trigger", node, t, &t.Delivered, &t.Webhook)
	case SQSTrigger:
		d.Fields("an sqs trigger", node, t, &t.Delivered, &t.SQS)
	case ScheduleTrigger:
		d.Fields("a schedule", node, t, &t.Schedule)
	default:
		d.Fields("a trigger", node, t, &t.Schedule, &t.Delivered, &t.Webhook, &t.SQS)
	}
}

// Named lists the triggers of some types, or of all, each with its Name set: by default webhook, webhook-2, and so on.
func (s Starting) Named(types ...string) (named []Trigger) {
	unnamed := map[string]int{}
	for _, trigger := range s.Triggers {
		if trigger.Name == "" {
			unnamed[trigger.Type]++
			trigger.Name = strings.TrimSuffix(fmt.Sprintf("%s-%d", trigger.Type, unnamed[trigger.Type]), "-1")
		}
		if len(types) == 0 || slices.Contains(types, trigger.Type) {
			named = append(named, trigger)
		}
	}
	return named
}

// UntrustedTrigger names a trigger that brings in untrusted payloads, or is "".
func (s Starting) UntrustedTrigger() string {
	for _, trigger := range s.Named(WebhookTrigger, SQSTrigger) {
		if trigger.Delivered.Trust != "trusted" {
			return trigger.Name
		}
	}
	return ""
}

// SecretName names the secret that signs posts. Each workflow has its own by default, so a post to one is no good for another.
func (w Webhook) SecretName(workflow string) string {
	if names, _ := workspace.SecretsIn(w.Secret); len(names) > 0 {
		return names[0]
	}
	return hookSecretPrefix + strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(workflow))
}

// Timetable says when the schedule ticks.
func (s Schedule) Timetable() (timetable.Timetable, error) {
	if s.Cron == "" {
		return timetable.Every(s.Every), nil
	}
	zone, err := timetable.Zone(s.Timezone)
	if err != nil {
		return nil, err
	}
	return timetable.Cron(s.Cron, zone)
}

// String words the schedule. Two with the same words have the same ticks.
func (s Schedule) String() string {
	if s.Cron != "" {
		return s.Cron + " in " + cmp.Or(s.Timezone, "UTC")
	}
	return "every " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(s.Every).String())
}

// Payloads lists the input of each run that a tick starts.
func (s Schedule) Payloads() []*document.Node {
	if s.Inputs != nil {
		return s.Inputs
	}
	return []*document.Node{cmp.Or(s.Input, &document.Node{Kind: document.Map})}
}

// Context is the context of a run that the trigger starts, given what is known of the firing.
func (t Trigger) Context(firing map[string]any) map[string]any {
	fields := map[string]any{"name": t.Name, "type": t.Type}
	maps.Copy(fields, firing)
	return map[string]any{TriggerContext: fields}
}

// Labels fills in the trigger's scope.
func (t Trigger) Labels(ctx context.Context, values expr.Scope) (_ map[string]string, err error) {
	labels := map[string]string{}
	for _, label := range slices.Sorted(maps.Keys(t.Scope)) {
		if template := t.Scope[label]; template.Template != nil {
			if labels[label], err = template.Text(ctx, values, escape.None); err != nil {
				return nil, fmt.Errorf("the label %s has no value: %w", label, err)
			}
		}
	}
	return labels, nil
}
