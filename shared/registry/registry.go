// Package registry keeps the workspace file that was applied to a server.
package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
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

// Apply replaces the workspace's file, unless it is a dry run, and returns what that changes.
func (r *Registry) Apply(ctx context.Context, by auth.Principal, text []byte, dryRun bool) (changes []Change, _ finding.List, _ error) {
	config, findings := workspace.Parse(workspace.FileName, text)
	findings = workspace.ToStore(findings)
	if err := findings.Err(); err != nil {
		return nil, findings, err
	}
	root := document.Parse(workspace.FileName, text, finding.NewReport())
	if len(root.JSON()) > maxBytes {
		return nil, findings, fault.New(fault.Validation, "too_large", "the workspace file has more than %d KiB", maxBytes>>10)
	}
	session := store.NewSession(r.Table)
	err := session.Update(ctx, func(tx *store.Tx) error {
		current, err := store.Read[record](ctx, session, keyOf(by.Workspace))
		allowing, refusal := checkPrograms(ctx, session, by.Workspace, config)
		if err = cmp.Or(err, refusal); err != nil {
			return err
		}
		var before any = map[string]any{}
		earlier := &workspace.Config{}
		if current != nil {
			before, err = jsonvalue.Decode(current.Config)
			earlier, _ = workspace.Parse(workspace.FileName, current.Config) // one that is no longer valid can still be replaced
		}
		changes = differences("", before, root.Value())
		if err = cmp.Or(err, checkSignIn(by, changes)); !dryRun {
			if allowing != nil {
				allowing.Hold(tx)
			}
			tx.Put(keyOf(by.Workspace), record{root.JSON(), by.Name, r.Now()})
			details := describe(changes, earlier.Policy.Waivers, config.Policy.Waivers)
			auditlog.Append(tx, by.Workspace, by.Author().Did(r.Now(), "workspace.applied", by.Workspace, details))
		}
		return err
	})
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
