package funcs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

// smallProviderFuncs returns the functions of the local and time providers.
func smallProviderFuncs() map[string]function.Function {
	return map[string]function.Function{
		"provider::local::direxists":           define(cty.Bool, folderExists, cty.String),
		"provider::time::duration_parse":       define(cty.DynamicPseudoType, parseDuration, cty.String),
		"provider::time::rfc3339_parse":        define(cty.DynamicPseudoType, parseRFC3339, cty.String),
		"provider::time::unix_timestamp_parse": define(cty.DynamicPseudoType, parseUnixTime, cty.Number),
	}
}

func folderExists(args []cty.Value) (cty.Value, error) {
	info, err := os.Stat(args[0].AsString())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cty.False, nil
	case err == nil && !info.IsDir():
		err = fmt.Errorf("%q is a file, not a folder", args[0].AsString())
	}
	return cty.True, err
}

func parseDuration(args []cty.Value) (cty.Value, error) {
	d, err := time.ParseDuration(args[0].AsString())
	return cty.ObjectVal(map[string]cty.Value{
		"hours": cty.NumberFloatVal(d.Hours()), "minutes": cty.NumberFloatVal(d.Minutes()), "seconds": cty.NumberFloatVal(d.Seconds()),
		"milliseconds": cty.NumberIntVal(d.Milliseconds()), "microseconds": cty.NumberIntVal(d.Microseconds()), "nanoseconds": cty.NumberIntVal(d.Nanoseconds()),
	}), err
}

func parseRFC3339(args []cty.Value) (cty.Value, error) {
	t, err := time.Parse(time.RFC3339, args[0].AsString())
	return timeParts(t, "unix", cty.NumberIntVal(t.Unix())), err
}

func parseUnixTime(args []cty.Value) (cty.Value, error) {
	var seconds int64
	err := gocty.FromCtyValue(args[0], &seconds)
	t := time.Unix(seconds, 0).UTC()
	return timeParts(t, "rfc3339", cty.StringVal(t.Format(time.RFC3339))), err
}

// timeParts returns the parts of a time, and one more.
func timeParts(t time.Time, name string, value cty.Value) cty.Value {
	parts := map[string]cty.Value{name: value, "month_name": cty.StringVal(t.Month().String()), "weekday_name": cty.StringVal(t.Weekday().String())}
	isoYear, isoWeek := t.ISOWeek()
	for name, number := range map[string]int{"year": t.Year(), "year_day": t.YearDay(), "month": int(t.Month()), "day": t.Day(), "weekday": int(t.Weekday()),
		"hour": t.Hour(), "minute": t.Minute(), "second": t.Second(), "iso_year": isoYear, "iso_week": isoWeek} {
		parts[name] = cty.NumberIntVal(int64(number))
	}
	return cty.ObjectVal(parts)
}
