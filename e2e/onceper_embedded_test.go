//go:build !localstack

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoKeyIsLostToACrashOrADuplicateDelivery(t *testing.T) {
	t.Parallel()
	flow, list := oncePer("max_items: 1", passItem), []int{1, 2}
	check := func(s *stack, r *run, _ int32) {
		s.settle(r).completedWith(t, `[1]`)
		s.run(flow, list).completedWith(t, `[2]`)
	}
	crashingAtEachWrite(t, func(s *stack) (string, object) {
		return "/workflows/test/executions", object{"input": list, "version": s.push(named(flow))}
	}, check)
	s := newEmbedded(t, deliveredThrice)
	check(s, s.start(flow, object{"input": list}), 0)
}

func TestTheCommandsThatListAndForgetKeys(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(oncePer("", passItem)))
	first := p.run(0, "run", "flow.yaml", "--input", `["a", "b", "c"]`)
	require.Contains(t, p.exec(1, "seen", "forget", "test", "a", "x").stderr.String(), "nothing was forgotten")
	require.Equal(t, "Forgot 1 key.\n", p.exec(0, "seen", "forget", "test", "a").stdout.String())
	p.run(0, "run", "flow.yaml", "--input", `["a", "b"]`).completedWith(t, `["a"]`)
	require.Equal(t, "Forgot 2 keys.\n", p.exec(0, "seen", "forget", "test", "--run", first.ID).stdout.String())
	require.Regexp(t, `^KEY .*\na +each .*\n$`, p.exec(0, "seen", "list", "test").stdout.String())
}
