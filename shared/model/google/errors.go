package google

import (
	"errors"
	"strings"
	"time"

	"google.golang.org/genai"

	"agentforge/shared/model"
)

func classify(err error, seen *exchange) error {
	refusal, ok := errors.AsType[genai.APIError](err)
	if !ok {
		return model.Unanswered(err)
	}
	failure := model.Failure{Status: seen.status, Header: seen.header, Message: refusal.Message}
	for _, detail := range refusal.Details {
		if delay, ok := detail["retryDelay"].(string); ok {
			failure.RetryAfter, _ = time.ParseDuration(delay)
		}
		failure.BadKey = failure.BadKey || detail["reason"] == "API_KEY_INVALID" // it comes as a 400
		violations, _ := detail["violations"].([]any)
		for _, violation := range violations {
			fields, _ := violation.(map[string]any)
			quota, _ := fields["quotaId"].(string)
			failure.QuotaSpent = failure.QuotaSpent || strings.Contains(quota, "PerDay")
		}
	}
	return failure.Fault()
}
