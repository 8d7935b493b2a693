// Package registry keeps the workspace file that was applied to a server.
package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

// maxBytes keeps the file in one item.
const maxBytes = 256 << 10

// Registry implements workspace.Registry.
type Registry struct {
	Table store.Table
	Now   func() time.Time
	// OnLambda and HasLayer say where tools will run.
	OnLambda, HasLayer bool
	// Disk, if set, has the default workspace's file for as long as none was applied.
	Disk Disk

	applying sync.Mutex
}

type record struct {
	Config    json.RawMessage `json:"config"`
	AppliedBy string          `json:"applied_by"`
	AppliedAt time.Time       `json:"applied_at"`
}

// Change is one setting that differs. It names the setting only, whose value may be private.
type Change struct {
	Kind string `json:"kind" enum:"added,changed,removed"`
	Path string `json:"path"`
}

func keyOf(name string) store.Key {
	return store.Key{Partition: store.Partition(name, "config"), Sort: "current"}
}

// Applied returns the workspace's file, or nil if none was applied.
func (r *Registry) Applied(ctx context.Context, name string) (*workspace.Config, error) {
	current, err := store.Read[record](ctx, store.NewSession(r.Table), keyOf(name))
	if current == nil {
		return nil, err
	}
	config, findings := workspace.Parse(workspace.FileName, current.Config)
	return config, findings.Err()
}

// Config implements workspace.Registry. A server reads no files, so it ignores the path.
func (r *Registry) Config(ctx context.Context, name, _ string) (*workspace.Config, error) {
	config, err := r.Applied(ctx, name)
	if config == nil {
		config = &workspace.Config{}
	}
	config.OnLambda, config.HasLayer = r.OnLambda, r.HasLayer
	return config, err
}

// Replacement is a new workspace file.
type Replacement struct {
	Text []byte
	// Revision, if set, is that of the WorkspaceFile which was edited. The text then goes where that is kept.
	Revision string
	DryRun   bool
}

// Apply replaces the workspace's file, unless it is a dry run, and returns what that changes.
func (r *Registry) Apply(ctx context.Context, by auth.Principal, next Replacement) (changes []Change, _ finding.List, _ error) {
	config, findings := workspace.Parse(workspace.FileName, next.Text)
	findings = workspace.ToStore(findings)
	if err := findings.Err(); err != nil {
		return nil, findings, err
	}
	root := document.Parse(workspace.FileName, next.Text, finding.NewReport())
	if len(root.JSON()) > maxBytes {
		return nil, findings, fault.New(fault.Validation, "too_large", "the workspace file has more than %d KiB", maxBytes>>10)
	}
	// The store's own conflicts do not cover a file on disk.
	r.applying.Lock()
	defer r.applying.Unlock()
	var current kept
	session := store.NewSession(r.Table)
	err := session.Update(ctx, func(tx *store.Tx) (err error) {
		current, err = r.read(ctx, session, by.Workspace, next.Revision != "")
		allowing, refusal := checkPrograms(ctx, session, by.Workspace, config)
		if err = cmp.Or(err, refusal, current.requireRevision(next.Revision)); err != nil {
			return err
		}
		// One that is no longer valid can still be replaced.
		earlier := workspace.Decode(current.root(), finding.NewReport())
		changes = differences("", current.value(), root.Value())
		if err := checkSignIn(by, changes); err != nil || next.DryRun {
			return err
		}
		if allowing != nil {
			allowing.Hold(tx)
		}
		if current.path == "" {
			tx.Put(keyOf(by.Workspace), record{root.JSON(), by.Name, r.Now()})
		}
		details := describe(changes, earlier.Policy.Waivers, config.Policy.Waivers)
		auditlog.Append(tx, by.Workspace, by.Author().Did(r.Now(), "workspace.applied", by.Workspace, details))
		return nil
	})
	if err == nil && current.path != "" && !next.DryRun {
		err = r.Disk.WriteFile(next.Text)
	}
	return changes, findings, err
}

func differences(path string, before, after any) []Change {
	changes := []Change{}
	old, wasObject := before.(map[string]any)
	fresh, isObject := after.(map[string]any)
	if (!wasObject && before != nil) || (!isObject && after != nil) {
		if jsonvalue.Text(before) != jsonvalue.Text(after) {
			changes = append(changes, Change{"changed", path})
		}
		return changes
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(fresh))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		_, was := old[key]
		_, is := fresh[key]
		// The sections at the top are looked into even when they are new.
		switch below := strings.TrimPrefix(path+"."+key, "."); {
		case (was && is) || path == "":
			changes = append(changes, differences(below, old[key], fresh[key])...)
		case is:
			changes = append(changes, Change{"added", below})
		default:
			changes = append(changes, Change{"removed", below})
		}
	}
	return changes
}
