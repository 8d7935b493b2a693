// Package builder drafts a workflow with a model. The model has no tools, and all that
// it writes passes through package mend, so nothing here can activate or start a workflow.
package builder

import (
	"cmp"
	"context"
	"slices"

	"agentforge/shared/conversation"
	"agentforge/shared/drafting"
	"agentforge/shared/drafting/prompt"
	"agentforge/shared/fault"
	"agentforge/shared/invoke"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/workspace"
)

// maxRepairs is how often findings are handed back to the model.
const maxRepairs = 3

// job is one request.
type job struct {
	step  *step.Step
	brief drafting.Brief
	shelf drafting.Shelf
	// functions reaches toolFunction, which asks the servers for their tools.
	functions    invoke.Invoker
	toolFunction string

	catalogue prompt.Catalogue
	outcome   drafting.Outcome
}

// New returns the function.
func New(env *step.Env, functions invoke.Invoker, toolFunction string) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, _ *nodes.Builder) (step.Result, error) {
		run, _ := s.Run()
		j := &job{step: s, shelf: drafting.NewShelf(env.Runs.Versions, run.Ref, s.Version.Version.ConfigPath), functions: functions, toolFunction: toolFunction}
		err := j.build(ctx)
		// A request that comes to nothing is news for who asked, and no failed run to raise an alarm about.
		if failure := fault.As(err); failure != nil && ctx.Err() == nil {
			j.outcome.Status, j.outcome.Error, err = drafting.Failed, reword(failure), nil
		}
		return step.Result{Output: j.outcome}, err
	})
}

func (j *job) build(ctx context.Context) error {
	input, err := j.step.Input(ctx)
	if err = cmp.Or(err, jsonvalue.DecodeInto([]byte(jsonvalue.Text(input)), &j.brief)); err != nil {
		return err
	}
	if j.catalogue, err = journalled(ctx, j.step, "catalogue", runs.KindDiscovery, "the workspace", j.survey); err != nil {
		return err
	}
	if j.brief.New && slices.Contains(j.catalogue.Workflows, prompt.Entry{Name: j.brief.Name}) {
		return drafting.NameTaken(j.brief.Name)
	}
	c, err := j.open()
	if err != nil {
		return err
	}
	best, err := j.converse(ctx, c)
	if best == nil {
		return err
	}
	j.show(*best)
	receipt, err := journalled(ctx, j.step, "save", runs.KindFunction, "saving", func(ctx context.Context) (*drafting.Receipt, error) {
		source, err := j.shelf.Source(ctx, j.brief, best.Definition)
		if source.Name = best.file(); err != nil {
			return nil, err
		}
		return j.shelf.Save(ctx, j.brief, best.Name, source)
	})
	if err == nil {
		j.outcome.Status, j.outcome.Workflow, j.outcome.Version, j.outcome.Digest = drafting.Saved, receipt.Workflow, receipt.Version, receipt.Digest
	}
	return err
}

func (j *job) open() (*conversation.Conversation, error) {
	j.outcome.Model = j.catalogue.Builder
	provider, id, named := workspace.SplitModel(j.outcome.Model)
	if !named {
		return nil, fault.New(fault.Permission, "no_model", "the builder has no model; set %s, %s or %s, or name one under builder in %s",
			workspace.AnthropicKey, workspace.OpenAIKey, workspace.GoogleKey, workspace.FileName)
	}
	request := prompt.Request(j.brief.History, j.brief.Name, j.brief.Definition, j.brief.Description)
	return &conversation.Conversation{
		Step: j.step, Asking: nodes.Asking{Model: nodes.Model{Provider: provider, ID: id, MaxTokens: j.step.Config.Builder.ReplyTokens()}},
		System: j.catalogue.System(request), Messages: []model.Message{{Text: request}}, Sift: sift,
	}, nil
}

// converse returns the sound attempt with the fewest blockers. Without one, the outcome or the error says why.
func (j *job) converse(ctx context.Context, c *conversation.Conversation) (best *attempt, _ error) {
	for ; ; j.outcome.Repairs++ {
		if err := c.Finish(ctx); fault.As(err) != nil {
			return best, err
		} else if err != nil {
			return nil, err
		}
		latest, err := j.review(ctx, prompt.Read(c.Text))
		if err != nil {
			return nil, err
		}
		if latest.isSound() && (best == nil || len(latest.Problems) <= len(best.Problems)) {
			best = &latest
		} else if best != nil && latest.Definition == "" {
			best.Message = cmp.Or(latest.Message, best.Message) // it says why a blocker stays
		}
		if latest.Definition != "" || j.outcome.Repairs == 0 {
			j.show(latest)
		}
		j.outcome.Message = latest.Message
		switch done := len(latest.Problems) == 0 || j.outcome.Repairs == maxRepairs; {
		case !done:
			c.Messages = append(c.Messages, model.Message{Text: prompt.Repair(latest.file(), latest.Definition, latest.Problems)})
		case best != nil:
			return best, nil
		case j.outcome.Definition == "" && latest.Message != "":
			j.outcome.Status, j.outcome.Findings = drafting.Answered, nil
			return nil, nil
		default:
			return nil, fault.New(fault.Validation, "no_sound_draft", "the model gave no definition that can be saved, in %d replies", c.Turns)
		}
	}
}

func (j *job) show(a attempt) {
	j.outcome.Definition, j.outcome.Message, j.outcome.Changes, j.outcome.Findings = a.Definition, a.Message, a.Changes, a.Findings
}

// sift keeps out of the journal the secrets that only their names give away. No tool is offered, so no call's arguments matter.
func sift(reply *model.Reply) {
	text, reasoning := prompt.Scrub(reply.Text), prompt.Scrub(reply.Reasoning)
	if text != reply.Text || reasoning != reply.Reasoning || reply.ToolCalls != nil {
		reply.Text, reply.Reasoning, reply.Native = text, "", nil
	}
	for i := range reply.ToolCalls {
		reply.ToolCalls[i].Arguments = "{}"
	}
}

// reword puts in the builder's terms what speaks of a node's settings.
func reword(failure *fault.Error) *fault.Error {
	switch failure.Code {
	case "tool_not_allowed":
		return fault.New(failure.Class, failure.Code, "the model tried to call a tool; the builder has none, and can neither activate nor run a workflow")
	case "max_tokens":
		return fault.New(failure.Class, failure.Code, "the model's reply was cut off; raise max_tokens under builder in %s", workspace.FileName)
	}
	return failure
}

// journalled does work once, so that a step which is resumed goes the same way whatever has changed in the workspace.
func journalled[T any](ctx context.Context, s *step.Step, name, kind, target string, work func(context.Context) (T, error)) (result T, err error) {
	err = s.Call(ctx, step.Call{Name: name, Kind: kind, Target: target, Repeatable: true, Do: func(ctx context.Context, _ step.Attempt) (step.Outcome, error) {
		value, err := work(ctx)
		return step.Outcome{Result: value}, err
	}}, &result)
	return result, err
}
