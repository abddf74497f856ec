package batch

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheEndingOfAnOutputChoosesItsFormat(t *testing.T) {
	for name, want := range map[string]string{"a.HTM": "html", "a.txt": "terminal", "a.xlsx": "--format csv", "a.pdf": "print it from a browser"} {
		output := Output{Path: filepath.Join(t.TempDir(), name)}
		if err := output.Settle(nil); err == nil && output.Format != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q and %v, want %q", name, output.Format, err, want)
		}
	}
}
