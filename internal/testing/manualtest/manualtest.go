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
// An empty marker stands for the whole page.
func Hold(t *testing.T, path, marker, want string) {
	t.Helper()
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
		t.Errorf("%s is out of date: run this test with -update\n%s", path, udiff.Unified("page", "tables", got, want))
	}
}
