//go:build localstack

package e2e

import (
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/runs/stepfunctions"
)

// killFunction kills every instance of a function, so a test that calls it must run alone.
func killFunction(t *testing.T, name string) {
	found, err := exec.CommandContext(t.Context(), "pgrep", "-P", strconv.Itoa(cloud.pid), "-f", "/"+*cloud.Function(name)+"-").Output()
	require.NoError(t, err, "no instance of %s is running", name)
	for _, field := range strings.Fields(string(found)) {
		pid, err := strconv.Atoi(field)
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
}

// killStep kills the invocation that works on a node. Its claim is ended first, in place of waiting 15 minutes for that.
func (s *stack) killStep(t *testing.T, r *run, node, function string) {
	handle := cloud.services.Runs.Open(s.cloud().record(r).Ref)
	require.NoError(t, handle.UpdateStep(t.Context(), runs.StepID{Node: node, Visit: 1}, func(step *runs.Step) bool {
		step.Claim.Until = time.Now()
		return true
	}))
	killFunction(t, function)
}

func TestALambdaKilledAtTurn17GoesOnFrom17(t *testing.T) {
	s := newStack(t)
	held := s.models.holdCall(t, "ask", 17, countTo(40))
	r := s.start(oneLoop(""), object{})
	<-held.reached
	s.killStep(t, r, "ask", "agentloop")
	requireFortyTurns(t, s.settle(r), s.models, s.tools)
}

func TestALambdaKilledAfterAWritesEffectDoesNotMakeItAgain(t *testing.T) {
	s, charged := newStack(t), newGate(t)
	s.models.says("ask", calling("shop__charge", `{"id": 1}`), turn{text: "Charged"})
	s.tools.on("charge", func(int, toolCall) *mcp.CallToolResult { charged.hold(); return done })
	r := s.start(oneAgent("tools: [shop.charge]"), object{})
	<-charged.reached
	s.killStep(t, r, "ask", "agent")

	s.settle(r).waitsAt(t, "paused", "ask:outcome_unknown")
	s.respond(r, "ask", object{"action": "result", "input": object{"receipt": 12}}).completedWith(t, `{"text": "Charged"}`)
	require.Len(t, s.tools.calls("charge"), 1)
}

func TestADeadlineOutlivesTheLambdaThatSetIt(t *testing.T) {
	s := newStack(t)
	s.models.says("draft", drafted)
	r := s.start(draftAndReview("timeout_hours: 0.002, on_timeout: auto_approve", ""), object{})
	s.await(r, "node_waiting", "review")
	killFunction(t, "approval")
	s.await(r, "execution_completed", "")
	s.settle(r).completedWith(t, drafted.text)
}

func TestAnswersAroundADeadlineGiveOneOutcomeEach(t *testing.T) {
	t.Parallel()
	var rounds sync.WaitGroup
	for round := range 6 {
		rounds.Go(func() {
			t.Run(strconv.Itoa(round), func(t *testing.T) {
				s := newStack(t)
				s.models.says("draft", drafted)
				r := s.run(draftAndReview("timeout_hours: 0.002, on_timeout: auto_reject", ""), object{})
				// The functions have no clock but the machine's. On a slow one the deadline may have won already.
				for _, wait := range r.Waiting {
					<-time.After(time.Until(wait.Deadline) - time.Duration(round)*40*time.Millisecond)
				}
				answered := s.answer(r, "review", approved)
				require.Contains(t, []int{http.StatusOK, http.StatusConflict}, answered.status)
				s.await(r, "execution_completed", "")
				s.requireOneOutcome(r, answered)
			})
		})
	}
	rounds.Wait()
}

func TestLateNewsOfAFailedExecutionDoesNotStartItsRetry(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", turn{status: 400})
	record := s.cloud().record(s.run(oneAgent(""), object{}))
	// This is how a retry leaves the run until its own message arrives.
	require.NoError(t, cloud.services.Runs.Open(record.Ref).Update(t.Context(), func(c *runs.Change) error {
		c.Status, c.Epoch = runs.Queued, record.Epoch+1
		return nil
	}))
	news := jsonvalue.Text(runs.Dispatch{Ref: record.Ref, After: record.Epoch, Failure: "Halt"})
	response, _, err := cloud.Invoke(t.Context(), "dispatch", []byte(jsonvalue.Text(object{"Records": []object{{"messageId": "1", "body": news}}})))
	require.NoError(t, err)
	require.JSONEq(t, `{"batchItemFailures": []}`, string(response))

	record.Epoch++
	_, err = sfn.NewFromConfig(cloud.Config).DescribeExecution(t.Context(), &sfn.DescribeExecutionInput{ExecutionArn: new(stepfunctions.ExecutionARN(record))})
	require.ErrorContains(t, err, "ExecutionDoesNotExist")
}
