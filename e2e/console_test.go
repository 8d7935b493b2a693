//go:build node

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// The console's tests are in functions/console/web/tests. Those here give each folder of them a backend.

// playwright runs tests, and returns what they print.
func playwright(t testing.TB, environment []string, args ...string) string {
	command := exec.CommandContext(t.Context(), "node", append([]string{"node_modules/@playwright/test/cli.js", "test"}, args...)...)
	command.Dir, command.Env = "../functions/console/web", append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "make test-console installs what this needs\n%s", output)
	return string(output)
}

// browse runs a folder of tests in Chromium. They start with the link that makes an owner's account.
func browse(t testing.TB, folder, url, key, invitation string, environment ...string) string {
	environment = append(environment, "CONSOLE_SERVER="+url, "CONSOLE_KEY="+key, "CONSOLE_INVITATION="+invitation, "CONSOLE_RESULTS=test-results/"+folder)
	return playwright(t, environment, "tests/"+folder+"/", "--grep", os.Getenv("CONSOLE_ONLY"))
}

func (s *stack) ownersInvitation() string {
	var invitation struct{ URL string }
	s.post("/invitations", object{"role": "owner"}).into(s.t, http.StatusCreated, &invitation)
	return invitation.URL
}

func TestConsoleJourneyFromANewAccountToAFork(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("Politely", turn{text: "We are <b>sorry</b> about the delay."})
	s.models.says("Briefly", turn{text: "Sorry."})

	browse(t, "journey", s.url, s.key, s.ownersInvitation())
	require.Len(t, s.models.calls("Politely"), 1)
	require.Equal(t, "Where is my parcel?", s.models.calls("Briefly")[0].last())
}
