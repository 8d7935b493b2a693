package triggers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"agentforge/shared/auth"
	"agentforge/shared/nodes"
	"agentforge/shared/store"
	"agentforge/shared/timetable"
	"agentforge/shared/triggers/index"
)

// Alarm says that a workflow has a tick at a time. It may be lost or come twice, since what is due is in the store.
type Alarm struct {
	Workspace string    `json:"workspace"`
	Workflow  string    `json:"workflow"`
	At        time.Time `json:"at"`
}

// Alarms lists what is due now, and each tick within the horizon. An error in one workflow keeps no other from being listed.
func (s Service) Alarms(ctx context.Context, horizon time.Duration) (alarms []Alarm, _ error) {
	now := s.Runs.Now()
	workspaces, err := auth.Workspaces(ctx, s.Runs.Table)
	for _, workspace := range workspaces {
		for workflow, listErr := range s.index(workspace).Due(ctx, now.Add(horizon)) {
			if err = errors.Join(err, listErr); listErr != nil {
				continue
			}
			ticks, readErr := s.ticks(ctx, workspace, workflow, now, now.Add(horizon))
			err = errors.Join(err, readErr)
			for _, at := range ticks {
				alarms = append(alarms, Alarm{workspace, workflow, at})
			}
		}
	}
	slices.SortStableFunc(alarms, func(a, b Alarm) int { return a.At.Compare(b.At) })
	return alarms, err
}

// schedule is a trigger, and how far it has got.
type schedule struct {
	nodes.Trigger
	timetable.Timetable
	next index.Tick
}

func (s Service) schedules(ctx context.Context, workspace, workflow string) (target Target, schedules []schedule, _ error) {
	active, err := s.index(workspace).Active(ctx, store.NewSession(s.Runs.Table), workflow)
	if err != nil || len(active.Ticks) == 0 {
		return target, nil, err
	}
	version, err := s.Runs.Versions.Load(ctx, workspace, workflow, active.Version)
	if err != nil {
		return target, nil, err
	}
	for _, trigger := range version.Named(nodes.ScheduleTrigger) {
		times, err := trigger.Schedule.Timetable()
		if err != nil {
			return target, nil, fmt.Errorf("the schedule %s of %s: %w", trigger.Name, workflow, err)
		}
		schedules = append(schedules, schedule{trigger, times, active.Ticks[trigger.Name]})
	}
	return Target{Workspace: workspace, Loaded: version}, schedules, nil
}

// ticks lists a workflow's ticks up to a time. All that are due already count as one, now.
func (s Service) ticks(ctx context.Context, workspace, workflow string, now, until time.Time) (ticks []time.Time, _ error) {
	_, schedules, err := s.schedules(ctx, workspace, workflow)
	for _, each := range schedules {
		at := each.next.At
		if at.Before(now) {
			at = now
		}
		for ; !at.IsZero() && !at.After(until); at = each.Next(at) {
			ticks = append(ticks, at)
		}
	}
	slices.SortFunc(ticks, time.Time.Compare)
	return slices.CompactFunc(ticks, time.Time.Equal), err
}

// Ring fires the schedules of a workflow that are due. After an error they still are.
func (s Service) Ring(ctx context.Context, alarm Alarm) error {
	// The clock that set the alarm may be a little ahead of this one.
	now := slices.MaxFunc([]time.Time{s.Runs.Now(), alarm.At}, time.Time.Compare)
	target, schedules, err := s.schedules(ctx, alarm.Workspace, alarm.Workflow)
	for _, each := range schedules {
		if !each.next.At.After(now) {
			err = errors.Join(err, s.tick(ctx, target, each, timetable.Latest(each.Timetable, each.next.At, now)))
		}
	}
	return err
}

// tick starts its runs before it moves the schedule on. Whoever repeats it after a crash starts only those that are missing.
func (s Service) tick(ctx context.Context, target Target, due schedule, at time.Time) (err error) {
	stamp, workflow := at.Format(time.RFC3339), target.Version.Workflow
	for i, payload := range due.Schedule.Payloads() {
		key := fmt.Sprintf("schedule:%s:%s:%d", due.Name, stamp, i)
		_, fireErr := s.fire(ctx, target, due.Trigger, firing{key: key, payload: payload.Value(), fields: map[string]any{"scheduled_at": stamp}})
		fireErr = s.Failed(ctx, target, due.Trigger, stamp, fireErr)
		if refusal := Refusal(fireErr); refusal != nil {
			slog.ErrorContext(ctx, "a schedule could not start a run", "workspace", target.Workspace, "workflow", workflow, "trigger", due.Name, "code", refusal.Code)
		} else if fireErr != nil {
			err = fmt.Errorf("the schedule %s of %s: %w", due.Name, workflow, fireErr)
		}
	}
	if err != nil {
		return err
	}
	return s.index(target.Workspace).Advance(ctx, workflow, due.Name, due.next, due.Next(at))
}
