package config

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"labctl/internal/term"
)

var update = flag.Bool("update", false, "rewrite the list of settings in docs/inventory.md")

func TestTheManualListsEverySetting(t *testing.T) {
	const path, marker = "../../../docs/inventory.md", "-update -->\n"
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
	want := "\nA key outside `[defaults]` is written `section.key`.\n"
	for _, part := range []struct {
		title string
		names []string
	}{{"Honoured", honoured}, {"Refused unless at their default", refused}, {"Accepted, with nothing in a lab to act on", accepted}} {
		slices.Sort(part.names)
		want += "\n### " + part.title + "\n\n" + strings.Join(term.Wrap(strings.Join(part.names, ", "), 110), "\n") + "\n"
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, got, _ := strings.Cut(string(data), marker)
	if *update {
		if err := os.WriteFile(path, []byte(written+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("%s is out of date: run go test ./internal/ansible/config -update", path)
	}
}
