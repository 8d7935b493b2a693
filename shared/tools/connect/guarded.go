package connect

import (
	"context"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/secret/leak"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/workspace"
)

// guarded refuses a write whose credential was redacted on its way here. Else a password could be set to the mark.
type guarded struct {
	toolport.Session
	config *workspace.Config
	server string
}

func (g guarded) Call(ctx context.Context, tool string, arguments map[string]any, idempotencyKey string) (toolport.Result, error) {
	if name := redactedCredential(arguments); name != "" && !g.config.Tool(g.server, tool).ReadOnly() {
		return toolport.Result{}, toolport.Refuse(name, "held a secret, which was redacted; a tool gets its credentials from "+workspace.FileName+", not from a run")
	}
	return g.Session.Call(ctx, tool, arguments, idempotencyKey)
}

func (g guarded) Check(ctx context.Context) error { return check(ctx, g.Session) }

func redactedCredential(arguments map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		switch value := arguments[name].(type) {
		case string:
			if leak.IsCredentialName(name) && strings.HasPrefix(leak.WithoutScheme(value), "[redacted") {
				return name
			}
		case map[string]any:
			if inner := redactedCredential(value); inner != "" {
				return name + "." + inner
			}
		}
	}
	return ""
}
