//go:build unix

package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// hostWith lays out a machine that has every command, then makes the changes: "file", "link>target" or "-file".
func hostWith(t *testing.T, changes string) Host {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range append(append(Commands(), "../lib/locale/C.utf8", "../share/zoneinfo/Etc/UTC"), strings.Fields(changes)...) {
		name, target, isLink := strings.Cut(strings.TrimPrefix(change, "-"), ">")
		path := filepath.Join(root, "usr/bin", name)
		_, _ = os.MkdirAll(filepath.Dir(path), 0o755), os.Remove(path)
		switch {
		case isLink:
			err = os.Symlink(target, path)
		case change[0] != '-':
			err = os.WriteFile(path, nil, 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return ExamineHost(root)
}

func TestANodeGetsTheDefaultImagesProgramsOrSaysThatItCannot(t *testing.T) {
	for _, c := range []struct{ name, changes, programs, differences string }{
		{"Debian with gawk", "dash mawk gawk sh>dash awk>gawk", "dash mawk ls", ""},
		{"Fedora with dash and mawk", "dash mawk gawk sh>bash awk>gawk", "dash mawk ls", ""},
		{"Fedora", "gawk sh>bash awk>gawk -which", "bash gawk ls", "other-sh other-awk missing-commands"},
		{"Ubuntu with uutils", "dash mawk gnuls ../lib/cargo/bin/coreutils/ls ls>../lib/cargo/bin/coreutils/ls", "dash mawk gnuls", ""},
		{"Ubuntu in a container", "dash mawk -../share/zoneinfo/Etc/UTC", "dash mawk ls", "no-zones"},
		{"uutils in one file", "dash mawk coreutils ../lib/cargo/bin/coreutils/ls>../../../../bin/coreutils ls>coreutils", "dash mawk coreutils", "other-coreutils"},
		{"GNU's in one file", "dash mawk busybox coreutils ls>coreutils", "dash mawk coreutils", ""},
		{"BusyBox's sed", "dash mawk busybox sed>busybox", "dash mawk ls", "other-coreutils"},
		{"BusyBox", "dash mawk busybox ls>busybox -../lib/locale/C.utf8", "dash mawk busybox", "other-coreutils no-locale"},
	} {
		host := hostWith(t, c.changes)
		programs := strings.ReplaceAll(fmt.Sprintf("%s %s %s", host.Programs["sh"], host.Programs["awk"], host.Programs["ls"]), "/usr/bin/", "")
		var differences []string
		for _, difference := range host.Differences {
			_, name, _ := strings.Cut(difference.ID, ".")
			differences = append(differences, name)
		}
		if got := strings.Join(differences, " "); programs != c.programs || got != c.differences {
			t.Errorf("%s: sh, awk and ls are %q, with differences %q; want %q and %q", c.name, programs, got, c.programs, c.differences)
		}
	}
}
