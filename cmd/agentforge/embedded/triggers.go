package embedded

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"agentforge/shared/triggers"
	"agentforge/shared/triggers/sqsqueues"
	"agentforge/shared/workspace"
)

// pollAgainAfter is the pause after a queue could not be read.
const pollAgainAfter = 5 * time.Second

// Triggers fires the triggers of the active versions.
func (r *Runtime) Triggers() triggers.Service { return triggers.Service{Runs: r.engine.runs} }

// Tick fires the schedules that are due.
func (r *Runtime) Tick(ctx context.Context) error {
	alarms, err := r.Triggers().Alarms(ctx, 0)
	for _, alarm := range alarms {
		err = errors.Join(err, r.Triggers().Ring(ctx, alarm))
	}
	return err
}

// Listen fires schedules on time, and polls the queues that active workflows listen to, until it is stopped.
func (r *Runtime) Listen(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { eachSecond(ctx, "a schedule could not be fired, and stays due", r.Tick) })
	pollers := map[workspace.QueueURL]context.CancelFunc{}
	working.Go(func() {
		eachSecond(ctx, "the workspace's queues are not known", func(ctx context.Context) error {
			queues, err := r.Triggers().Queues(ctx)
			for address, end := range pollers {
				if !slices.ContainsFunc(queues, func(queue triggers.Queue) bool { return queue.URL == address }) {
					end()
					delete(pollers, address)
				}
			}
			for _, queue := range queues {
				if pollers[queue.URL] == nil {
					polling, end := context.WithCancel(ctx)
					pollers[queue.URL] = end
					working.Go(func() { r.poll(polling, queue.URL) })
				}
			}
			return err
		})
	})
	return func() {
		cancel()
		working.Wait()
	}
}

// eachSecond works on the whole second, as ticks do. It logs an error that lasts only once.
func eachSecond(ctx context.Context, problem string, work func(context.Context) error) {
	for last := ""; ; {
		if err := work(ctx); err == nil {
			last = ""
		} else if err.Error() != last && ctx.Err() == nil {
			last = err.Error()
			slog.ErrorContext(ctx, problem, "error", err)
		}
		if !pause(ctx, time.Until(time.Now().Truncate(time.Second).Add(time.Second))) {
			return
		}
	}
}

// pause reports whether ctx has outlasted it.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// poll reads a queue until ctx ends. It loads the AWS configuration anew after an error, so that mending that needs no restart.
func (r *Runtime) poll(ctx context.Context, address workspace.QueueURL) {
	for logged := false; ; {
		loaded, err := config.LoadDefaultConfig(ctx)
		queues := sqsqueues.Queues{Client: sqs.NewFromConfig(loaded), Elsewhere: true}
		for err == nil {
			err = queues.Poll(ctx, address, func(messages []triggers.Message) []string { return r.receive(ctx, address, messages, queues) })
			logged = logged && err != nil
		}
		if !logged && ctx.Err() == nil {
			slog.ErrorContext(ctx, "a queue cannot be read, and is tried again until it can", "queue", address, "error", err)
		}
		if logged = true; !pause(ctx, pollAgainAfter) {
			return
		}
	}
}

// receive looks the queue up again, since a poll lasts long enough for its listeners to change.
func (r *Runtime) receive(ctx context.Context, address workspace.QueueURL, messages []triggers.Message, sender triggers.Sender) (kept []string) {
	queues, _ := r.Triggers().Queues(ctx) // Listen logs that
	queues = slices.DeleteFunc(queues, func(queue triggers.Queue) bool { return queue.URL != address })
	return r.Triggers().Receive(ctx, triggers.Batch{Messages: messages, Registered: queues}, sender)
}
