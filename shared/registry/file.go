package registry

import (
	"context"
	"time"

	"agentforge/shared/auth"
	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

// Disk is the port to a workspace file that is used without having been applied.
type Disk interface {
	// ReadFile returns no path if there is no file.
	ReadFile() (path string, text []byte, err error)
	WriteFile(text []byte) error
}

// WorkspaceFile is the file, for editing.
type WorkspaceFile struct {
	Definition string    `json:"definition" doc:"One that was applied is JSON, without its comments. Empty if there is none."`
	Revision   string    `json:"revision"`
	Path       string    `json:"path,omitempty" doc:"Set if it is a file on the embedded runtime's machine."`
	AppliedBy  string    `json:"applied_by,omitempty"`
	AppliedAt  time.Time `json:"applied_at,omitzero"`
}

// kept is the file as it is now: applied, on disk or absent.
type kept struct {
	record
	path string
	text []byte
}

func (r *Registry) read(ctx context.Context, session *store.Session, name string, orOnDisk bool) (current kept, err error) {
	applied, err := store.Read[record](ctx, session, keyOf(name))
	switch {
	case applied != nil:
		current.record, current.text = *applied, applied.Config
	case err == nil && orOnDisk && r.Disk != nil && name == auth.DefaultWorkspace:
		current.path, current.text, err = r.Disk.ReadFile()
	}
	return current, err
}

// root is nil if there is no file, or it cannot be read.
func (k kept) root() *document.Node {
	return document.Parse(workspace.FileName, k.text, finding.NewReport())
}

func (k kept) value() any {
	if root := k.root(); root != nil && root.Kind == document.Map {
		return root.Value()
	}
	return map[string]any{}
}

func (k kept) revision() string { return jsonvalue.Hash([]string{k.path, string(k.text)}) }

func (k kept) requireRevision(revision string) error {
	if revision != "" && revision != k.revision() {
		return fault.New(fault.Validation, "changed_meanwhile", "the workspace file has changed since it was read; read it again, and repeat your change")
	}
	return nil
}

// File returns the file that a definition gets if it names none.
func (r *Registry) File(ctx context.Context, name string) (WorkspaceFile, error) {
	current, err := r.read(ctx, store.NewSession(r.Table), name, true)
	if err != nil {
		return WorkspaceFile{}, err
	}
	// Only a file on disk can have a credential in clear, and only a valid one is searched for them.
	if current.path != "" {
		_, findings := workspace.Parse(current.path, current.text)
		if err := workspace.ToStore(findings).Err(); err != nil {
			return WorkspaceFile{}, fault.New(fault.Validation, "invalid_config", "the workspace file is not shown until this is corrected in it: %v", err)
		}
	}
	return WorkspaceFile{string(document.ToUTF8(current.text)), current.revision(), current.path, current.AppliedBy, current.AppliedAt}, nil
}
