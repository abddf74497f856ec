package providers

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

func timeTypes() typeTable {
	return typeTable{
		{addrs.Managed, "time_offset"}:   timeOffset(),
		{addrs.Managed, "time_rotating"}: timeRotating(),
		{addrs.Managed, "time_sleep"}:    timeSleep(),
		{addrs.Managed, "time_static"}:   timeStatic(),
	}
}

func momentParts() []string {
	return []string{"year", "month", "day", "hour", "minute", "second", "unix"}
}

// momentAttributes returns the attributes of a type that holds a moment, with its number arguments.
func momentAttributes(numbers []string) map[string]Attribute {
	attributes := map[string]Attribute{"id": computed(cty.String).inPlace(always), "triggers": optional(cty.Map(cty.String))}
	for _, name := range momentParts() {
		attributes[name] = computed(cty.Number).inPlace(always)
	}
	for _, name := range numbers {
		attributes[name] = optional(cty.Number).inPlace(always)
	}
	return attributes
}

// moment returns the time in an attribute, which has been validated. Without one it is now.
func (o Object) moment(name string) time.Time {
	if moment, err := time.Parse(time.RFC3339, o.text(name)); err == nil {
		return moment
	}
	return time.Now().UTC().Truncate(time.Second)
}

// setMoment stores a time as text under a name, and in its parts.
func (o Object) setMoment(name string, t time.Time) {
	o.setText(name, t.Format(time.RFC3339))
	for i, part := range []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
		o[momentParts()[i]] = cty.NumberIntVal(int64(part))
	}
	o["unix"] = cty.NumberIntVal(t.Unix())
}

func (o Object) validMoments(names ...string) plugin.Problems {
	for _, name := range names {
		if _, err := time.Parse(time.RFC3339, o.text(name)); o.has(name) && err != nil {
			return plugin.Fail("Invalid RFC3339 String Value", "%s must be a time such as 2030-01-31T09:00:00Z.\nError: %v", name, err).About(name)
		}
	}
	return nil
}

// shift adds to a time the years, months, days, hours, minutes and seconds in the attributes with a prefix.
func (o Object) shift(t time.Time, prefix string) time.Time {
	amount := func(unit string) int {
		if _, exists := o[prefix+unit]; !exists {
			return 0
		}
		return int(o.number(prefix + unit))
	}
	t = t.AddDate(0, 0, amount("days")).Add(time.Duration(amount("hours"))*time.Hour + time.Duration(amount("minutes"))*time.Minute)
	return t.AddDate(0, amount("months"), 0).Add(time.Duration(amount("seconds"))*time.Second).AddDate(amount("years"), 0, 0)
}

// replan works out an object again if one of its arguments changes. While one is unknown, so are the results.
func replan(prior, planned Object, arguments []string, result string, fill func(Object)) {
	if prior == nil || !slices.ContainsFunc(arguments, func(name string) bool { return !Same(prior[name], planned[name]) }) {
		return
	}
	if !slices.ContainsFunc(arguments, func(name string) bool { return !planned[name].IsKnown() }) {
		fill(planned)
		return
	}
	for _, name := range append(momentParts(), result, "id") {
		planned[name] = cty.UnknownVal(planned[name].Type())
	}
}

// importMoment reads an id of the form TIME,NUMBER,NUMBER... An empty number is left out.
func importMoment(id string, o Object, base string, numbers []string) plugin.Problems {
	parts := strings.Split(id, ",")
	_, err := time.Parse(time.RFC3339, parts[0])
	for i := 1; err == nil && len(parts) == len(numbers)+1 && i < len(parts); i++ {
		if parts[i] != "" {
			var number int64
			number, err = strconv.ParseInt(parts[i], 10, 64)
			o[numbers[i-1]] = cty.NumberIntVal(number)
		}
	}
	if err != nil || len(parts) != len(numbers)+1 {
		return plugin.Fail("Unexpected Format of ID", "The id must be %s, with a time such as 2030-01-31T09:00:00Z.", strings.Join(append([]string{base}, numbers...), ","))
	}
	o.setText(base, parts[0])
	o["triggers"] = cty.MapValEmpty(cty.String)
	return nil
}

func timeStatic() *Type {
	attributes := momentAttributes(nil)
	attributes["rfc3339"] = optionalComputed(cty.String)
	fill := func(o Object) {
		o.setMoment("rfc3339", o.moment("rfc3339"))
		o["id"] = o["rfc3339"]
	}
	return &Type{
		Attributes: attributes,
		Validate:   func(o Object) plugin.Problems { return o.validMoments("rfc3339") },
		Plan: func(prior, planned Object) {
			if prior == nil && planned.has("rfc3339") {
				fill(planned)
			}
		},
		Create: infallible(fill),
		Import: func(id string, o Object) plugin.Problems {
			defer fill(o)
			return importMoment(id, o, "rfc3339", nil)
		},
	}
}

func infallible(fill func(Object)) func(Object) plugin.Problems {
	return func(o Object) plugin.Problems {
		fill(o)
		return nil
	}
}

