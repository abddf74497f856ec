package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

func (a *agent) census(*wire.Conn, wire.None) (wire.Activity, error) {
	activity := wire.Activity{AtBoot: startedAtBoot(), Processes: a.examine(a.processes())}
	if a.Machine.Server {
		activity.Services = startedServices()
	}
	return activity, nil
}

// examine describes those of the processes that are not labctl's own, oldest first.
func (a *agent) examine(processes []process) (all []wire.Process) {
	users, pidFiles, self := readUsers(), readPIDFiles(), unix.Getpid()
	for _, p := range processes {
		dir := strconv.Itoa(p.pid)
		line, _ := a.Proc.ReadFile(dir + "/cmdline")
		argv := strings.Split(strings.TrimRight(string(line[:min(len(line), 4096)]), "\x00"), "\x00")
		status, err := a.Proc.ReadFile(dir + "/status")
		if err != nil || isOwn(argv) {
			continue
		}
		uid, _ := strconv.Atoi(firstValue(status, "Uid"))
		gid, _ := strconv.Atoi(firstValue(status, "Gid"))
		name, _ := a.Proc.ReadFile(dir + "/comm")
		found := wire.Process{
			PID: p.pid, Parent: p.parent, Started: p.started, UID: uid, User: users.NameOf(uid),
			Name: strings.TrimSuffix(string(name), "\n"), Command: strings.TrimSpace(strings.Join(argv, " ")),
			Detached: p.parent == self,
		}
		if a.readWrites(&found) != nil {
			// In a container even root may look into only its own processes.
			asUser(uid, gid, func() { _ = a.readWrites(&found) })
		}
		if a.Machine.Server {
			a.placeInServer(&found, status)
		}
		found.PIDFile = pidFiles[found.PID]
		all = append(all, found)
	}
	slices.SortFunc(all, func(p, q wire.Process) int {
		return cmp.Or(cmp.Compare(p.Started, q.Started), cmp.Compare(p.PID, q.PID))
	})
	return all
}

// isOwn reports whether a command line is that of an engine, a worker or a fork of the agent.
func isOwn(argv []string) bool {
	return len(argv) == 2 && path.Base(argv[0]) == path.Base(wire.Binary) && strings.HasPrefix(argv[1], "__")
}

// firstValue returns the first word after a key, in a file of "key: values" lines.
func firstValue(text []byte, key string) string {
	if values := valuesOf(text, key); len(values) > 0 {
		return values[0]
	}
	return ""
}

// valuesOf returns every word on a key's line.
func valuesOf(text []byte, key string) []string {
	_, rest, _ := strings.Cut("\n"+string(text), "\n"+key+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

// readWrites fills in what a process has written, and what it holds open to write to.
func (a *agent) readWrites(p *wire.Process) error {
	dir := strconv.Itoa(p.PID)
	counts, _ := a.Proc.ReadFile(dir + "/io")
	var err error
	if p.Written, err = strconv.ParseInt(firstValue(counts, "wchar"), 10, 64); err != nil {
		p.Written = -1
	}
	descriptors, err := fs.ReadDir(a.Proc.FS(), dir+"/fd")
	for _, descriptor := range descriptors {
		link := dir + "/fd/" + descriptor.Name()
		target, err := a.Proc.Readlink(link)
		if errors.Is(err, fs.ErrPermission) {
			return err
		} else if err != nil || !path.IsAbs(target) {
			continue
		}
		// The link's own mode says how the file was opened.
		if info, err := a.Proc.Lstat(link); err == nil && info.Mode()&0o200 != 0 {
			p.Writing = append(p.Writing, target)
		}
	}
	return err
}

// asUser looks at files with a user's rights, which only this thread takes on.
func asUser(uid, gid int, look func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	become := func(uid, gid int) {
		_, _ = unix.Setfsgid(gid), unix.Setfsuid(uid)
		// A change of ids resets this, for the whole process.
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	}
	defer become(unix.Geteuid(), unix.Getegid())
	become(uid, gid)
	look()
}

func readPIDFiles() map[int]string {
	named := map[int]string{}
	for _, name := range globs("/run/*/*.pid", "/run/*.pid") {
		text, _ := readRegular(name, 64)
		first, _, _ := strings.Cut(string(text), "\n")
		if pid, err := strconv.Atoi(strings.TrimSpace(first)); err == nil {
			named[pid] = name
		}
	}
	return named
}

func startedAtBoot() []string {
	var names []string
	for _, link := range globs("/etc/rc[2-5].d/S[0-9][0-9]*") {
		names = append(names, path.Base(link)[len("S01"):])
	}
	for _, link := range globs("/etc/systemd/system/*.wants/*.service") {
		names = append(names, strings.TrimSuffix(path.Base(link), ".service"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func globs(patterns ...string) []string {
	var all []string
	for _, pattern := range patterns {
		names, _ := filepath.Glob(pattern)
		all = append(all, names...)
	}
	return all
}
