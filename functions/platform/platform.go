// Package platform wires a Lambda to the stack that template.yaml describes.
package platform

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"agentforge/shared/code/remote"
	"agentforge/shared/invoke"
	"agentforge/shared/invoke/awslambda"
	"agentforge/shared/knowledge"
	"agentforge/shared/links"
	"agentforge/shared/logs"
	"agentforge/shared/registry"
	"agentforge/shared/runs"
	"agentforge/shared/runs/sqsqueue"
	"agentforge/shared/runs/stepfunctions"
	"agentforge/shared/secret/secretsmanager"
	"agentforge/shared/secret/vault"
	"agentforge/shared/step"
	"agentforge/shared/store/bucket"
	"agentforge/shared/store/dynamo"
	"agentforge/shared/userfunction"
	"agentforge/shared/versions"
	"agentforge/statemachines/task"
)

// Stack is a stack's services. What a function may do with them is up to its role.
type Stack struct {
	Runs     *runs.Service
	Registry *registry.Registry
	Bucket   *bucket.Bucket

	Config  aws.Config
	setting func(name string) string
}

// lambdas is runs.Workers where nobody can tell whether an invocation lives, so a claim lasts until its deadline.
type lambdas struct{}

func (lambdas) Self() string      { return "" }
func (lambdas) Alive(string) bool { return true }

// Connect returns the stack whose settings are the functions' environment variables.
func Connect(config aws.Config, setting func(name string) string) *Stack {
	now := func() time.Time { return time.Now().UTC() }
	table := dynamo.New(config, setting("AGENTFORGE_TABLE"))
	applied := &registry.Registry{Table: table, Now: now, OnLambda: true, HasLayer: setting("AGENTFORGE_TOOL_LAYERS") != ""}
	s := &Stack{Registry: applied, Bucket: bucket.New(config, setting("AGENTFORGE_BUCKET")), Config: config, setting: setting}
	queues := sqs.NewFromConfig(config)
	s.Runs = &runs.Service{
		Queue:  &sqsqueue.Queue{Client: queues, URL: setting("AGENTFORGE_QUEUE")},
		Alarms: &sqsqueue.Queue{Client: queues, URL: setting("AGENTFORGE_ALARM_QUEUE")},
		Table:  table, Blobs: s.Bucket, Workers: lambdas{}, Now: now,
		Versions: &versions.Service{Table: table, Blobs: s.Bucket, Registry: s.Registry, Now: now},
		Orchestrator: &stepfunctions.Orchestrator{
			Client: sfn.NewFromConfig(config), Now: now,
			MachinePrefix: setting("AGENTFORGE_MACHINE_PREFIX"), FunctionPrefix: setting("AGENTFORGE_FUNCTION_PREFIX"), Role: setting("AGENTFORGE_MACHINE_ROLE"),
		},
	}
	return s
}

// Load is Connect for a Lambda's main, which can do nothing without it.
func Load() *Stack {
	slog.SetDefault(logs.New(os.Stdout, logs.JSON, slog.LevelInfo))
	loaded, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		slog.Error("the AWS configuration cannot be loaded", "error", err)
		os.Exit(1)
	}
	return Connect(loaded, os.Getenv)
}

// Secrets returns the workspaces' secrets.
func (s *Stack) Secrets() *secretsmanager.Store {
	return secretsmanager.New(s.Config, s.setting("AGENTFORGE_SECRET_PREFIX"))
}

// Vault manages the workspaces' secrets, and recognises them without reading them.
func (s *Stack) Vault() *vault.Vault {
	return &vault.Vault{Table: s.Runs.Table, Store: s.Secrets(), Key: s.OwnSecret("AGENTFORGE_SIGNING_KEY"), Now: s.Runs.Now}
}

// OwnSecret returns a reader of one of the stack's own secrets, whose ARN is in the named setting.
func (s *Stack) OwnSecret(setting string) func(context.Context) (string, error) {
	secrets := s.Secrets()
	return func(ctx context.Context) (string, error) { return secrets.Read(ctx, s.setting(setting)) }
}

// Links returns the signer of links.
func (s *Stack) Links() *links.Signer {
	return &links.Signer{Key: s.OwnSecret("AGENTFORGE_SIGNING_KEY"), Now: s.Runs.Now}
}

// Env is what a node that calls nothing runs against.
func (s *Stack) Env() *step.Env { return &step.Env{Runs: s.Runs, Registry: s.Registry} }

// CallingEnv is what a node that calls models or tools runs against.
func (s *Stack) CallingEnv() *step.Env {
	return &step.Env{Runs: s.Runs, Registry: s.Registry, Secrets: s.Secrets()}
}

// Knowledge returns the workspaces' datasets.
func (s *Stack) Knowledge() *knowledge.Library { return knowledge.New(s.Runs.Table, s.Runs.Now) }

// Lambdas calls other functions.
func (s *Stack) Lambdas() invoke.Invoker { return awslambda.New(s.Config) }

// Function is the ARN of one of the stack's functions.
func (s *Stack) Function(name string) string { return s.setting("AGENTFORGE_FUNCTION_PREFIX") + name }

// UserFunctions runs users' code, Starlark in the code function.
func (s *Stack) UserFunctions() userfunction.Caller {
	lambdas := s.Lambdas()
	return userfunction.Caller{Starlark: remote.Runner{Invoker: lambdas, Function: s.Function("code")}, Lambdas: lambdas}
}

// Start serves a handler, in any form that lambda.Start takes.
func Start(handler any) { lambda.Start(logged{lambda.NewHandler(handler)}) }

// logged logs real errors, for the alarm. Lambda's own count of errors includes those that only steer a machine.
type logged struct{ lambda.Handler }

func (l logged) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	if invocation, known := lambdacontext.FromContext(ctx); known {
		ctx = logs.With(ctx, "function", lambdacontext.FunctionName, "request_id", invocation.AwsRequestID)
	}
	response, err := l.Handler.Invoke(ctx, payload)
	if _, steers := errors.AsType[messages.InvokeResponse_Error](err); err != nil && !steers {
		var request task.Request
		_ = json.Unmarshal(payload, &request) // any other payload names no run
		ctx = logs.With(ctx, "workspace", request.Execution.Workspace, "run", request.Execution.Run, "node", request.Node)
		slog.ErrorContext(ctx, "an invocation failed", "error", err)
	}
	return response, err
}
