//go:build !localstack

package e2e

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// The files are those that the pages show, each under the name in its first line.
func TestAgentFilesWorkAsTheirPagesSay(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, name := range []string{"agent-files", "middleware"} {
		page, err := os.ReadFile("../docs/" + name + ".md")
		require.NoError(t, err)
		for _, block := range regexp.MustCompile("(?s)```(?:yaml|python)\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
			p.write(block[1], block[2])
		}
	}
	for _, command := range []string{"validate", "audit", "compile", "graph", "push"} {
		p.exec(0, command, "order-status.yaml")
	}
	p.exec(0, "push", "greeter.yaml")
	p.exec(0, "activate", "greeter")
	r := p.run(0, "run", "greeter", "--input", "[urgent] ada: Hello")
	r.completedWith(t, `{"text": "Greet says hello\n\n(for [urgent] ada)"}`)
	require.Equal(t, "Hello", p.models.latest("Greet").last())
	p.exec(0, "test", "--record", r.ID, "greeter.yaml")

	p.models.says("Find", turn{text: `{"id": 7}`})
	p.run(0, "run", "order-status.yaml", "--input", "Where is order 7?").completedWith(t, `{"id": 7}`)

	require.Contains(t, p.exec(1, "run", "greeter.yaml", "--input", "{name: Ada}").stderr.String(), "a key is not in double quotes")
	p.write("strict.yaml", "name: strict\ntype: tool\ntool_name: shop.look\ninput_schema: {type: object}")
	require.Contains(t, p.exec(1, "run", "strict.yaml", "--input", "id=7").stderr.String(), "invalid JSON")
}

func TestWhatBeforeMadeOfTheInputIsNotRecordedAsTheInput(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("double.yaml", "name: double\nnodes: {in: {type: input}, out: {type: output}}\nedges: [in -> out]")
	p.write("middleware/double.py", "def before(content, context):\n    return content['parts'][0]['text'] * 2")
	p.write("note.txt", "ab\n")
	r := p.run(0, "run", "double.yaml", "--input", "@note.txt")
	r.completedWith(t, `"abab"`)
	p.exec(0, "test", "--record", r.ID, "double.yaml")
}
