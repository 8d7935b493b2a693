// Package versions keeps workflow definitions. Versions are only ever added.
package versions

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/knowledge"
	"agentforge/shared/store"
	"agentforge/shared/validate"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Head is a workflow: its name, and which versions matter.
type Head struct {
	Name   string `json:"name"`
	Latest int    `json:"latest_version"`
	Active int    `json:"active_version,omitempty"`
}

// Version is one saved definition.
type Version struct {
	Workflow  string      `json:"workflow"`
	Number    int         `json:"number"`
	Digest    string      `json:"digest"`
	Source    store.Value `json:"source"`
	CreatedBy string      `json:"created_by"`
	CreatedAt time.Time   `json:"created_at"`
	// Defaults are the workspace's at the time, so that a later change alters no run.
	Defaults workspace.Defaults `json:"defaults"`
	// ConfigPath is the workspace file that it was pushed with, if any.
	ConfigPath string `json:"config_path,omitempty"`
}

// Service saves, activates and loads versions.
type Service struct {
	Table    store.Table
	Blobs    store.Blobs
	Registry workspace.Registry
	Now      func() time.Time

	cache cache
}

func headKey(workspace, name string) store.Key {
	return store.Key{Partition: store.Partition(workspace, "workflows"), Sort: name}
}

func versionKey(workspace, name string, number int) store.Key {
	return store.Key{Partition: store.Partition(workspace, "workflow", name), Sort: fmt.Sprintf("%010d", number)}
}

// Draft is a definition to be saved.
type Draft struct {
	Workspace, Name, Author, ConfigPath string
	Source                              workflow.Source
}

// Check validates a definition against its workspace, and pins the saved workflows that it calls.
func (s *Service) Check(ctx context.Context, draft *Draft) (*workflow.Program, *workspace.Config, finding.List, error) {
	config, err := s.Registry.Config(ctx, draft.Workspace, draft.ConfigPath)
	if err == nil {
		config, err = knowledge.WithDatasets(ctx, s.Table, draft.Workspace, config)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	draft.Source, err = workflow.Pin(draft.Source, func(name string, number int) (*workflow.Source, error) {
		return s.find(ctx, draft.Workspace, name, number)
	})
	program, findings := validate.Check(draft.Source, config)
	return program, config, findings, err
}

// find returns a version's definition, or nil. Number 0 is the active version, or the latest if none is.
func (s *Service) find(ctx context.Context, workspace, name string, number int) (*workflow.Source, error) {
	head, err := s.Head(ctx, workspace, name)
	var source workflow.Source
	if err == nil {
		_, source, err = s.Get(ctx, workspace, name, cmp.Or(number, head.Active, head.Latest))
	}
	if fault.Is(err, "not_found") {
		return nil, nil
	}
	return &source, err
}

// Push validates a definition and saves it as the next version. With errors, it returns a *finding.Invalid.
func (s *Service) Push(ctx context.Context, draft Draft) (*Version, finding.List, error) {
	program, config, findings, err := s.Check(ctx, &draft)
	if err != nil {
		return nil, nil, err
	}
	if program != nil && program.Name != draft.Name {
		report := finding.NewReport()
		report.Error(program.At, "name_mismatch", fmt.Sprintf("the definition is called %q, but was sent to %q", program.Name, draft.Name),
			"change one of the names")
		findings = append(report.List(), findings...)
	}
	if err := findings.Err(); err != nil {
		return nil, findings, err
	}
	version := &Version{
		Workflow: draft.Name, Digest: program.Digest, CreatedBy: draft.Author, CreatedAt: s.Now(),
		Defaults: config.Defaults, ConfigPath: draft.ConfigPath,
	}
	if version.Source, err = store.PutValue(ctx, s.Blobs, draft.Workspace+"/workflows/"+draft.Name, draft.Source); err != nil {
		return nil, nil, err
	}
	session := store.NewSession(s.Table)
	return version, findings, session.Update(ctx, func(tx *store.Tx) error {
		head, err := store.Read[Head](ctx, session, headKey(draft.Workspace, draft.Name))
		if head == nil {
			head = &Head{Name: draft.Name}
		}
		head.Latest++
		version.Number = head.Latest
		tx.Put(headKey(draft.Workspace, draft.Name), head)
		tx.Put(versionKey(draft.Workspace, draft.Name, version.Number), version)
		return err
	})
}

// Activate makes a version the one that runs by default, if nothing blocks it.
func (s *Service) Activate(ctx context.Context, workspace, name string, number int) (*Version, finding.List, error) {
	version, source, err := s.Get(ctx, workspace, name, number)
	if err != nil {
		return nil, nil, err
	}
	config, err := s.Registry.Config(ctx, workspace, version.ConfigPath)
	if err == nil {
		config, err = knowledge.WithDatasets(ctx, s.Table, workspace, config)
	}
	if err != nil {
		return nil, nil, err
	}
	pinned := *config
	pinned.Defaults = version.Defaults
	_, findings := validate.Check(source, &pinned)
	if err := findings.ForActivation().Err(); err != nil {
		return nil, nil, err
	}
	_, err = s.setActive(ctx, workspace, name, number)
	return version, findings, err
}

// Deactivate leaves the workflow with no active version. Runs in flight go on.
func (s *Service) Deactivate(ctx context.Context, workspace, name string) (*Head, error) {
	return s.setActive(ctx, workspace, name, 0)
}

func (s *Service) setActive(ctx context.Context, workspace, name string, number int) (head *Head, err error) {
	session := store.NewSession(s.Table)
	err = session.Update(ctx, func(tx *store.Tx) error {
		if head, err = readHead(ctx, session, workspace, name); err != nil {
			return err
		}
		head.Active = number
		tx.Put(headKey(workspace, name), head)
		return nil
	})
	return head, err
}

// Head returns a workflow.
func (s *Service) Head(ctx context.Context, workspace, name string) (*Head, error) {
	return readHead(ctx, store.NewSession(s.Table), workspace, name)
}

func readHead(ctx context.Context, session *store.Session, workspace, name string) (*Head, error) {
	head, err := store.Read[Head](ctx, session, headKey(workspace, name))
	if head == nil && err == nil {
		return nil, fault.New(fault.Validation, "not_found", "there is no workflow %q; push it first", name)
	}
	return head, err
}

// Get returns a version and its definition.
func (s *Service) Get(ctx context.Context, workspace, name string, number int) (version *Version, source workflow.Source, err error) {
	if version, err = store.Read[Version](ctx, store.NewSession(s.Table), versionKey(workspace, name, number)); err != nil {
		return nil, source, err
	}
	if version == nil {
		return nil, source, fault.New(fault.Validation, "not_found", "there is no version %d of the workflow %q", number, name)
	}
	err = version.Source.Decode(ctx, s.Blobs, &source)
	return version, source, err
}

// Heads lists workflows by name.
func (s *Service) Heads(ctx context.Context, workspace, after string, limit int) ([]*Head, string, error) {
	return store.List[Head](ctx, s.Table, store.Query{Partition: headKey(workspace, "").Partition, After: after, Limit: limit})
}

// List lists a workflow's versions, newest first.
func (s *Service) List(ctx context.Context, workspace, name, after string, limit int) ([]*Version, string, error) {
	query := store.Query{Partition: versionKey(workspace, name, 0).Partition, After: after, Limit: limit, Descending: true}
	return store.List[Version](ctx, s.Table, query)
}
