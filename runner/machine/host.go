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
	standIns := findStandIns(root)
	for _, name := range append(Commands(), byFullPath...) {
		if file := findProgram(root, name, standIns); file != "" {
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
	for _, name := range Commands() {
		if maker := standIns.makerOf(name, host.Programs[name]); maker != "" && name != "sh" && name != "awk" {
			host.Differences = append(host.Differences, message.New("machine.other-coreutils").With("Command", name).With("Program", maker))
			break
		}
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
func findProgram(root, name string, standIns standIns) string {
	for _, dir := range []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"} {
		file := resolve(root, filepath.Join(dir, name))
		if standIns.makerOf(name, file) != "" {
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

// standIns are the programs of a machine that can take the place of GNU's.
type standIns struct {
	root  string
	found []standIn
}

// standIn is one file that holds many commands, or a folder with a file or a link for each.
type standIn struct{ maker, path string }

func findStandIns(root string) standIns {
	return standIns{root, slices.DeleteFunc([]standIn{
		{"BusyBox", "/usr/bin/busybox"}, {"BusyBox", "/bin/busybox"}, {"BusyBox", "/usr/sbin/busybox"},
		{"Toybox", "/usr/bin/toybox"}, {"Toybox", "/bin/toybox"},
		{"uutils", "/usr/lib/cargo/bin/coreutils"}, {"uutils", "/usr/libexec/uutils-coreutils"},
		{"uutils", "/usr/bin/uu-coreutils"}, {"uutils", "/usr/bin/uutils"},
	}, func(s standIn) bool { return !hasAny(root, s.path) })}
}

// makerOf names the stand-in behind a command's file, if one is. Names do not tell: the link may be a hard one,
// and both uutils and GNU have a file called coreutils.
func (s standIns) makerOf(command, file string) string {
	for _, standIn := range s.found {
		has, _ := os.Stat(filepath.Join(s.root, file))
		for _, path := range []string{standIn.path, standIn.path + "/" + command} {
			if other, err := os.Stat(filepath.Join(s.root, path)); err == nil && os.SameFile(has, other) {
				return standIn.maker
			}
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
