package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"agentforge/shared/secret/leak"
	"agentforge/shared/tools/child"
)

// process is a stdio server. We start it ourselves, to know that it has died
// before a call is sent to it, which is what makes that call safe to retry.
type process struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	stderr  tail
	exited  chan struct{}
}

func startProcess(server Server, onExit func()) (_ *process, err error) {
	// No context ends it: stop does, once the calls in flight are over.
	command := child.Command(context.Background(), server.Command, server.Args, server.Dir, server.Env)
	p := &process{command: command, exited: make(chan struct{})}
	command.Stderr = &p.stderr
	if p.stdin, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait closes: the last answer of a server that exits could be lost.
	reading, writing, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.stdout, p.command.Stdout = reading, writing
	if err := errors.Join(p.command.Start(), writing.Close()); err != nil {
		return nil, errors.Join(err, reading.Close())
	}
	go func() {
		_ = p.command.Wait() // explain reads the exit status
		close(p.exited)
		onExit()
	}()
	return p, nil
}

func (p *process) hasExited(patience time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

// stop follows the closing of stdin, which is how MCP asks a server to exit.
func (p *process) stop() {
	if !p.hasExited(child.Grace) {
		child.Kill(p.command.Process)
		<-p.exited
	}
	_ = p.stdout.Close()
}

// explain prefers the server's own last words to the symptom that we saw.
func (p *process) explain(symptom string) string {
	if p.hasExited(child.Grace) {
		symptom = fmt.Sprintf("it ended (%s)", p.command.ProcessState)
	}
	if words := p.stderr.String(); words != "" {
		return symptom + ": " + words
	}
	return symptom
}

// tail keeps the last lines that were written to it.
type tail struct {
	mutex sync.Mutex
	text  string
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 32 << 10 // enough to hold the start of any key whose end is shown
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = lastLines(t.text+string(data), kept)
	return len(data), nil
}

func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	const shown = 1500
	if len(t.text) <= shown {
		return strings.TrimSpace(t.text)
	}
	return strings.TrimSpace(lastLines(leak.Redact(t.text), shown))
}

// lastLines keeps whole lines only: half a secret would not be recognised and redacted.
func lastLines(text string, limit int) string {
	if len(text) > limit {
		_, text, _ = strings.Cut(text[len(text)-limit:], "\n")
	}
	return text
}
