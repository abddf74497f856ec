package inventory

import (
	"fmt"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

// expand gives the names that a pattern such as web[01:10:2]-[a:b] stands for.
func expand(pattern string) ([]string, error) {
	names := []string{""}
	for rest := pattern; ; {
		head, tail, found := strings.Cut(rest, "[")
		items := []string{""}
		if found {
			bounds, after, closed := strings.Cut(tail, "]")
			if !closed {
				return nil, fmt.Errorf("The host range in %q has no closing ].", pattern)
			}
			var err error
			if items, err = rangeItems(bounds); err != nil {
				return nil, err
			}
			rest = after
		}
		if count := len(names) * len(items); count > maxHosts || count > 1 && count*len(pattern) > 64*maxHosts {
			return nil, tooMany(pattern)
		}
		longer := make([]string, 0, len(names)*len(items))
		for _, name := range names {
			for _, item := range items {
				longer = append(longer, name+head+item)
			}
		}
		names = longer
		if !found {
			return names, nil
		}
	}
}

func tooMany(pattern string) error {
	return diag.Unsupportedf(event.Position{}, "A range as large as %.80s", pattern)
}

func rangeItems(bounds string) ([]string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	fail := func(why string) ([]string, error) {
		return nil, diag.Errorf(event.Position{}, "The host range [%s] %s.", bounds, why).WithCure("Write it like web[1:5], web[01:10], db-[a:f] or web[1:9:2].")
	}
	parts := strings.Split(bounds, ":")
	if len(parts) < 2 || len(parts) > 3 || parts[1] == "" {
		return fail("must be begin:end or begin:end:step")
	}
	begin, end, step, width := parts[0], parts[1], 1, 0
	if len(parts) == 3 {
		var err error
		step, err = strconv.Atoi(parts[2])
		if err != nil || step < 1 || step > maxHosts {
			return fail("needs a step of 1 or more")
		}
	}
	if begin == "" {
		begin = "0"
	}
	if begin[0] == '0' && len(begin) > 1 {
		width = len(begin)
		if width != len(end) {
			return fail("must have a begin and an end of equal length, since it is padded with zeros")
		}
	}
	var items []string
	if first, last := strings.Index(letters, begin), strings.Index(letters, end); first >= 0 && last >= 0 {
		if first > last {
			return fail("ends before it begins")
		}
		for i := first; i <= last; i += step {
			items = append(items, letters[i:i+1])
		}
		return items, nil
	}
	first, errFirst := strconv.ParseInt(begin, 10, 60)
	last, errLast := strconv.ParseInt(end, 10, 60)
	if errFirst != nil || errLast != nil {
		return fail("must run between two numbers or two letters")
	}
	if (last-first)/int64(step) > maxHosts {
		return nil, tooMany("[" + bounds + "]")
	}
	for i := first; i <= last; i += int64(step) {
		items = append(items, fmt.Sprintf("%0*d", width, i))
	}
	return items, nil
}
