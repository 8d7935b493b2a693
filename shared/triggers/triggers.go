// Package triggers starts runs for webhooks, messages and schedules, once for each, however often it is delivered.
package triggers

import (
	"context"
	"errors"
	"log/slog"
	"maps"

	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/guardrail/inspect"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/triggers/index"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
)

// Service fires triggers.
type Service struct{ Runs *runs.Service }

// What a delivery can lead to.
const (
	Started   = "started"
	Duplicate = "duplicate"
	Ignored   = "ignored"
	// Dropped is a run that was cancelled at once, since its concurrency key was taken.
	Dropped = "dropped"
)

// Result is what became of a delivery.
type Result struct {
	Outcome string `json:"outcome"`
	// Run is the run that it started, now or earlier.
	Run string `json:"id,omitempty"`
}

// Target is a version, and some of its triggers.
type Target struct {
	Workspace string
	*versions.Loaded
	Triggers []nodes.Trigger
}

// Delivery is a post or a message.
type Delivery struct {
	// Source is the space in which ID is unique.
	Source, ID string
	// Chosen is set if ID is the sender's text, and not one that we or SQS made.
	Chosen bool
	Body   []byte
	// Fields are its part of context.trigger, besides the id.
	Fields map[string]any
	// Sender names the API key that it came with, if any.
	Sender      string
	Traceparent string
}

func (s Service) index(workspace string) index.Index {
	return index.Index{Table: s.Runs.Table, Workspace: workspace}
}

// Find returns a workflow's active version with its triggers of a type, or a fault if it has none. The name may be a stranger's.
func (s Service) Find(ctx context.Context, workspace, name, triggerType string) (Target, error) {
	if !workflow.NamePattern.MatchString(name) {
		return Target{}, fault.New(fault.Validation, "not_found", "there is no workflow %q", jsonvalue.Shorten(name, 100))
	}
	head, err := s.Runs.Versions.Head(ctx, workspace, name)
	if err != nil {
		return Target{}, err
	}
	if head.Active == 0 {
		return Target{}, fault.New(fault.Validation, "not_active", "the workflow %q has no active version; activate one", name)
	}
	version, err := s.Runs.Versions.Load(ctx, workspace, name, head.Active)
	if err != nil {
		return Target{}, err
	}
	target := Target{workspace, version, version.Named(triggerType)}
	if len(target.Triggers) == 0 {
		err = fault.New(fault.Validation, "not_found", "version %d of %s, which is active, has no %s trigger; add {type: %[3]s} to its triggers", head.Active, name, triggerType)
	}
	return target, err
}

// Deliver fires the first of the target's triggers whose condition holds.
func (s Service) Deliver(ctx context.Context, target Target, delivery Delivery) (Result, error) {
	fields := map[string]any{"id": delivery.ID}
	maps.Copy(fields, delivery.Fields)
	for _, trigger := range target.Triggers {
		payload, err := readPayload(delivery.Body, trigger, target.Loaded)
		result := Result{}
		if err == nil {
			result, err = s.fire(ctx, target, trigger, firing{
				key: delivery.Source + ":" + delivery.ID, sender: delivery.Sender, traceparent: delivery.Traceparent,
				payload: payload, fields: fields, chosenID: delivery.Chosen,
			})
		}
		if result.Outcome != Ignored {
			return result, s.Failed(ctx, target, trigger, delivery.ID, err)
		}
	}
	return Result{Outcome: Ignored}, nil
}

// firing is one run to be started.
type firing struct {
	// key does not depend on the version, so a delivery that is repeated after an activation is still known.
	key                 string
	sender, traceparent string
	payload             any
	fields              map[string]any
	chosenID            bool
}

// unguarded lists what no sender has written. A guardrail that looks for digits would else block runs by the luck of a hash.
func (f firing) unguarded() []string {
	const root = "context." + nodes.TriggerContext + "."
	paths := []string{root + "name", root + "type", root + "scheduled_at"}
	if !f.chosenID {
		paths = append(paths, root+"id")
	}
	return paths
}

