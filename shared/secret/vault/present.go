package vault

import (
	"context"

	"agentforge/shared/secret"
	"agentforge/shared/store"
)

// Present returns those of the names that are set, in the workspace or in ambient, which may be nil.
func Present(ctx context.Context, table store.Table, ambient secret.Source, workspace string, names []string) (present []string, _ error) {
	records, err := read(ctx, store.NewSession(table), workspace)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		_, set := records[name]
		if !set && ambient != nil {
			value, err := ambient.Secret(ctx, workspace, name)
			if err != nil {
				return nil, err
			}
			set = value != ""
		}
		if set {
			present = append(present, name)
		}
	}
	return present, nil
}
