// Package stepfunctions is the orchestrator on AWS Step Functions.
package stepfunctions

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/smithy-go"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/versions"
)

// Orchestrator implements runs.Orchestrator.
type Orchestrator struct {
	Client *sfn.Client
	// MachinePrefix starts the ARN of each of the stack's machines, and FunctionPrefix that of each function.
	MachinePrefix, FunctionPrefix string
	// Role is what the machines run as.
	Role string
	Now  func() time.Time
}

func (o *Orchestrator) compile(version *versions.Loaded) (arn string, definition []byte, err error) {
	machine, err := version.Machine(func(function string) string { return o.FunctionPrefix + function })
	if err != nil {
		return "", nil, err
	}
	// With the role, so that a stack that is created again does not find machines whose role is gone.
	hash := sha256.Sum256(append([]byte(o.Role), machine.Definition...))
	return fmt.Sprintf("%s%x", o.MachinePrefix, hash[:16]), machine.Definition, nil
}

// Machine implements runs.Orchestrator. A machine is named by its content, so
// it is never updated, and an execution never meets a definition but its own.
func (o *Orchestrator) Machine(version *versions.Loaded) (string, error) {
	arn, _, err := o.compile(version)
	return arn, err
}

// Start implements runs.Orchestrator. The machine is created when it is found
// missing, since an account may create only about one a second.
func (o *Orchestrator) Start(ctx context.Context, run *runs.Run, version *versions.Loaded) error {
	input, err := json.Marshal(run.MachineInput())
	if err != nil {
		return err
	}
	start := &sfn.StartExecutionInput{StateMachineArn: &run.Machine, Name: new(run.ExecutionName()), Input: new(string(input))}
	const attempts = 6 // a new machine takes a moment to be seen
	for attempt := range attempts {
		_, err = o.Client.StartExecution(ctx, start)
		if !is(err, "StateMachineDoesNotExist") {
			break
		}
		if attempt == 0 {
			if err := o.create(ctx, version); err != nil {
				return err
			}
		}
		select {
		case <-time.After(time.Duration(attempt) * 500 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if is(err, "ExecutionAlreadyExists") {
		return nil
	}
	return err
}

func (o *Orchestrator) create(ctx context.Context, version *versions.Loaded) error {
	arn, definition, err := o.compile(version)
	if err != nil {
		return err
	}
	_, err = o.Client.CreateStateMachine(ctx, &sfn.CreateStateMachineInput{
		Name: new(arn[strings.LastIndex(arn, ":")+1:]), Definition: new(string(definition)), RoleArn: &o.Role, Type: types.StateMachineTypeStandard,
	})
	if is(err, "StateMachineAlreadyExists") {
		return nil
	}
	return err
}

// ExecutionARN is the ARN of the run's latest execution.
func ExecutionARN(run *runs.Run) string {
	return strings.Replace(run.Machine, ":stateMachine:", ":execution:", 1) + ":" + run.ExecutionName()
}

// Inspect implements runs.Orchestrator.
func (o *Orchestrator) Inspect(ctx context.Context, run *runs.Run) (runs.Execution, error) {
	const timeToAppear = time.Minute
	execution, err := o.Client.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: new(ExecutionARN(run))})
	switch missing := is(err, "ExecutionDoesNotExist", "StateMachineDoesNotExist"); {
	case missing && o.Now().Sub(run.EpochAt) < timeToAppear:
		return runs.Execution{Alive: true}, nil
	case missing:
		return runs.Execution{Failure: "the execution could not be started; the dispatch function's log has the cause"}, nil
	case err != nil:
		return runs.Execution{}, err
	}
	return Ended(string(execution.Status), aws.ToString(execution.Error), aws.ToString(execution.Cause)), nil
}

// Ended reads an execution's status. Being stopped is no failure of the execution's own.
func Ended(status, name, cause string) runs.Execution {
	if status == "FAILED" || status == "TIMED_OUT" {
		return runs.Execution{Failure: jsonvalue.Shorten(status+": "+name+" "+cause, 1000)}
	}
	return runs.Execution{Alive: status == "RUNNING"}
}

// Stop implements runs.Orchestrator.
func (o *Orchestrator) Stop(ctx context.Context, run *runs.Run) error {
	_, err := o.Client.StopExecution(ctx, &sfn.StopExecutionInput{ExecutionArn: new(ExecutionARN(run)), Error: new("Stopped")})
	if is(err, "ExecutionDoesNotExist") {
		return nil
	}
	return err
}

// Wake implements runs.Orchestrator. A token that was used and one that expired cannot be told apart.
func (o *Orchestrator) Wake(ctx context.Context, token string) error {
	_, err := o.Client.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: &token, Output: new("{}")})
	if is(err, "TaskTimedOut", "TaskDoesNotExist", "InvalidToken") {
		return runs.ErrTokenClosed
	}
	return err
}

func is(err error, codes ...string) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode())
}
