package stack

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/document"
	"agentforge/shared/drafting"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
)

// standingBy takes a run as far as its first epoch, and leaves the driving to whoever sends the event.
type standingBy struct {
	runs.Orchestrator
	service *runs.Service
}

func (s standingBy) Enqueue(ctx context.Context, message runs.Dispatch) error {
	return s.service.Dispatch(ctx, message)
}

func (standingBy) Start(context.Context, *runs.Run, *versions.Loaded) error { return nil }

// SampleEvent returns a function's event from infra/events, with RUN_ID replaced by a fresh scripted run for it to work on.
func (s Stack) SampleEvent(ctx context.Context, root, function string) ([]byte, error) {
	files := map[string][]byte{function + ".json": nil, "workflow.yaml": nil, "script.yaml": nil}
	for name := range files {
		var err error
		if files[name], err = os.ReadFile(filepath.Join(root, "infra", "events", name)); err != nil {
			return nil, err
		}
	}
	services, err := s.Connect(ctx)
	if err != nil {
		return nil, err
	}
	source := workflow.Bundle("workflow.yaml", files["workflow.yaml"], os.DirFS(filepath.Join(root, "infra", "events")))
	draft := versions.Draft{Workspace: auth.DefaultWorkspace, Name: "sample", Author: auditlog.Author{Actor: "sample"}, Source: source}
	version, _, err := services.Runs.Versions.Push(ctx, draft)
	if err != nil {
		return nil, err
	}
	idle := standingBy{services.Runs.Orchestrator, services.Runs}
	services.Runs.Queue, services.Runs.Orchestrator = idle, idle
	var run runs.Ref
	if function == nodes.BuilderType.Function() {
		run, _, err = drafting.Start(ctx, services.Runs, drafting.Order{
			Workspace: auth.DefaultWorkspace, Author: draft.Author,
			Request: drafting.Request{Description: "Greet me", Script: []byte(`{"models": {"builder": [{"text": "In which language?"}]}}`)},
		})
	} else {
		run, _, err = services.Runs.Start(ctx, runs.Order{
			Workspace: auth.DefaultWorkspace, Workflow: "sample", Version: version.Number, StartedBy: "sample", Input: map[string]any{"text": "hello"},
			Script: document.Parse("script.yaml", files["script.yaml"], finding.NewReport()).JSON(),
		})
	}
	return bytes.ReplaceAll(files[function+".json"], []byte("RUN_ID"), []byte(run.ID)), err
}
