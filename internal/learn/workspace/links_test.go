package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/labs"
)

func TestStaysInside(t *testing.T) {
	t.Parallel()
	for target, want := range map[string]bool{
		"main.yml": true, "./a/b": true, "../site.yml": true, "..": true,
		"../..": false, "/etc/hosts": false, "up/..": false, "../.git/config": false, `..\..\x`: false, "C:x": false,
	} {
		if got := staysInside("roles/link", target); got != want {
			t.Errorf("%s: got %t", target, got)
		}
	}
}

func TestOutwardLink(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	source, dir := filepath.Join(t.TempDir(), "web-config"), t.TempDir()
	must(t, os.CopyFS(source, os.DirFS("../../../examples/web-config")))
	must(t, os.Symlink("../elsewhere", filepath.Join(source, "starter", "notes")))
	lab, err := labs.Find(source, labs.Options{})
	must(t, err)

	if _, _, err := StartCopy(lab, dir, Options{}); err == nil || !strings.Contains(err.Error(), "../elsewhere") {
		t.Errorf("a handout: got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}

	f, _, err := Start(source, dir, Options{})
	must(t, err)
	if notes := f.Notes(); len(notes) == 0 || !strings.Contains(notes[len(notes)-1].String(), "../elsewhere") {
		t.Errorf("a folder: got the notes %v", notes)
	}
}
