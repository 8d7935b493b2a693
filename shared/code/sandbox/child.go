package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"agentforge/shared/code"
	"agentforge/shared/jsonvalue"
)

const maxStackBytes = 32 << 20

// ServeIfChild runs a job and exits, if a Runner started this process. Call it first in main or TestMain.
func ServeIfChild() {
	if os.Getenv(marker) == "" {
		return
	}
	if err := serve(); err != nil {
		die(err)
	}
	syscall.Exit(0) // os.Exit lingers for a second under the race detector
}

func serve() error {
	runtime.GOMAXPROCS(2) // one for the code, one for those who watch it
	debug.SetMaxStack(maxStackBytes)
	debug.SetMemoryLimit(code.MaxMemoryBytes / 2) // collect early, so that garbage does not reach the cap
	if err := capMemory(); err != nil {
		return fmt.Errorf("capping memory: %w", err)
	}
	go watchMemory()

	var job code.Job
	decoder := json.NewDecoder(os.Stdin)
	decoder.UseNumber()
	if err := decoder.Decode(&job); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		die(errors.New("the parent is gone"))
	}()
	outcome, err := jsonvalue.Encode(code.Interpret(job))
	if err == nil {
		_, err = os.Stdout.Write(outcome)
	}
	return err
}

// watchMemory is the cap where the system has none. It may be a few milliseconds late.
func watchMemory() {
	AwaitMemory(code.MaxMemoryBytes)
	die(errors.New("out of memory"))
}

// AwaitMemory returns once this process holds more than so many bytes.
func AwaitMemory(most uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > most {
			return
		}
	}
}

func die(reason error) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}
