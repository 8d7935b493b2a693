package conversation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/workspace"
)

const stayGrounded = "Rely only on the context that you are given and on the results of your tools. If that is not enough, say so plainly."

// ask gets the next reply. Once the model has been unavailable, its fallback has the
// rest of the conversation: going back and forth would throw away each one's reasoning.
func (c *Conversation) ask(ctx context.Context) (*model.Reply, error) {
	models, name := c.Asking.Models(), fmt.Sprintf("%smodel-%d", c.Name, c.Turns+1)
	if c.fellBack == nil {
		reply, err := c.askModel(ctx, name, models[0])
		if len(models) == 1 || !isUnavailable(fault.As(err)) {
			return reply, err
		}
		c.fellBack = fault.As(err)
	}
	reply, err := c.askModel(ctx, name+"-fallback", models[1])
	if failure := fault.As(err); isUnavailable(failure) {
		return nil, fault.New(failure.Class, failure.Code, "%v; and its fallback failed too: %v", c.fellBack, failure)
	}
	return reply, err
}

func isUnavailable(failure *fault.Error) bool {
	return failure != nil && (failure.Class == fault.Transient || slices.Contains([]string{"quota_exhausted", "model_unauthorized", "model_not_found"}, failure.Code))
}

func (c *Conversation) request(chosen nodes.Model) model.Request {
	request := model.Request{
		Provider: chosen.Provider, Model: chosen.ID, Messages: slices.Concat(c.earlier, c.Messages), Tools: c.Kit.Offered(), MaxTokens: chosen.MaxTokens,
		Temperature: chosen.Temperature, Reasoning: model.Reasoning{Effort: string(c.Asking.Reasoning), Budget: c.Asking.ReasoningBudget},
	}
	if request.Temperature == nil && !workspace.PrefersDefaultTemperature(chosen.Provider, chosen.ID) {
		request.Temperature = c.Temperature
	}
	if c.MayAsk {
		request.Tools = append(request.Tools, humanTool(c.Step.Node.Contacts()))
	}
	var format string
	switch wanted := c.Wanted; {
	case wanted == nil:
	case wanted.Tool != nil:
		request.Tools = append(request.Tools, *wanted.Tool)
		format = fmt.Sprintf("Give your final answer by calling the tool %s, once.", wanted.Tool.Name)
	default:
		request.Schema = wanted.Schema.JSON
		format = "Give your final answer as one JSON object that fits this JSON Schema:\n" + string(wanted.Schema.JSON)
	}
	request.System = Paragraphs(c.System, stayGrounded, format)
	return request
}

// askModel fails unless the reply ended as it should.
func (c *Conversation) askModel(ctx context.Context, name string, chosen nodes.Model) (*model.Reply, error) {
	request := c.request(chosen)
	quote := &budget.Quote{InputTokens: request.MostInputTokens(), MaxTokens: request.MaxTokens}
	if rates, priced := c.Step.Config.Rates(chosen.String()); priced {
		quote.Rates = &rates
	}
	var provider model.Model
	reply := &model.Reply{}
	err := c.Step.Call(ctx, step.Call{
		Name: name, Kind: cmp.Or(c.Kind, runs.KindModel), Target: chosen.String(), Repeatable: true, Quote: quote, Arguments: c.prompted(request),
		Retrying: func(ctx context.Context, call *step.Call) (err error) {
			// Once a reply is paid for, what led to it must stay as it was.
			if c.Restart != nil && len(c.Legs) == 0 {
				err = c.Restart(ctx)
				request = c.request(chosen)
				quote.InputTokens, call.Arguments = request.MostInputTokens(), c.prompted(request)
			}
			return err
		},
		Prepare: func(ctx context.Context) (err error) {
			provider, err = Provider(ctx, c.Step, chosen)
			return err
		},
		Do: func(ctx context.Context, attempt step.Attempt) (step.Outcome, error) {
			request.MaxTokens = attempt.MaxTokens
			generated, err := provider.Generate(ctx, request)
			if failure := fault.As(err); failure != nil {
				failure.Message = chosen.String() + ": " + failure.Message
			}
			if err != nil {
				return step.Outcome{}, err
			}
			if generated.By = request.Name(); c.Sift != nil {
				c.Sift(generated)
			}
			return outcomeOf(generated, quote.Rates), nil
		},
		Spent: func(usage runs.Usage, decode func(any) error) error {
			var said struct{ Text string }
			err := decode(&said)
			c.Legs, c.Text = append(c.Legs, Leg{c.Turns + 1, chosen.String(), usage}), cmp.Or(said.Text, c.Text)
			return err
		},
	}, reply)
	switch {
	case err != nil || reply.Stop == model.Malformed:
		return reply, err
	case reply.Stop == model.Finished:
		if len(reply.ToolCalls) == 0 {
			c.Text = reply.Text
		}
		return reply, nil
	case reply.Stop == model.CutOff:
		return nil, fault.New(fault.Resource, "max_tokens", "the model's reply was cut off at %d tokens; raise the model's max_tokens", quote.MaxTokens)
	case reply.Stop == model.Refused:
		return nil, fault.New(fault.Fatal, "model_refused", "the model refused: %s", cmp.Or(reply.Text, "its content filter stopped it"))
	}
	return nil, fault.New(fault.Fatal, "model_stopped", "the model stopped for a reason that we do not know: %s", reply.Stop)
}

func outcomeOf(reply *model.Reply, rates *workspace.Rates) step.Outcome {
	outcome := step.Outcome{Result: reply, HitMaxTokens: reply.Stop == model.CutOff, Unmetered: reply.Tokens == nil}
	if tokens := reply.Tokens; tokens != nil {
		outcome.Usage = runs.Usage{InputTokens: tokens.Input, OutputTokens: tokens.Output, CachedInputTokens: tokens.CachedInput, ReasoningTokens: tokens.Reasoning}
	}
	if outcome.Usage.Unpriced = reply.Tokens == nil || rates == nil; !outcome.Usage.Unpriced {
		outcome.Usage.Cost = reply.Tokens.Cost(*rates)
	}
	return outcome
}
