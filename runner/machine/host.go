package machine

import (
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/base/message"
)

// Host is what a node with no image borrows from the machine that labctl runs on.
type Host struct {
	// Programs gives the file behind each of Commands, and behind the few that are known only by their full paths.
	Programs map[string]string
	// Differences are the ways in which such a node cannot be made like the default image, each with its cure.
	Differences []message.Message
}

// byFullPath are programs of the default image that scripts and accounts name, and that PATH does not offer.
// Where one file holds many commands, they may call it by its name.
var byFullPath = []string{"dash", "mawk", "nologin", "perl", "coreutils"}

// ExamineHost finds the programs of the machine whose files are under root. Where the machine has several
// of a kind, it takes the one that the default image has: dash, mawk, and GNU's coreutils.
func ExamineHost(root string) Host {
	host := Host{Programs: map[string]string{}}
	var missing []string
	for _, name := range Commands() {
		if !host.find(root, name) {
			missing = append(missing, name)
		}
	}
	for _, name := range byFullPath {
		host.find(root, name)
	}
	for _, kind := range []struct {
		command, wanted string
		otherwise       message.Message
	}{{"sh", "dash", message.New("machine.other-sh")}, {"awk", "mawk", message.New("machine.other-awk")}} {
		if wanted := host.Programs[kind.wanted]; wanted != "" {
			host.Programs[kind.command] = wanted
		} else if has := host.Programs[kind.command]; has != "" {
			host.Differences = append(host.Differences, kind.otherwise.With("Program", filepath.Base(has)))
		}
	}
	if maker := otherThanGNU(host.Programs["ls"]); maker != "" {
		host.Differences = append(host.Differences, message.New("machine.other-coreutils").With("Program", maker))
	}
	if !hasAny(root, "/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8", "/etc/alpine-release") { // musl needs no files
		host.Differences = append(host.Differences, message.New("machine.no-locale"))
	}
	var lacking []string
	for _, name := range missing {
		if host.Programs[name] == "" {
			lacking = append(lacking, name)
		}
	}
	if lacking != nil {
		host.Differences = append(host.Differences, message.New("machine.missing-commands").With("Commands", strings.Join(lacking, " ")))
	}
	return host
}

// find records the file behind a command, past every link.
func (h Host) find(root, name string) bool {
	for _, dir := range []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"} {
		file := resolve(root, filepath.Join(dir, name))
		if otherThanGNU(file) != "" {
			// Ubuntu keeps GNU's beside those that have replaced them.
			if gnu := resolve(root, filepath.Join(dir, "gnu"+name)); gnu != "" {
				file = gnu
			}
		}
		if file != "" {
			h.Programs[name] = file
			return true
		}
	}
	return false
}

// resolve returns nothing for a file that is not there.
func resolve(root, path string) string {
	file, err := filepath.EvalSymlinks(filepath.Join(root, path))
	if err != nil {
		return ""
	}
	return filepath.Join("/", strings.TrimPrefix(file, root))
}

func otherThanGNU(file string) string {
	for _, maker := range []struct{ inPath, name string }{{"busybox", "BusyBox"}, {"toybox", "Toybox"}, {"/cargo/", "uutils"}, {"uutils", "uutils"}} {
		if strings.Contains(file, maker.inPath) {
			return maker.name
		}
	}
	return ""
}

func hasAny(root string, paths ...string) bool {
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(root, path)); err == nil {
			return true
		}
	}
	return false
}
