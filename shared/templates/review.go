package templates

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/invoke"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/secret/leak"
)

const (
	// ReviewFunction is the name of the function that reviews.
	ReviewFunction = "review"
	// answerTime is what that function gets beyond a review's time limit, to start and to answer.
	answerTime = 5 * time.Second
)

// Review is the report on a version.
type Review struct {
	Passed bool          `json:"passed"`
	At     time.Time     `json:"at,omitzero"`
	Checks []ReviewCheck `json:"checks"`
}

// ReviewCheck is one part of a review.
type ReviewCheck struct {
	Name     string   `json:"name" enum:"schema,tests,audit,finished" doc:"There is finished only if the review did not."`
	Passed   bool     `json:"passed"`
	Summary  string   `json:"summary"`
	Reasons  []string `json:"reasons,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// NewReview returns the report on checks. Each has passed unless it has reasons. The report is short, and quotes no secret.
func NewReview(checks ...ReviewCheck) *Review {
	review := &Review{Passed: true}
	for _, check := range checks {
		check.Passed, check.Reasons, check.Warnings = len(check.Reasons) == 0, shortened(check.Reasons), shortened(check.Warnings)
		review.Passed, review.Checks = review.Passed && check.Passed, append(review.Checks, check)
	}
	return review
}

func shortened(lines []string) (kept []string) {
	const most, longest = 25, 2000
	for _, line := range lines[:min(len(lines), most)] {
		kept = append(kept, jsonvalue.Shorten(leak.Redact(line), longest))
	}
	if len(lines) > most {
		kept = append(kept, fmt.Sprintf("and %d more", len(lines)-most))
	}
	return kept
}

// Unfinished is the report of a review that came to no end.
func Unfinished(reason string) *Review {
	return NewReview(ReviewCheck{Name: "finished", Summary: "the review did not finish", Reasons: []string{reason}})
}

// TookTooLong is the report of a review that was stopped.
func TookTooLong(limit time.Duration) *Review {
	return Unfinished(fmt.Sprintf("it took more than %s; keep the cases few and small, and without delay_seconds", limit))
}

// ReviewRequest is all that the review function is told. It answers with a Review.
type ReviewRequest struct {
	Files     Files         `json:"files"`
	TimeLimit time.Duration `json:"time_limit_ns"`
}

// Reviewer calls the review function, which can reach nothing of the workspace's.
type Reviewer struct {
	Invoker   invoke.Invoker
	Function  string
	TimeLimit time.Duration
}

// NewReviewer returns a reviewer that answers within a request's time.
func NewReviewer(invoker invoke.Invoker, function string, maxWait time.Duration) Reviewer {
	return Reviewer{invoker, function, min(maxWait-answerTime, time.Minute)}
}

// review returns an error only if the function could not be reached, which says nothing of the package.
func (r Reviewer) review(ctx context.Context, files Files) (*Review, error) {
	payload, err := jsonvalue.Encode(ReviewRequest{files, r.TimeLimit})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, r.TimeLimit+answerTime)
	defer cancel()
	answer, err := r.Invoker.Invoke(ctx, invoke.Target{Function: r.Function}, payload)
	_, died := errors.AsType[*invoke.Failure](err)
	switch review := new(Review); {
	case err == nil && jsonvalue.DecodeInto(answer, review) == nil && len(review.Checks) > 0:
		return review, nil
	case ctx.Err() != nil:
		return TookTooLong(r.TimeLimit), nil
	case err == nil || died:
		slog.ErrorContext(ctx, "a review failed", "error", err)
		return Unfinished("the reviewer crashed; submit the template again"), nil
	}
	return nil, fault.New(fault.Transient, "review_unavailable", "the template stays submitted, since its review could not begin (%v); submit it again", err)
}
