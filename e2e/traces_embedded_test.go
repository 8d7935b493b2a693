//go:build !localstack

package e2e

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// processLog has all that the runtimes in this process have logged, before the binary's own redaction of its log.
var processLog lockedText

type lockedText struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

// Only errors are shown, since every step that ends has a line.
func init() {
	slog.SetDefault(slog.New(slog.NewMultiHandler(
		slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}), slog.NewTextHandler(&processLog, nil))))
}

func (*stack) logged() string {
	processLog.Lock()
	defer processLog.Unlock()
	return processLog.text.String()
}

// mailed returns the outbox, with the lines joined that the mail's encoding broke.
func (s *stack) mailed() string {
	files, _ := filepath.Glob(filepath.Join(s.runtime.(*embeddedRuntime).options.DataDir, "outbox", "*.eml"))
	var all strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(s.t, err)
		all.Write(data)
	}
	return strings.ReplaceAll(all.String(), "=\r\n", "")
}