func timeOffset() *Type {
	offsets := []string{"offset_years", "offset_months", "offset_days", "offset_hours", "offset_minutes", "offset_seconds"}
	attributes := momentAttributes(offsets)
	attributes["base_rfc3339"], attributes["rfc3339"] = optionalComputed(cty.String).inPlace(always), computed(cty.String).inPlace(always)
	fill := func(o Object) {
		base := o.moment("base_rfc3339")
		o.setText("base_rfc3339", base.Format(time.RFC3339))
		o["id"] = o["base_rfc3339"]
		o.setMoment("rfc3339", o.shift(base, "offset_"))
	}
	return &Type{
		Attributes: attributes,
		Validate: func(o Object) plugin.Problems {
			return slices.Concat(o.someOf(offsets...), o.validMoments("base_rfc3339"), o.within(math.MinInt64, math.MaxInt64, offsets...))
		},
		Plan:   func(prior, planned Object) { replan(prior, planned, append(offsets, "base_rfc3339"), "rfc3339", fill) },
		Create: infallible(fill),
		Update: fill,
		Import: func(id string, o Object) plugin.Problems {
			defer fill(o)
			return importMoment(id, o, "base_rfc3339", offsets)
		},
	}
}

func timeRotating() *Type {
	periods := []string{"rotation_years", "rotation_months", "rotation_days", "rotation_hours", "rotation_minutes"}
	attributes := momentAttributes(periods)
	attributes["rfc3339"], attributes["rotation_rfc3339"] = optionalComputed(cty.String).inPlace(always), optionalComputed(cty.String).inPlace(always)
	fill := func(o Object) {
		base := o.moment("rfc3339")
		o.setText("rfc3339", base.Format(time.RFC3339))
		o["id"] = o["rfc3339"]
		rotation := o.moment("rotation_rfc3339")
		if o.someOf(periods...) == nil {
			rotation = o.shift(base, "rotation_")
		}
		o.setMoment("rotation_rfc3339", rotation)
	}
	return &Type{
		Attributes: attributes,
		Validate: func(o Object) plugin.Problems {
			return slices.Concat(o.someOf(append(periods, "rotation_rfc3339")...), o.validMoments("rfc3339", "rotation_rfc3339"), o.within(1, math.MaxInt64, periods...))
		},
		Plan: func(prior, planned Object) {
			replan(prior, planned, append(periods, "rfc3339", "rotation_rfc3339"), "rotation_rfc3339", fill)
		},
		Create:  infallible(fill),
		Update:  fill,
		Refresh: func(o Object) (bool, plugin.Problems) { return !time.Now().After(o.moment("rotation_rfc3339")), nil },
		Import: func(id string, o Object) plugin.Problems {
			defer fill(o)
			if base, rotation, _ := strings.Cut(id, ","); strings.Contains(rotation, "T") {
				o.setText("rotation_rfc3339", rotation)
				return append(importMoment(base, o, "rfc3339", nil), o.validMoments("rotation_rfc3339")...)
			}
			return importMoment(id, o, "rfc3339", periods)
		},
	}
}

func timeSleep() *Type {
	durations, form := []string{"create_duration", "destroy_duration"}, regexp.MustCompile(`^[0-9]+(\.[0-9]+)?(ms|s|m|h)$`)
	validate := func(o Object) (problems plugin.Problems) {
		for _, name := range durations {
			if o.someOf(durations...) != nil {
				problems = append(problems, plugin.Fail("Invalid Attribute Combination", "%s is not set. Set create_duration, destroy_duration or both.", name).About(name)...)
			} else if o.has(name) && !form.MatchString(o.text(name)) {
				problems = append(problems, plugin.Fail("Invalid Attribute Value Match", `%s must be a number with ms, s, m or h, such as "30s", but is %q.`, name, o.text(name)).About(name)...)
			}
		}
		return problems
	}
	stamp := func(o Object) { o.setText("id", time.Now().UTC().Format(time.RFC3339)) }
	return &Type{
		Attributes: map[string]Attribute{"id": computed(cty.String), "triggers": optional(cty.Map(cty.String)),
			"create_duration": optional(cty.String).inPlace(always), "destroy_duration": optional(cty.String).inPlace(always)},
		Validate: validate,
		Delay: func(o Object, deleting bool) time.Duration {
			name := "create_duration"
			if deleting {
				name = "destroy_duration"
			}
			delay, _ := time.ParseDuration(o.text(name)) // none means no wait
			return delay
		},
		Create: infallible(stamp),
		Import: func(id string, o Object) plugin.Problems {
			parts := strings.Split(id, ",")
			if len(parts) != 2 {
				return plugin.Fail("Unexpected Format of ID", `The id must be create_duration,destroy_duration, such as "30s,".`)
			}
			for i, name := range durations {
				if parts[i] != "" {
					o.setText(name, parts[i])
				}
			}
			o["triggers"] = cty.MapValEmpty(cty.String)
			stamp(o)
			return validate(o)
		},
	}
}
