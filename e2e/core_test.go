//go:build !localstack

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// go test says nothing of a name that matches no test.
func TestTheCoreListHasOnlyTestsForLocalStackAndAllThatRunOnlyThere(t *testing.T) {
	t.Parallel()
	names := func(pattern, file string) (found []string, firstLine string) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
			found = append(found, match[1])
		}
		firstLine, _, _ = strings.Cut(string(text), "\n")
		return found, firstLine
	}
	core, _ := names(`(?m)^(?:# Left out: )?(Test\w+)`, "localstack-core.txt")
	files, _ := filepath.Glob("*_test.go")
	var possible []string
	for _, file := range files {
		tests, constraint := names(`(?m)^func (Test\w+)`, file)
		if !strings.Contains(constraint, "!localstack") {
			possible = append(possible, tests...)
		}
		if strings.HasPrefix(constraint, "//go:build") && strings.HasSuffix(constraint, " localstack") {
			require.Subset(t, core, tests, file)
		}
	}
	require.Subset(t, possible, core)
}
