package interpreter

import (
	"context"
	"strconv"
	"sync"
	"time"

	"agentforge/statemachines/asl"
)

// waits holds an execution's open task tokens, and counts the branches that are not waiting for one.
type waits struct {
	prefix string
	onIdle func()

	mutex  sync.Mutex
	open   map[string]*wait
	issued int
	active int
	idle   bool
}

type wait struct {
	woken   chan struct{}
	blocked bool
}

func (w *waits) add() (string, *wait) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.issued++
	token := w.prefix + strconv.Itoa(w.issued)
	w.open[token] = &wait{woken: make(chan struct{})}
	return token, w.open[token]
}

// remove closes a token, and reports whether it was open.
func (w *waits) remove(token string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.take(token) != nil
}

func (w *waits) wake(token string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.idle {
		return false
	}
	found := w.take(token)
	if found != nil {
		close(found.woken)
	}
	return found != nil
}

func (w *waits) take(token string) *wait {
	found := w.open[token]
	if delete(w.open, token); found != nil && found.blocked {
		w.active++
	}
	return found
}

func (w *waits) block(ctx context.Context, token string, on *wait, timeout time.Duration) error {
	w.mutex.Lock()
	if w.open[token] != nil {
		on.blocked = true
		w.rest()
	}
	w.mutex.Unlock()

	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-on.woken:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-expired:
		if w.remove(token) {
			return &Error{asl.ErrTimeout, "the task token was not answered in time"}
		}
	}
	return nil
}

// fork counts a state's branches. Each calls leave when it ends, and the last
// carries on as their parent. One that failed stays counted until then, since
// the others are about to be stopped and must not be taken for idle.
func (w *waits) fork(branches int) (leave func(failed bool)) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.active += branches - 1
	failures := 0
	return func(failed bool) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		switch branches--; {
		case branches == 0:
			w.active -= failures
		case failed:
			failures++
		default:
			w.rest()
		}
	}
}

func (w *waits) rest() {
	if w.active--; w.active == 0 {
		w.idle = true
		w.onIdle()
	}
}
