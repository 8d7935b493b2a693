// Package timetable says when a schedule ticks. Ticks depend on nothing but the schedule, so all who look at it agree on them.
package timetable

import (
	"errors"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Timetable is a series of ticks, on whole seconds.
type Timetable interface {
	// Next returns the first tick after a time, in UTC.
	Next(after time.Time) time.Time
}

// Latest returns the last tick from first, which is one, up to now.
func Latest(t Timetable, first, now time.Time) time.Time {
	if interval, is := t.(Every); is {
		return interval.Next(now).Add(-time.Duration(interval))
	}
	for next := t.Next(first); !next.IsZero() && !next.After(now); next = t.Next(next) {
		first = next
	}
	return first
}

// Every ticks at each multiple of a number of seconds since the Unix epoch.
type Every time.Duration

// Next implements Timetable.
func (e Every) Next(after time.Time) time.Time {
	seconds := int64(time.Duration(e) / time.Second)
	return time.Unix((after.Unix()/seconds+1)*seconds, 0).UTC()
}

// Zone finds a time zone by its IANA name; "" is UTC. A program that calls it imports time/tzdata, since Lambda has no zone files.
func Zone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("it differs from one machine to the next")
	}
	return time.LoadLocation(name)
}

// onClock is a cron expression for some hours of the day. Its spec works on the clock's readings, as if they were in UTC.
type onClock struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

// allDay is one for every hour, which goes on at its pace when the clocks change.
type allDay struct{ spec *cron.SpecSchedule }

// Cron reads five fields, or a name such as @daily.
func Cron(expression string, zone *time.Location) (Timetable, error) {
	const (
		everyHour = 1<<24 - 1
		// The rarest day, a fifth Monday in February, may be 40 years away.
		searchYears = 41
	)
	switch {
	case strings.Contains(expression, "TZ="):
		return nil, errors.New("the time zone goes in timezone")
	case strings.Contains(expression, "@every"):
		return nil, errors.New("an interval goes in every")
	}
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom | cron.Extended)
	parsed, err := parser.WithMaxSearchYears(searchYears).Parse(strings.TrimSpace(expression))
	if err != nil {
		return nil, err
	}
	spec, recurs := parsed.(*cron.SpecSchedule)
	if recurs {
		spec.Location = time.UTC
	}
	if !recurs || spec.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("that time never comes")
	}
	if spec.Hour&everyHour == everyHour {
		spec.Location = zone
		return allDay{spec}, nil
	}
	return onClock{spec, zone}, nil
}

func (a allDay) Next(after time.Time) time.Time { return a.spec.Next(after).UTC() }

func (c onClock) Next(after time.Time) time.Time {
	for reading := c.spec.Next(after.Add(c.offset(after)).UTC()); !reading.IsZero(); reading = c.spec.Next(reading) {
		if tick := c.firstReached(reading); tick.After(after) {
			return tick
		}
	}
	return time.Time{}
}

func (c onClock) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// firstReached returns when the clock first shows a reading, or jumps over it.
func (c onClock) firstReached(reading time.Time) time.Time {
	const day = 24 * time.Hour
	before, after := c.offset(reading.Add(-day)), c.offset(reading.Add(day))
	for _, offset := range []time.Duration{before, after} {
		if at := reading.Add(-offset); c.offset(at) == offset {
			return at
		}
	}
	jump, _ := reading.Add(-before).In(c.zone).ZoneBounds()
	return jump.UTC()
}
