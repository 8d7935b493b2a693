//go:build localstack

package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/stretchr/testify/require"

	"agentforge/shared/runs"
	"agentforge/shared/runs/stepfunctions"
)

// newKillableStack also returns what kills the Lambdas in which runs call their tool. The test then runs alone.
func newKillableStack(t *testing.T) (*stack, func([]*run)) {
	s := newStack(t)
	return s, func(holders []*run) {
		for _, r := range holders[1:] {
			handle := cloud.services.Runs.Open(s.cloud().record(r).Ref)
			require.NoError(t, handle.UpdateStep(t.Context(), runs.StepID{Node: "call", Visit: 1}, func(step *runs.Step) bool {
				step.Claim.Until = time.Now()
				return true
			}))
		}
		s.killStep(t, holders[0], "call", "tool")
	}
}

func TestARunThatGoesBackInLineLeavesNoExecutionOpen(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const rules = "concurrency: {key: k, release_on_wait: true}"
	gates := s.holdCalls(1)
	asking := s.run(rules+reviewedCall, object{"k": 1, "n": 0})
	s.awaitParked(asking)
	parked := &sfn.DescribeExecutionInput{ExecutionArn: new(stepfunctions.ExecutionARN(s.cloud().record(asking)))}
	holder := s.start(rules+numberedCall, object{"input": object{"k": 1, "n": 1}})
	<-gates[1].reached
	// By its link, so that the approve function's role is tried with a line.
	require.Less(t, s.submit(s.link(asking, "review"), "action=approved").status, http.StatusBadRequest)
	require.Eventually(t, func() bool {
		described, err := sfn.NewFromConfig(cloud.Config).DescribeExecution(t.Context(), parked)
		return err == nil && described.Status != "RUNNING"
	}, 2*time.Minute, 100*time.Millisecond)
	s.requireQueued(asking, "key", holder)
	gates[1].open()
	s.settle(asking).completedWith(t, `{"done": true}`)
}
