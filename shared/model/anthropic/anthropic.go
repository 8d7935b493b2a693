// Package anthropic calls models through Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/workspace"
)

// Endpoint speaks the Messages API.
type Endpoint model.Endpoint

// Generate implements model.Model.
func (e Endpoint) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	if err := request.CheckAttachments(model.PDF, model.PNG, model.JPEG, model.GIF, model.WebP); err != nil {
		return nil, err
	}
	p, err := parameters(request)
	if err != nil {
		return nil, err
	}
	// Not sdk.NewClient, which looks for credentials in the environment and in files.
	service := sdk.NewMessageService(e.options(ctx)...)
	message, err := service.New(ctx, p)
	switch {
	case err != nil:
		return nil, classify(err)
	case message == nil:
		return nil, model.Unusable("is empty", "null")
	case message.StopReason == "" && len(message.Content) == 0:
		return nil, model.Unusable("has no stop reason", message.RawJSON())
	}
	return toReply(message, request)
}

func (e Endpoint) options(ctx context.Context) []option.RequestOption {
	// Without a timeout the SDK refuses a large max_tokens. This one never ends a call before its context does.
	timeout := time.Hour
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Until(deadline), 0) + time.Second
	}
	options := []option.RequestOption{
		option.WithEnvironmentProduction(), option.WithMaxRetries(0), option.WithRequestTimeout(timeout), option.WithMiddleware(model.AsJSON),
		option.WithoutOpenTelemetry(), // its spans would pass by redaction
	}
	if e.BaseURL != "" {
		options = append(options, option.WithBaseURL(e.BaseURL))
	}
	if e.APIKey != "" {
		options = append(options, option.WithAPIKey(e.APIKey))
	}
	for name, value := range e.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	return options
}

// stops lacks pause_turn, which only Anthropic's own tools cause, and we offer none.
var stops = map[sdk.StopReason]model.Stop{
	"": model.Finished, "end_turn": model.Finished, "stop_sequence": model.Finished, "tool_use": model.Finished,
	"max_tokens": model.CutOff, "model_context_window_exceeded": model.CutOff, "refusal": model.Refused,
}

func toReply(message *sdk.Message, request model.Request) (_ *model.Reply, err error) {
	reply := &model.Reply{Stop: cmp.Or(stops[message.StopReason], model.Stop(message.StopReason)), By: request.Name(), API: workspace.AnthropicAPI}
	usage := message.Usage
	reply.Tokens = model.Tokens{
		Input:       usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens,
		CachedInput: usage.CacheReadInputTokens, CacheWrite: usage.CacheCreationInputTokens,
		Output: usage.OutputTokens, Reasoning: usage.OutputTokensDetails.ThinkingTokens,
	}.OrNil()
	var native []json.RawMessage
	var thoughts []string
	for _, block := range message.Content {
		switch {
		case block.Type == "text" && block.Text == "":
			continue // the API can give an empty text, but refuses to take one
		case block.Type == "text":
			reply.Text += block.Text
		case block.Type == "tool_use":
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		case block.Thinking != "":
			thoughts = append(thoughts, block.Thinking)
		}
		native = append(native, json.RawMessage(block.RawJSON()))
	}
	reply.Reasoning = strings.Join(thoughts, "\n\n")
	if reply.Stop == model.Refused {
		reply.Text = cmp.Or(message.StopDetails.Explanation, reply.Text)
	}
	if native != nil {
		reply.Native, err = jsonvalue.Encode(native)
	}
	return reply, err
}

// quotaSpent matches the error codes of spend limits, and the wording of the 400s that have no code.
var quotaSpent = regexp.MustCompile(`spend_limit_reached"|"billing_error"|credit balance is too low|reached your specified .*usage limits`)

func classify(err error) error {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return model.Unanswered(err)
	}
	return model.Failure{
		Status: refusal.StatusCode, Header: refusal.Response.Header, Message: cmp.Or(refusal.Message, refusal.RawJSON()),
		QuotaSpent: quotaSpent.MatchString(refusal.RawJSON()),
	}.Fault()
}
