//go:build linux

package conformance

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A slip in a case's input makes the real tool stop at once, and any engine that also stops would pass.
func TestNoCaseExpectsOnlyAnExitStatus(t *testing.T) {
	onlyStatus := regexp.MustCompile(`^rc=[1-9]\d*\n$`)
	must(t, filepath.WalkDir(*cases, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		archive, err := txtar.ParseFile(path)
		if err == nil && onlyStatus.MatchString(testCase{archive}.section("want")) {
			t.Errorf("%s expects nothing but a failure: repair its input, and record it again", path)
		}
		return err
	}))
}
