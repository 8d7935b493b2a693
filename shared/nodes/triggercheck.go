package nodes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/timetable"
	"agentforge/shared/workspace"
)

// maxTriggers keeps an activation within one transaction, and maxTickInputs a tick within one invocation.
const maxTriggers, maxTickInputs = 20, 100

var (
	triggerName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)
	hookSecret  = regexp.MustCompile(`^` + hookSecretPrefix + `\w{1,95}$`)
)

// triggerFields are those of context.trigger, by the type of trigger.
var triggerFields = map[string][]string{
	WebhookTrigger:  {"name", "type", "id", "event"},
	SQSTrigger:      {"name", "type", "id"},
	ScheduleTrigger: {"name", "type", "scheduled_at"},
}

// CheckTriggers checks a workflow's triggers against its input, and against the labels that its runs need.
func (s Starting) CheckTriggers(c Check, input *Input, labels []string) {
	if len(s.Triggers) > maxTriggers {
		c.Error(s.Triggers[maxTriggers].At, "too_large", fmt.Sprintf("there are more than %d triggers", maxTriggers), "give one schedule several inputs")
	}
	names := map[string]bool{}
	for _, t := range s.Named(WebhookTrigger, SQSTrigger, ScheduleTrigger) {
		if !triggerName.MatchString(t.Name) {
			c.Error(t.placeOf("name"), "invalid_value", fmt.Sprintf("a trigger cannot be called %q", t.Name), "start with a letter, and use up to 40 letters, digits, - and _")
		} else if names[t.Name] {
			c.Error(t.placeOf("name"), "invalid_value", "two triggers are called "+t.Name, "rename one")
		}
		names[t.Name] = true
		for _, label := range labels {
			if _, given := t.Scope[label]; !given {
				c.Error(t.placeOf("scope"), "missing_setting", fmt.Sprintf("the trigger %s gives no %s, which each run needs in its scope", t.Name, label),
					fmt.Sprintf(`add scope: {%s: "{{input.FIELD}}"}, or a constant`, label))
			}
		}
		t.checkReferences(c)
		t.checkSource(c)
		if t.Type == ScheduleTrigger {
			t.checkTimes(c)
			t.checkInputs(c, input)
		}
	}
}

// placeOf is where a setting was written, or else where the trigger was.
func (t Trigger) placeOf(key string) finding.Position {
	return cmp.Or(t.written.Get(key), t.written).At
}

func (t Trigger) checkReferences(c Check) {
	uses := append(t.Delivered.When.uses(), t.Delivered.Input.uses()...)
	for _, label := range slices.Sorted(maps.Keys(t.Scope)) {
		uses = append(uses, t.Scope[label].uses()...)
	}
	for _, use := range uses {
		for _, ref := range use.Refs {
			switch fields := triggerFields[t.Type]; {
			case ref.Name(0) == "input":
			case ref.Name(0) != "context" || (len(ref) > 1 && ref.Name(1) != TriggerContext):
				c.Error(use.At, "unknown_reference", fmt.Sprintf("%s has no value in a trigger", ref), "read the payload as input, or read context.trigger")
			case len(ref) > 2 && !slices.Contains(fields, ref.Name(2)):
				c.Error(use.At, "unknown_field", fmt.Sprintf("a trigger of type %s has no %s", t.Type, ref), finding.Suggest(ref.Name(2), fields))
			}
		}
	}
}

func (t Trigger) checkSource(c Check) {
	// The message does not quote the setting, which may be the secret itself.
	if names, rest := workspace.SecretsIn(t.Webhook.Secret); rest != "" || len(names) > 1 || (len(names) == 1 && !hookSecret.MatchString(names[0])) {
		c.Error(t.placeOf("secret"), "invalid_value", "secret does not refer to a secret whose name starts with "+hookSecretPrefix,
			`write "{{secret.HOOK_GITHUB}}" or the like, in quotes, and give it its value with agentforge secrets set`)
	}
	if _, registered := c.Catalogue.Queues[t.SQS.Queue]; t.SQS.Queue != "" && !registered {
		fix := "have an admin register it under queues in " + workspace.FileName
		if meant, near := finding.Nearest(t.SQS.Queue, slices.Sorted(maps.Keys(c.Catalogue.Queues))); near {
			fix = fmt.Sprintf("did you mean %q?", meant)
		}
		c.Error(t.placeOf("queue"), "unknown_queue", fmt.Sprintf("the workspace has no queue called %q", t.SQS.Queue), fix)
	}
}

func (t Trigger) checkTimes(c Check) {
	s := t.Schedule
	zone, err := timetable.Zone(s.Timezone)
	switch {
	case s.Cron == "" && s.Every == 0:
		c.Error(t.At, "missing_setting", "the schedule has neither every nor cron", `add every: 15m, or cron: "0 9 * * MON-FRI"`)
	case s.Cron != "" && s.Every != 0:
		c.Error(t.placeOf("cron"), "invalid_value", "the schedule has both every and cron", "remove one, or make two schedules")
	case time.Duration(s.Every)%time.Second != 0:
		c.Error(t.placeOf("every"), "invalid_value", "every is not a whole number of seconds", "use 1s or more, such as 30s or 15m")
	case s.Cron == "" && s.Timezone != "":
		c.Error(t.placeOf("timezone"), "invalid_value", "timezone has no effect on every", "remove it, or use cron for a time of day")
	case err != nil:
		c.Error(t.placeOf("timezone"), "invalid_value", fmt.Sprintf("there is no time zone %q", s.Timezone), "use an IANA name, such as Europe/Amsterdam")
	case s.Cron != "":
		if _, err := timetable.Cron(s.Cron, zone); err != nil {
			c.Error(t.placeOf("cron"), "invalid_value", fmt.Sprintf("cron cannot be %q: %v", s.Cron, err),
				`write minute, hour, day of the month, month and day of the week, such as "0 9 * * MON-FRI"`)
		}
	}
}

func (t Trigger) checkInputs(c Check, input *Input) {
	s := t.Schedule
	switch {
	case s.Input != nil && s.Inputs != nil:
		c.Error(t.placeOf("inputs"), "invalid_value", "the schedule has both input and inputs", "remove one")
		return
	case s.Inputs != nil && (len(s.Inputs) == 0 || len(s.Inputs) > maxTickInputs):
		c.Error(t.placeOf("inputs"), "invalid_value", fmt.Sprintf("the schedule has %d inputs", len(s.Inputs)), fmt.Sprintf("list 1 to %d", maxTickInputs))
		return
	}
	for _, payload := range s.Payloads() {
		at := cmp.Or(payload.At, t.At)
		if err := input.Schema.Require(payload.Value(), "invalid_input", "the schedule's input"); err != nil {
			c.Error(at, "invalid_input", err.Error(), "give the schedule an input that the input node takes")
		}
		if strings.Contains(string(payload.JSON()), "{{") {
			c.Warn(at, "constant_input", "a schedule's input is a constant, so {{ }} in it stays as it is", "read the tick's time in a node, as context.trigger.scheduled_at")
		}
		if _, err := t.Labels(context.Background(), expr.Scope{"input": payload.Value(), "context": t.Context(map[string]any{"scheduled_at": "1970-01-01T00:00:00Z"})}); err != nil {
			c.Error(at, "invalid_scope", err.Error(), "add the field to this input, or correct the scope")
		}
	}
}
