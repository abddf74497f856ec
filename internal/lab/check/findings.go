package check

import (
	"fmt"
	"slices"
	"strings"
)

// findings are the ways in which one thing is not as a check describes it. Each finishes the sentence "It ...".
type findings struct {
	secret bool
	faults []string
}

func (f *findings) add(format string, args ...any) {
	f.faults = append(f.faults, fmt.Sprintf(format, args...))
}

// compare holds a value against those that would do. With none, or an empty one, any value does.
func (f *findings) compare(what, got string, wanted ...string) {
	switch {
	case len(wanted) == 0 || wanted[0] == "" || slices.Contains(wanted, got):
	case f.secret:
		f.add("should not have %s %s", what, got)
	default:
		f.add("should have %s %s, but has %s", what, strings.Join(wanted, " or "), got)
	}
}

func (f *findings) verdict(subject string) (Verdict, error) {
	if len(f.faults) == 0 {
		return pass()
	}
	return fail("%s %s.", capital(subject), strings.Join(f.faults, ", and "))
}

func should(wanted bool) string {
	if wanted {
		return "should"
	}
	return "should not"
}
