package drafting

import (
	"context"
	"errors"
	"maps"

	"agentforge/shared/auditlog"
	"agentforge/shared/drafting/prompt"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/knowledge"
	"agentforge/shared/runs"
	"agentforge/shared/store"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Shelf is all that one run of the builder can do with a workspace's definitions: read them, check one, and save one draft.
type Shelf struct {
	saved      *versions.Service
	run        runs.Ref
	configPath string
}

// NewShelf returns the shelf of a run.
func NewShelf(saved *versions.Service, run runs.Ref, configPath string) Shelf {
	return Shelf{saved, run, configPath}
}

// Receipt names the draft that a run has saved.
type Receipt struct {
	Workflow string `json:"workflow"`
	Version  int    `json:"version"`
	Digest   string `json:"digest"`
}

// Contents lists the saved workflows, and the roster's agents.
func (s Shelf) Contents(ctx context.Context) (workflows, agents []prompt.Entry, _ error) {
	heads, _, headsErr := s.saved.In(s.run.Workspace).Heads(ctx, "", 0)
	roster, _, rosterErr := s.saved.Roster().In(s.run.Workspace).Heads(ctx, "", 0)
	for _, head := range heads {
		workflows = append(workflows, prompt.Entry{Name: head.Name})
	}
	for _, agent := range roster {
		if !agent.Archived {
			agents = append(agents, prompt.Entry{Name: agent.Name, Description: agent.Description})
		}
	}
	return workflows, agents, errors.Join(headsErr, rosterErr)
}

// WithDatasets returns a workspace file with the datasets that exist.
func (s Shelf) WithDatasets(ctx context.Context, config *workspace.Config) (*workspace.Config, error) {
	return knowledge.WithDatasets(ctx, s.saved.Table, s.run.Workspace, config)
}

// Source returns a text with the files of what a request revises.
func (s Shelf) Source(ctx context.Context, brief Brief, text string) (workflow.Source, error) {
	source := workflow.Source{Name: "draft.yaml", Text: []byte(text), Files: map[string][]byte{}}
	if brief.Workflow != "" {
		_, saved, err := s.saved.Get(ctx, s.run.Workspace, brief.Workflow, brief.Version)
		if err != nil {
			return source, err
		}
		maps.Copy(source.Files, saved.Files)
	}
	for path, content := range brief.Files {
		source.Files[path] = []byte(content)
	}
	return source, nil
}

// Check validates and audits a definition, and adds to it the saved workflows and agents that it names.
func (s Shelf) Check(ctx context.Context, source *workflow.Source) (*workflow.Program, *workspace.Config, finding.List, error) {
	draft := versions.Draft{Workspace: s.run.Workspace, ConfigPath: s.configPath, Source: *source}
	program, config, verdict, err := s.saved.Check(ctx, &draft)
	*source = draft.Source
	return program, config, verdict.Findings, err
}

// Save saves the run's draft, in the name of who asked. The receipt is written with the version, so a repeat saves nothing.
func (s Shelf) Save(ctx context.Context, brief Brief, name string, source workflow.Source) (*Receipt, error) {
	_, _, err := s.saved.Push(ctx, versions.Draft{
		Workspace: s.run.Workspace, Name: name, ConfigPath: s.configPath, Source: source,
		Author: auditlog.Author{Actor: brief.Actor, KeyID: brief.KeyID, Via: "builder"},
		Claim: func(tx *store.Tx, version *versions.Version) error {
			if earlier, err := store.Read[Receipt](ctx, tx.Session(), s.receiptKey()); err != nil || earlier != nil {
				return errors.Join(err, errors.New("the draft is saved already"))
			}
			if brief.New && version.Number > 1 {
				return NameTaken(name)
			}
			tx.Put(s.receiptKey(), Receipt{name, version.Number, version.Digest})
			return nil
		},
	})
	receipt, readErr := s.receipt(ctx)
	if invalid, is := errors.AsType[*finding.Invalid](err); is && receipt == nil {
		return nil, fault.New(fault.Validation, "invalid_definition", "the workspace has changed meanwhile: %v", invalid)
	} else if receipt == nil {
		return nil, errors.Join(err, readErr)
	}
	return receipt, nil
}

// NameTaken is the fault for a new workflow whose name is another's.
func NameTaken(name string) error {
	return fault.New(fault.Validation, "already_exists", "there is a workflow %q already; revise that, or choose another name", name)
}

func (s Shelf) receiptKey() store.Key {
	return store.Key{Partition: store.Partition(s.run.Workspace, "run", s.run.ID), Sort: "draft"}
}

func (s Shelf) receipt(ctx context.Context) (*Receipt, error) {
	return store.Read[Receipt](ctx, store.NewSession(s.saved.Table), s.receiptKey())
}
