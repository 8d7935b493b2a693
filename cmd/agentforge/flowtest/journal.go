package flowtest

import (
	"fmt"
	"strings"
	"sync"

	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

// work is a call of a step, over all attempts at it.
type work struct {
	step runs.StepID
	name string
}

type progress struct {
	attempt int
	state   runs.CallState
	// inFlight is set if the attempt was under way at the crash, and allowed if a person said to make it again.
	inFlight, allowed bool
}

// journal finds repeated work. It follows the writes themselves, since a run that repeats a call may well overwrite its record.
type journal struct {
	config *workspace.Config

	mutex   sync.Mutex
	latest  map[work]progress
	repeats []string
}

func newJournal(config *workspace.Config) *journal {
	return &journal{config: config, latest: map[work]progress{}}
}

func (j *journal) note(call *runs.Call) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	key := work{call.Step, call.Name}
	last, known := j.latest[key]
	switch {
	case call.State == runs.CallIntended:
		if problem := j.objection(call, last); known && problem != "" {
			j.repeats = append(j.repeats, fmt.Sprintf("%s called %s again, %s", call.Step.Label(), call.Target, problem))
		}
		last = progress{}
	case call.Attempt < last.attempt:
		return
	case last.state == runs.CallUnknown && call.State == runs.CallLost:
		last.allowed = true
	}
	last.attempt, last.state = call.Attempt, call.State
	j.latest[key] = last
}

// objection says why a call must not be made after its last attempt, or is "".
func (j *journal) objection(call *runs.Call, last progress) string {
	switch {
	case last.state == runs.CallDone:
		return "although its result was stored"
	case last.state == runs.CallFailed || last.state == runs.CallCut || last.allowed:
		return ""
	case call.Writes && !j.config.Tool(call.Server, strings.TrimPrefix(call.Target, call.Server+".")).Repeatable():
		return "although it is a write that is not idempotent"
	case !last.inFlight:
		return "although it was not in flight at the crash"
	}
	return ""
}

func (j *journal) crash() {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for key, last := range j.latest {
		last.inFlight = last.state == runs.CallIntended
		j.latest[key] = last
	}
}

// cutOff names the step's call whose outcome is unknown because of the crash.
func (j *journal) cutOff(step runs.StepID) (name string, attempt int, found bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for key, last := range j.latest {
		if key.step == step && last.inFlight && last.state == runs.CallUnknown {
			return key.name, last.attempt, true
		}
	}
	return "", 0, false
}

func (j *journal) repeated() []string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.repeats
}
