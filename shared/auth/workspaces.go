package auth

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/fault"
	"agentforge/shared/store"
)

// DefaultWorkspace is the workspace of a runtime's own owner. It always exists, and has no record.
const DefaultWorkspace = "default"

// NoWorkspace starts the partitions that belong to no workspace. No workspace's name starts with _.
const NoWorkspace = "_system"

const workspacesPartition = NoWorkspace + "#workspaces"

var workspacePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// Workspace is a team's or an environment's share of a server.
type Workspace struct {
	Name      string    `json:"name"`
	Programs  bool      `json:"allow_programs" doc:"It may register stdio servers, commands and Lambdas, which can reach beyond it."`
	CreatedBy string    `json:"created_by,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

var defaultWorkspace = Workspace{Name: DefaultWorkspace, Programs: true}

func workspaceKey(name string) store.Key {
	return store.Key{Partition: workspacesPartition, Sort: name}
}

// FindWorkspace returns a workspace, or nil. The name may be anything that a stranger sent.
func FindWorkspace(ctx context.Context, session *store.Session, name string) (*Workspace, error) {
	switch {
	case name == DefaultWorkspace:
		return new(defaultWorkspace), nil
	case !workspacePattern.MatchString(name):
		return nil, nil
	}
	return store.Read[Workspace](ctx, session, workspaceKey(name))
}

// ListWorkspaces returns the default workspace, and then the others by name.
func ListWorkspaces(ctx context.Context, table store.Table) ([]*Workspace, error) {
	others, _, err := store.List[Workspace](ctx, table, store.Query{Partition: workspacesPartition})
	return append([]*Workspace{new(defaultWorkspace)}, others...), err
}

// Workspaces lists the names of all workspaces.
func Workspaces(ctx context.Context, table store.Table) ([]string, error) {
	all, err := ListWorkspaces(ctx, table)
	names := make([]string, len(all))
	for i, workspace := range all {
		names[i] = workspace.Name
	}
	return names, err
}

// RequireHost refuses all but an owner of the default workspace, to whom the server itself belongs.
func (p Principal) RequireHost(what string) error {
	if p.Workspace != DefaultWorkspace {
		return Forbidden("%s needs the role owner in the workspace %s, and %s belongs to %s", what, DefaultWorkspace, p.Name, p.Workspace)
	}
	return p.Require(Own, what)
}

// CreateWorkspace makes a workspace, and returns the key of its owner.
func (k *Keys) CreateWorkspace(ctx context.Context, by Principal, wanted Workspace) (_ Workspace, key string, err error) {
	if !workspacePattern.MatchString(wanted.Name) {
		return wanted, "", fault.New(fault.Validation, "invalid_request", "a workspace's name has up to 40 lower-case letters, digits and hyphens, such as staging")
	}
	wanted.CreatedBy, wanted.CreatedAt = by.Name, k.Now()
	session := store.NewSession(k.Table)
	err = session.Update(ctx, func(tx *store.Tx) error {
		if known, err := FindWorkspace(ctx, session, wanted.Name); known != nil || err != nil {
			return cmp.Or[error](err, fault.New(fault.Validation, "already_exists", "there is a workspace %s already; choose another name", wanted.Name))
		}
		tx.Put(workspaceKey(wanted.Name), wanted)
		auditlog.Append(tx, wanted.Name, logHosting(tx, by, wanted.CreatedAt, "workspace.created", wanted))
		_, key = k.issue(tx, wanted.Name, asHost(by), Key{Name: string(Owner), Role: Owner})
		return nil
	})
	return wanted, key, err
}

// Hold rewrites a workspace that the transaction has read, so that the transaction cannot succeed beside a change of its settings.
func (w *Workspace) Hold(tx *store.Tx) {
	if w.Name != DefaultWorkspace {
		tx.Put(workspaceKey(w.Name), w)
	}
}

// AllowPrograms says whether a workspace may register programs. Before it takes that away, it calls requireNone.
// Whatever registers a program holds the workspace, so none can come in between.
func (k *Keys) AllowPrograms(ctx context.Context, by Principal, name string, allowed bool, requireNone func() error) (changed *Workspace, err error) {
	if name == DefaultWorkspace {
		return nil, fault.New(fault.Validation, "invalid_request", "the workspace %s may always register programs", name)
	}
	session := store.NewSession(k.Table)
	err = session.Update(ctx, func(tx *store.Tx) (err error) {
		if changed, err = FindWorkspace(ctx, session, name); changed == nil {
			return cmp.Or[error](err, fault.New(fault.Validation, "not_found", "there is no workspace %q; agentforge workspaces list has the names", name))
		}
		if changed.Programs != allowed {
			changed.Programs = allowed
			tx.Put(workspaceKey(name), changed)
			auditlog.Append(tx, name, logHosting(tx, by, k.Now(), "workspace.changed", *changed))
		}
		if allowed {
			return nil
		}
		return requireNone()
	})
	return changed, err
}

// asHost names the server's owner in the log of another workspace, where the name alone could be a member's.
func asHost(by Principal) auditlog.Author {
	return auditlog.Author{Actor: by.Name, Via: "workspace:" + by.Workspace}
}

// logHosting logs what the server's owner does to a workspace, and returns the entry for that workspace's own log.
func logHosting(tx *store.Tx, by Principal, at time.Time, action string, to Workspace) auditlog.Entry {
	details := auditlog.Details{"allow_programs": to.Programs}
	auditlog.Append(tx, by.Workspace, by.Author().Did(at, action, to.Name, details))
	return asHost(by).Did(at, action, to.Name, details)
}
