// Package manualtest holds the generated parts of the manual to the engine's tables.
package manualtest

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the manual")

// Hold compares what follows a marker in a page with want, or with -update writes it there.
// An empty marker stands for the top of the page. The part ends at the next comment, where another test's begins.
func Hold(t *testing.T, path, marker, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, got, found := strings.Cut(string(data), marker)
	if !found {
		t.Fatalf("%s lacks the marker %q", path, marker)
	}
	var rest string
	if end := strings.Index(got, "<!-- "); end >= 0 {
		got, rest = got[:end], got[end:]
	}
	if *update {
		if err := os.WriteFile(path, []byte(written+marker+want+rest), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("%s is out of date: run this test with -update\n%s", path, udiff.Unified("page", "tables", got, want))
	}
}

// Section returns the text of a page from a heading, such as "## Limits", to the next heading.
func Section(t *testing.T, path, heading string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, text, found := strings.Cut(string(data), "\n"+heading+"\n")
	if !found {
		t.Fatalf("%s lacks the heading %q", path, heading)
	}
	text, _, _ = strings.Cut(text, "\n#")
	return text
}
