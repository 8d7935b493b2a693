// Package openai calls models through OpenAI's Responses API, and through Chat Completions on compatible servers.
package openai

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"regexp"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"agentforge/shared/model"
	"agentforge/shared/workspace"
)

var mediaTypes = []string{model.PDF, model.PNG, model.JPEG, model.GIF, model.WebP}

// options are for a service's own constructor: sdk.NewClient would send OPENAI_API_KEY from the environment to any endpoint.
func options(e model.Endpoint) []option.RequestOption {
	all := []option.RequestOption{option.WithEnvironmentProduction(), option.WithMaxRetries(0), option.WithMiddleware(model.AsJSON)}
	if e.BaseURL != "" {
		all = append(all, option.WithBaseURL(e.BaseURL))
	}
	if e.APIKey != "" {
		all = append(all, option.WithAPIKey(e.APIKey))
	}
	for name, value := range e.Headers {
		all = append(all, option.WithHeader(name, value))
	}
	return all
}

// effort is the reasoning effort to send, or "".
func effort(request model.Request) string {
	traits := request.Traits()
	if traits.Thinking == workspace.NoThinking {
		return ""
	}
	return request.Reasoning.LevelFrom(traits.LeastEffort)
}

// imageDetail is always sent, since the default of newer models puts no bound on an image's tokens.
const imageDetail = "high"

// unnamedPDF stands in for a name, which OpenAI requires.
const unnamedPDF = "document.pdf"

var quotaSpent = regexp.MustCompile(`^(insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded|.*_spend_limit_exceeded)$`)

// classify needs the answer itself, because the SDK loses the status of an error that is not in OpenAI's form.
func classify(err error, answer *http.Response) error {
	if answer == nil || answer.StatusCode < http.StatusBadRequest {
		return model.Unanswered(err)
	}
	body, _ := io.ReadAll(answer.Body) // the SDK has put it in memory
	failure := model.Failure{Status: answer.StatusCode, Header: answer.Header, Message: string(body)}
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		failure.Message = cmp.Or(refusal.Message, failure.Message)
		failure.QuotaSpent = quotaSpent.MatchString(refusal.Type) || quotaSpent.MatchString(refusal.Code)
	}
	return failure.Fault()
}
