package openai

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"strconv"
	"time"

	sdk "github.com/openai/openai-go/v3"

	"agentforge/shared/fault"
)

// classify names the failures that say nothing was generated. Any other error is passed on as it is.
func classify(err error) error {
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return fault.New(fault.Transient, fault.ServiceUnavailable, "the model's server cannot be reached: %v", dial)
	}
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return err
	}
	class, code := fault.Fatal, "model_rejected"
	switch status := refusal.StatusCode; {
	case refusal.Type == "insufficient_quota" || refusal.Code == "insufficient_quota" || status == http.StatusPaymentRequired:
		code = "quota_exhausted"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		class, code = fault.Permission, "model_unauthorized"
	case status == http.StatusTooManyRequests:
		class, code = fault.Transient, fault.RateLimit
	case status == http.StatusRequestTimeout:
		class, code = fault.Transient, fault.Timeout
	case status == http.StatusConflict || status >= http.StatusInternalServerError:
		class, code = fault.Transient, fault.ServiceUnavailable
	}
	failure := fault.New(class, code, "the model's server answered %d: %s", refusal.StatusCode,
		cmp.Or(refusal.Message, refusal.RawJSON(), http.StatusText(refusal.StatusCode)))
	failure.RetryAfter = retryAfter(refusal.Response.Header)
	return failure
}

func retryAfter(header http.Header) time.Duration {
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(milliseconds * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}
