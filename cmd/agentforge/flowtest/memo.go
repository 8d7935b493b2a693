package flowtest

import (
	"context"
	"sync"

	"agentforge/shared/code"
	"agentforge/shared/code/sandbox"
	"agentforge/shared/jsonvalue"
)

// memo runs each job once. Starlark is pure, and a process for every call at every checkpoint would be most of the cost of --crash.
type memo struct{ results sync.Map }

// Run implements code.Runner.
func (m *memo) Run(ctx context.Context, job code.Job) (any, error) {
	key := jsonvalue.Hash(job)
	if result, known := m.results.Load(key); known {
		return result, nil
	}
	result, err := sandbox.Runner{}.Run(ctx, job)
	if err == nil {
		m.results.Store(key, result)
	}
	return result, err
}
