// Command agentforge validates, compiles and runs AI-agent workflows.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"agentforge/cmd/agentforge/cli"
	"agentforge/shared/code/sandbox"
	"agentforge/shared/secret/leak"
)

func main() {
	sandbox.ServeIfChild()
	log.SetOutput(leak.Writer{To: os.Stderr})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a write in flight be recorded; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], cli.Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Terminal: term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())),
	}))
}