func (s Service) fire(ctx context.Context, target Target, trigger nodes.Trigger, f firing) (_ Result, err error) {
	// The version is named, since only its own triggers were audited with it. No header can hold a NUL, so no caller can take the key first.
	order := runs.Order{
		Workspace: target.Workspace, Workflow: target.Version.Workflow, Version: target.Version.Number,
		Input: f.payload, Context: trigger.Context(f.fields), Unguarded: f.unguarded(), Traceparent: f.traceparent,
		StartedBy: "trigger:" + trigger.Name, IdempotencyKey: "\x00" + f.key, KeyAlone: true,
	}
	if f.sender != "" {
		order.StartedBy += " (" + f.sender + ")"
	}
	values := expr.Scope{"input": f.payload, "context": order.Context}
	if when := trigger.Delivered.When; when.Condition != nil {
		if holds, err := when.Holds(ctx, values); err != nil {
			return Result{}, unusable(ctx, "when", err)
		} else if !holds {
			return Result{Outcome: Ignored}, nil
		}
	}
	if mapping := trigger.Delivered.Input; mapping != nil {
		if order.Input, err = mapping.Value(ctx, values, nil); err != nil {
			return Result{}, unusable(ctx, "input", err)
		}
	}
	if order.Scope, err = trigger.Labels(ctx, values); err != nil {
		return Result{}, unusable(ctx, "scope", err)
	}
	ref, created, err := s.Runs.Start(ctx, order)
	switch {
	case err != nil:
		return Result{}, err
	case !created:
		return Result{Duplicate, ref.ID}, nil
	case target.Exclusion.Drops():
		// The run is stored, so a read that fails is no reason to deliver it again.
		if run, err := s.Runs.Open(ref).Run(ctx); err == nil && run.StoppedBy == runs.DropActor {
			return Result{Dropped, ref.ID}, nil
		}
	}
	return Result{Started, ref.ID}, nil
}

// unusable blames the payload for an expression's error, unless it was cut short.
func unusable(ctx context.Context, setting string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Validation, "invalid_payload", "the trigger's %s cannot use this payload: %v", setting, err)
}

// Refusal returns the fault in an error if delivering the same thing again soon cannot help, or else nil.
func Refusal(err error) *fault.Error {
	if invalid, is := errors.AsType[*finding.Invalid](err); is {
		return fault.New(fault.Validation, "invalid_definition", "%v", invalid)
	}
	if failure := fault.As(err); failure != nil && failure.Class != fault.Transient && failure.Class != fault.Fatal {
		return failure
	}
	return nil
}

// Failed keeps an error, which may be nil, as a trigger's last failure, and returns it without secrets or what a guardrail keeps back.
func (s Service) Failed(ctx context.Context, target Target, trigger nodes.Trigger, delivery string, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	screen, _ := s.Runs.Screen(ctx, target.Workspace, target.Version.ConfigPath) // at worst it knows only shapes
	redact := func(text string) string { return inspect.Scrub(target.Guardrails, screen.Redact(text)) }
	failure := index.TriggerFailure{
		At: s.Runs.Now(), Version: target.Version.Number, Delivery: redact(delivery),
		Code: "internal_error", Message: "the run could not be started; the log has the cause",
	}
	if known := fault.As(err); known != nil {
		redacted := *known
		redacted.Message = redact(known.Message)
		failure.Code, failure.Message, err = redacted.Code, redacted.Message, &redacted
	} else if refusal := Refusal(err); refusal != nil {
		failure.Code, failure.Message = refusal.Code, refusal.Message
	}
	if err := s.index(target.Workspace).SetFailure(ctx, target.Version.Workflow, trigger.Name, failure); err != nil {
		slog.ErrorContext(ctx, "a trigger's failure could not be stored",
			"workspace", target.Workspace, "workflow", target.Version.Workflow, "trigger", trigger.Name, "error", err)
	}
	return err
}
