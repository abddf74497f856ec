package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"labctl/internal/base/term"
	"labctl/internal/testing/manualtest"
)

func TestTheManualListsEverySetting(t *testing.T) {
	var honoured, refused, accepted []string
	for _, s := range Settings(&Config{}) {
		name := "`" + strings.TrimPrefix(append(s.Keys(), s.Name)[0], "defaults.") + "`"
		switch use := s.use.(type) {
		case noEffect:
			accepted = append(accepted, name)
		case onlyValues:
			if use != "" && string(use) != s.Default {
				name += fmt.Sprintf(" (or %s)", strings.ReplaceAll(string(use), " ", ", "))
			}
			refused = append(refused, name)
		default:
			honoured = append(honoured, name)
		}
	}
	want := "\n## Settings\n\nA key outside `[defaults]` is written `section.key`.\n"
	for _, part := range []struct {
		title string
		names []string
	}{{"Honoured", honoured}, {"Refused unless at their default", refused}, {"Accepted, with nothing in a lab to act on", accepted}} {
		slices.Sort(part.names)
		want += "\n### " + part.title + "\n\n" + strings.Join(term.Wrap(strings.Join(part.names, ", "), 110), "\n") + "\n"
	}
	manualtest.Hold(t, "../../../../docs/ansible-support.md", "config -update -->\n", want)
}
