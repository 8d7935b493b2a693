package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"agentforge/shared/code/sandbox"
	"agentforge/shared/templates"
)

const maxMemoryBytes = 768 << 20

// Check reviews a package. Its error says nothing of the package.
type Check func(context.Context, templates.Files) (*templates.Review, error)

// ServeIfChild reviews a package and exits, if a Handler started this process. Call it at the start of main or TestMain.
func ServeIfChild(check Check) {
	if os.Getenv(marker) == "" {
		return
	}
	if err := serve(check); err != nil {
		die(err)
	}
	syscall.Exit(0) // os.Exit lingers for a second under the race detector
}

func serve(check Check) error {
	runtime.GOMAXPROCS(2)
	slog.SetDefault(slog.New(slog.DiscardHandler)) // standard error is for why we died
	debug.SetMemoryLimit(maxMemoryBytes / 2)       // collect early, so that garbage does not reach the cap
	go func() {
		sandbox.AwaitMemory(maxMemoryBytes)
		die(fmt.Errorf("it needed more than %d MiB of memory; keep the cases small", maxMemoryBytes>>20))
	}()
	var request templates.ReviewRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		die(errors.New("the parent is gone"))
	}()
	report, err := check(context.Background(), request.Files)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}

func die(reason error) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}
