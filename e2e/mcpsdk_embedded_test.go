//go:build node && !localstack

package e2e

import "testing"

func TestTheOfficialSDKListsAndRunsWorkflowsOverStdio(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for name, body := range sdkWorkflows {
		p.offer(name, body)
	}
	requireSDKWorks(t, p.dir, p.env, p.command("mcp").Args...)
}
