package term

import (
	"slices"
	"testing"
)

func TestAChangedLineIsNotTakenForAHeader(t *testing.T) {
	const unified = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+++ new\x1b\n"
	header, hunks := Palette(false).Diff(unified, false)
	if !slices.Equal(header, []string{"--- a/x", "+++ b/x"}) || !slices.Equal(hunks, []string{"--- old", `+++ new\x1b`}) {
		t.Errorf("got the header %q and the hunks %q", header, hunks)
	}
	if _, hunks = Palette(false).Diff(unified, true); hunks[0] != "@@ -1 +1 @@" {
		t.Errorf("got the hunks %q", hunks)
	}
}
