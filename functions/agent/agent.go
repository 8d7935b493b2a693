// Package agent runs agent nodes: a model, the tools that it may call, and a checked answer.
package agent

import (
	"cmp"
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/mcpclient"
)

const (
	defaultMaxTokens     = 4096
	defaultMaxIterations = 25
)

// conversation is rebuilt from the journal whenever the step is resumed, and only ever grows.
type conversation struct {
	step    *step.Step
	spec    *nodes.Agent
	box     tools.Box
	model   model.Model
	request model.Request
	// allowed holds the tools that the model may call, by the names that it may use.
	allowed map[string]nodes.ToolRef
}

// New returns the function.
func New(env *step.Env, pool *mcpclient.Pool) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Agent) (step.Result, error) {
		c := &conversation{step: s, spec: spec, box: tools.Box{Step: s, Pool: pool}}
		if err := c.open(ctx); err != nil {
			return step.Result{}, err
		}
		output, err := c.run(ctx)
		return step.Result{Output: output}, err
	})
}

func (c *conversation) open(ctx context.Context) (err error) {
	c.request = model.Request{Model: c.spec.Model.ID, Temperature: c.spec.Model.Temperature, MaxTokens: cmp.Or(c.spec.Model.MaxTokens, defaultMaxTokens)}
	if c.model, err = modelFor(ctx, c.step, c.spec.Model); err != nil {
		return err
	}
	if err := c.writePrompts(ctx); err != nil {
		return err
	}
	return c.offerTools(ctx)
}

func (c *conversation) run(ctx context.Context) (any, error) {
	toolTurns, repairs := 0, 0
	for turn := 1; ; turn++ {
		reply, err := c.ask(ctx, turn)
		if err != nil {
			return nil, err
		}
		c.request.Messages = append(c.request.Messages, model.Message{Reply: reply})
		if len(reply.ToolCalls) > 0 {
			if toolTurns++; toolTurns > cmp.Or(c.spec.MaxIterations, defaultMaxIterations) {
				return nil, fault.New(fault.Resource, "max_iterations", "the model still calls tools after %d turns; raise max_iterations", toolTurns-1)
			}
			if err := c.callTools(ctx, turn, reply.ToolCalls); err != nil {
				return nil, err
			}
			continue
		}
		if c.spec.OutputSchema.Schema == nil {
			return map[string]any{"text": reply.Text}, nil
		}
		output, problem := readAnswer(reply.Text, c.spec.OutputSchema.Schema)
		if problem == nil {
			return output, nil
		}
		if repairs++; repairs > c.step.Settings.RetryPolicy.Retries() {
			return nil, fault.New(fault.Validation, "invalid_output", "the model's answer does not fit output_schema (asked %d times): %v", repairs, problem)
		}
		c.request.Messages = append(c.request.Messages, model.Message{
			Text: fmt.Sprintf("That answer does not fit the schema: %v. Answer again, with only the corrected JSON object.", problem),
		})
	}
}

// ask gets the model's next turn, and fails unless it ended as it should.
func (c *conversation) ask(ctx context.Context, turn int) (*model.Reply, error) {
	name := c.spec.Model.String()
	quote := &step.Quote{InputTokens: c.request.MostInputTokens(), MaxTokens: c.request.MaxTokens}
	if rates, priced := c.step.Config.Rates(name); priced {
		quote.Rates = &rates
	}
	reply := &model.Reply{}
	err := c.step.Call(ctx, step.Call{
		Name: fmt.Sprintf("model-%d", turn), Kind: "model", Target: name, Repeatable: true, Quote: quote,
		Do: func(ctx context.Context, attempt step.Attempt) (step.Outcome, error) {
			request := c.request
			request.MaxTokens = attempt.MaxTokens
			generated, err := c.model.Generate(ctx, request)
			if err != nil {
				return step.Outcome{}, err
			}
			return outcomeOf(generated, quote), nil
		},
	}, reply)
	switch {
	case err != nil || reply.Stop == model.Finished:
		return reply, err
	case reply.Stop == model.CutOff:
		return nil, fault.New(fault.Resource, "max_tokens", "the model's reply was cut off at %d tokens; raise the model's max_tokens", quote.MaxTokens)
	case reply.Stop == model.Refused:
		return nil, fault.New(fault.Fatal, "model_refused", "the model refused: %s", cmp.Or(reply.Text, "its content filter stopped it"))
	}
	return nil, fault.New(fault.Fatal, "model_stopped", "the model stopped for a reason that we do not know: %s", reply.Stop)
}

func outcomeOf(reply *model.Reply, quote *step.Quote) step.Outcome {
	outcome := step.Outcome{Result: reply, HitMaxTokens: reply.Stop == model.CutOff, Unmetered: reply.Tokens == nil}
	if reply.Tokens != nil {
		outcome.Usage = runs.Usage{InputTokens: reply.Tokens.Input, OutputTokens: reply.Tokens.Output}
	}
	if outcome.Usage.Unpriced = reply.Tokens == nil || quote.Rates == nil; !outcome.Usage.Unpriced {
		outcome.Usage.Cost = reply.Tokens.Cost(*quote.Rates)
	}
	return outcome
}
