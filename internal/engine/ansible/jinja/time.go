package jinja

import (
	"fmt"
	"strings"
	"time"
)

// Time is Python's datetime or date. One without a zone keeps its wall clock in UTC.
type Time struct {
	time.Time
	DateOnly, Zoned bool
}

// ISO is Python's isoformat, with sep between the date and the time.
func (t Time) ISO(sep string) string {
	s := t.Format(time.DateOnly)
	if t.DateOnly {
		return s
	}
	s += sep + t.Format(time.TimeOnly)
	if t.Nanosecond() >= 1000 {
		s += t.Format(".000000")
	}
	if t.Zoned {
		s += t.Format("-07:00")
	}
	return s
}

func (t Time) repr() string {
	if t.DateOnly {
		return fmt.Sprintf("datetime.date(%d, %d, %d)", t.Year(), t.Month(), t.Day())
	}
	s := fmt.Sprintf("datetime.datetime(%d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		s += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() != 0 {
		s += fmt.Sprintf(", %d", t.Second())
	}
	if _, offset := t.Zone(); t.Zoned && offset == 0 {
		s += ", tzinfo=datetime.timezone.utc"
	} else if t.Zoned {
		s += ", tzinfo=datetime.timezone(" + Duration(offset*1e6).repr() + ")"
	}
	return s + ")"
}

// Duration is Python's timedelta, in microseconds.
type Duration int64

func (d Duration) parts() (days, seconds, micros int) {
	const day = 86400 * 1000 * 1000
	days, rest := int(d/day), int64(d%day)
	if rest < 0 {
		days, rest = days-1, rest+day
	}
	return days, int(rest / 1e6), int(rest % 1e6)
}

// String is Python's str.
func (d Duration) String() string {
	days, seconds, micros := d.parts()
	s := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		s += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return s
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, s)
	}
	return fmt.Sprintf("%d days, %s", days, s)
}

func (d Duration) repr() string {
	if d == 0 {
		return "datetime.timedelta(0)"
	}
	days, seconds, micros := d.parts()
	var parts []string
	for i, n := range []int{days, seconds, micros} {
		if n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", []string{"days", "seconds", "microseconds"}[i], n))
		}
	}
	return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
}
