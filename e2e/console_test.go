//go:build node

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// The console's tests are in functions/console/web/tests. Those here give each file of them a backend.

// playwright runs tests, and returns what they print.
func playwright(t testing.TB, environment []string, args ...string) string {
	command := exec.CommandContext(t.Context(), "node", append([]string{"node_modules/@playwright/test/cli.js", "test"}, args...)...)
	command.Dir, command.Env = "../functions/console/web", append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "make test-console installs what this needs\n%s", output)
	return string(output)
}

// browse runs a file of tests in Chromium. They start with the link that makes an owner's account.
func browse(t testing.TB, file, url, key, invitation string, environment ...string) string {
	return playwright(t, append(environment, "CONSOLE_SERVER="+url, "CONSOLE_KEY="+key, "CONSOLE_INVITATION="+invitation, "CONSOLE_RESULTS=test-results/"+file), file)
}

func TestConsoleJourneyFromANewAccountToAFork(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("Answer politely.", turn{text: "We are <b>sorry</b> about the delay."})
	s.models.says("Answer briefly.", turn{text: "Sorry."})
	var invitation struct{ URL string }
	s.post("/invitations", object{"role": "owner"}).into(t, http.StatusCreated, &invitation)

	browse(t, "journey.spec.js", s.url, s.key, invitation.URL)
	require.Len(t, s.models.calls("Answer politely."), 1)
	require.Equal(t, "Where is my parcel?", s.models.calls("Answer briefly.")[0].last())
}
