// Command agentforge validates, compiles and runs AI-agent workflows.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"agentforge/cmd/agentforge/cli"
	"agentforge/cmd/agentforge/templatecheck"
	"agentforge/functions/review"
	"agentforge/shared/code/sandbox"
	"agentforge/shared/logs"
)

func main() {
	sandbox.ServeIfChild()
	review.ServeIfChild(templatecheck.Run)
	// A command says for itself what has happened. What libraries write to the standard log are errors.
	slog.SetLogLoggerLevel(slog.LevelError)
	slog.SetDefault(logs.New(os.Stderr, logs.Text, slog.LevelError))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a write in flight be recorded; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], cli.Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Terminal: term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())),
	}))
}
