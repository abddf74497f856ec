package machine

import (
	"os"
	"path/filepath"
	"slices"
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
	for _, name := range append(Commands(), byFullPath...) {
		if file := findProgram(root, name); file != "" {
			host.Programs[name] = file
		}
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
	if !hasAny(root, "/usr/share/zoneinfo/Etc/UTC") {
		host.Differences = append(host.Differences, message.New("machine.no-zones"))
	}
	if options := lowLimits(); len(options) > 0 {
		host.Differences = append(host.Differences, message.New("machine.low-limits").With("Options", strings.Join(options, " ")))
	}
	lacking := slices.DeleteFunc(Commands(), func(name string) bool { return host.Programs[name] != "" })
	if len(lacking) > 0 {
		host.Differences = append(host.Differences, message.New("machine.missing-commands").With("Commands", strings.Join(lacking, " ")))
	}
	return host
}

// findProgram returns the file behind a command, past every link, or nothing.
func findProgram(root, name string) string {
	for _, dir := range []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"} {
		file := resolve(root, filepath.Join(dir, name))
		if otherThanGNU(file) != "" {
			// Ubuntu keeps GNU's beside those that have replaced them.
			if gnu := resolve(root, filepath.Join(dir, "gnu"+name)); gnu != "" {
				file = gnu
			}
		}
		if file != "" {
			return file
		}
	}
	return ""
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
