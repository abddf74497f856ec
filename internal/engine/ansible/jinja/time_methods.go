package jinja

import (
	"math"
	"sync"
	"time"

	"github.com/itchyny/timefmt-go"
)

// Strftime is Python's strftime.
func (t Time) Strftime(format string) string {
	if !t.Zoned {
		format = withoutZone(format)
	}
	return timefmt.Format(t.Time, format)
}

func withoutZone(format string) string {
	for i := 0; i+1 < len(format); i++ {
		if format[i] == '%' && format[i+1]|0x20 == 'z' {
			return format[:i] + withoutZone(format[i+2:])
		} else if format[i] == '%' {
			i++
		}
	}
	return format
}

func (t Time) attr(name string) (Value, bool) {
	switch name {
	case "year":
		return t.Year(), true
	case "month":
		return int(t.Month()), true
	case "day":
		return t.Day(), true
	case "hour":
		return t.Hour(), !t.DateOnly
	case "minute":
		return t.Minute(), !t.DateOnly
	case "second":
		return t.Second(), !t.DateOnly
	case "microsecond":
		return t.Nanosecond() / 1000, !t.DateOnly
	}
	return nil, false
}

// timeMethods is the table of the methods of dates and datetimes.
var timeMethods = sync.OnceValue(func() map[string]Func {
	method := func(params string, f func(*Call, Time) Value) Func {
		return Func{Params: params, Run: func(c *Call) (Value, error) { return f(c, c.Subject.(Time)), nil }}
	}
	methods := map[string]Func{
		"ctime": method("", func(_ *Call, t Time) Value { return t.Format(time.ANSIC) }),
		"date": method("", func(_ *Call, t Time) Value {
			return Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
		}),
		"isocalendar": method("", func(_ *Call, t Time) Value {
			year, week := t.ISOWeek()
			return Tuple{year, week, int(t.Weekday()+6)%7 + 1}
		}),
		"isoformat":  method("sep? timespec?", isoFormat),
		"isoweekday": method("", func(_ *Call, t Time) Value { return int(t.Weekday()+6)%7 + 1 }),
		"replace":    method("year? month? day? hour? minute? second? microsecond?", replaceTime),
		"strftime":   method("format", func(c *Call, t Time) Value { return t.Strftime(c.String("format", "")) }),
		"timestamp":  method("", timestamp),
		"weekday":    method("", func(_ *Call, t Time) Value { return int(t.Weekday()+6) % 7 }),
	}
	for _, name := range []string{"astimezone", "fromisoformat", "fromtimestamp", "strptime", "time", "timetuple", "toordinal", "utcoffset"} {
		methods[name] = Func{Params: "* **", Run: func(*Call) (Value, error) { return nil, Refuse("The datetime method %s", name) }}
	}
	return methods
})

func isoFormat(c *Call, t Time) Value {
	switch precision := c.String("timespec", "auto"); precision {
	case "seconds":
		t.Time = t.Truncate(time.Second)
	case "auto":
	default:
		c.Fail(Refuse("isoformat(timespec='%s')", precision))
	}
	return t.ISO(c.String("sep", "T"))
}

func replaceTime(c *Call, t Time) Value {
	day := c.Int("day", t.Day())
	t.Time = time.Date(c.Int("year", t.Year()), time.Month(c.Int("month", int(t.Month()))), day, c.Int("hour", t.Hour()),
		c.Int("minute", t.Minute()), c.Int("second", t.Second()), c.Int("microsecond", t.Nanosecond()/1000)*1000, t.Location())
	if t.Day() != day {
		c.Failf("the day is out of range for the month")
	}
	return t
}

func timestamp(_ *Call, t Time) Value {
	if !t.Zoned {
		t.Time = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.Local)
	}
	return float64(t.UnixMicro()) / 1e6
}

func (d Duration) attr(name string) (Value, bool) {
	days, seconds, micros := d.parts()
	switch name {
	case "days":
		return days, true
	case "seconds":
		return seconds, true
	case "microseconds":
		return micros, true
	case "total_seconds":
		return &Callable{Name: name, Func: Func{Run: func(*Call) (Value, error) { return float64(d) / 1e6, nil }}}, true
	}
	return nil, false
}

func timeArithmetic(operator string, a, b Value) (Value, bool) {
	t, isTime := a.(Time)
	d, isDuration := a.(Duration)
	switch b := b.(type) {
	case Time:
		return Duration(t.UnixMicro() - b.UnixMicro()), isTime && operator == "-" && t.DateOnly == b.DateOnly && t.Zoned == b.Zoned
	case Duration:
		if operator == "-" {
			b = -b
		} else if operator != "+" {
			return nil, false
		}
		if isTime {
			t.Time = time.UnixMicro(t.UnixMicro() + int64(b)).In(t.Location())
			return t, true
		}
		return d + b, isDuration
	}
	factor, isNumber := Number(b)
	if operator == "/" && factor != 0 {
		operator, factor = "*", 1/factor
	}
	return Duration(math.Round(float64(d) * factor)), isDuration && isNumber && operator == "*"
}
