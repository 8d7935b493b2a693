//go:build !localstack

package e2e

import (
	"flag"
	"testing"
)

// Defaults that the command line can override, for a longer search.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "150")
}

// nestedGraphs is how many random graphs are run inside a map.
const nestedGraphs = 40

// auditsDrafts is set where a draft runs only if it could be activated.
const auditsDrafts = false

func startRuntime() (stop func(passed bool) error, err error) {
	return func(bool) error { return nil }, nil
}

func newBareStack(t testing.TB) *stack { return newEmbedded(t) }
