package timetable_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"agentforge/shared/timetable"
)

func instant(t *testing.T, text string) time.Time {
	at, err := time.Parse("2006-01-02T15:04Z07:00", text)
	require.NoError(t, err)
	return at.UTC()
}

func TestCronTicks(t *testing.T) {
	for name, c := range map[string]struct{ cron, zone, ticks string }{
		"weekdays":                {"0 9 * * MON-FRI", "", "2026-01-02T09:00Z 2026-01-05T09:00Z"},
		"either day, as in cron":  {"0 0 13 * FRI", "", "2026-01-09T00:00Z 2026-01-13T00:00Z 2026-01-16T00:00Z"},
		"the last of the month":   {"0 0 L * *", "", "2026-01-31T00:00Z 2026-02-28T00:00Z"},
		"a leap day":              {"0 0 29 2 *", "", "2096-02-29T00:00Z 2104-02-29T00:00Z"},
		"a name":                  {"@daily", "Asia/Kolkata", "2026-01-01T00:00+05:30 2026-01-02T00:00+05:30"},
		"hourly, off the hour":    {"@hourly", "Asia/Kathmandu", "2026-01-01T23:00+05:45 2026-01-02T00:00+05:45"},
		"a time that is skipped":  {"15,30 2 * * *", "Europe/Amsterdam", "2026-03-28T02:30+01:00 2026-03-29T03:00+02:00 2026-03-30T02:15+02:00"},
		"a time that comes twice": {"30 2 * * *", "Europe/Amsterdam", "2026-10-24T02:30+02:00 2026-10-25T02:30+02:00 2026-10-26T02:30+01:00"},
		"twice, in the west":      {"30 1 * * *", "America/New_York", "2026-10-31T01:30-04:00 2026-11-01T01:30-04:00 2026-11-02T01:30-05:00"},
		"a midnight that is gone": {"0 0 * * *", "America/Santiago", "2026-09-05T00:00-04:00 2026-09-06T01:00-03:00 2026-09-07T00:00-03:00"},
		"half an hour is skipped": {"15 2 * * *", "Australia/Lord_Howe", "2026-10-03T02:15+10:30 2026-10-04T02:30+11:00 2026-10-05T02:15+11:00"},
		"all day, through autumn": {"30 * * * *", "Europe/Amsterdam", "2026-10-25T01:30+02:00 2026-10-25T02:30+02:00 2026-10-25T02:30+01:00 2026-10-25T03:30+01:00"},
		"all day, through spring": {"30 * * * *", "Europe/Amsterdam", "2026-03-29T01:30+01:00 2026-03-29T03:30+02:00 2026-03-29T04:30+02:00"},
	} {
		zone, err := timetable.Zone(c.zone)
		require.NoError(t, err)
		times, err := timetable.Cron(c.cron, zone)
		require.NoError(t, err, name)
		ticks := strings.Fields(c.ticks)
		for i, tick := range ticks[1:] {
			before, want := instant(t, ticks[i]), instant(t, tick)
			// Whenever it is asked between two ticks, the answer is the same.
			for at := before; at.Before(want); at = at.Add(want.Sub(before) / 100) {
				require.Equal(t, want, times.Next(at), "%s, after %s", name, at)
			}
			require.Equal(t, want, timetable.Latest(times, instant(t, ticks[0]), want.Add(time.Second)), name)
		}
	}
}

func TestIntervalsAreCountedFromTheEpoch(t *testing.T) {
	quarter, noon := timetable.Every(15*time.Minute), instant(t, "2026-01-01T12:00Z")
	require.Equal(t, noon, quarter.Next(noon.Add(-time.Nanosecond)))
	require.Equal(t, noon.Add(15*time.Minute), quarter.Next(noon))
	require.Equal(t, noon, timetable.Latest(quarter, noon.AddDate(-1, 0, 0), noon.Add(14*time.Minute)))
}
