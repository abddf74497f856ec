package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/base/glob"
	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

// packageCaches change when a package manager only looks at its sources.
var packageCaches = []string{
	"/var/cache/apt", "/var/lib/apt/lists", "/var/lib/apt/periodic", "/var/lib/dpkg/lock*", "/var/lib/dpkg/triggers/Lock",
	"rpmdb.sqlite-shm", // a mere query of rpm writes it
	"/var/log/apt/eipp.log*", "/var/cache/apk", "/var/cache/dnf", "/var/cache/libdnf5", "/var/cache/yum",
}

func isPackageCache(change wire.Change) bool {
	// apt writes its list of automatic packages anew even when it has nothing to do.
	return glob.Any(packageCaches, change.After.Path) ||
		change.After.Path == "/var/lib/apt/extended_states" && (!change.Content || change.Before.Size+change.After.Size == 0)
}

// runEffects is what a run did to one node.
type runEffects struct {
	files         []wire.Change
	before, after []wire.Process
	// The invocation of each started service, on a server; nil on other nodes.
	unitsBefore, unitsAfter map[string]string
}

// byService reports whether a change is best explained by a process that ran all along: the file is one
// that it holds open for writing, or a log that only grew, and by no more than the process wrote.
func (a runEffects) byService(change wire.Change) bool {
	was, is := change.Before, change.After
	created := was.Kind == wire.Absent
	if is.Kind != wire.Regular || !created && (was.Kind != is.Kind || was.Mode != is.Mode || was.UID != is.UID || was.GID != is.GID) {
		return false
	}
	isLog, wrote := strings.HasPrefix(is.Path, "/var/log/"), int64(0)
	if isLog && !created && !change.Appended {
		return false
	}
	for _, now := range a.after {
		i := slices.IndexFunc(a.before, now.Same)
		holds := slices.Contains(now.Writing, is.Path)
		switch {
		case i < 0:
		case holds && !isLog:
			return true
		case !isLog || !holds && now.UID != is.UID && now.UID != 0:
		case now.Written >= 0 && a.before[i].Written >= 0:
			wrote += now.Written - a.before[i].Written
		case holds || now.UID != 0: // this kernel does not count written bytes, so go by who owns the file
			return true
		}
	}
	return wrote >= max(1, is.Size-was.Size)
}

// writtenByTask reports whether a task of the run says that it wrote to a file.
func writtenByTask(run *event.Transcript, node, name string) bool {
	redirection := regexp.MustCompile(`(>|\btee\s+(-\S+\s+)*)\s*["']?(\S*/)?` + regexp.QuoteMeta(path.Base(name)) + `($|[\s"';&|)])`)
	return slices.ContainsFunc(run.Tasks(), func(t *event.Task) bool {
		return t.RanOn == node && t.ModuleChanged && (manages(t, name) || redirection.MatchString(t.Command))
	})
}

// serviceChanges lists the services that were started, restarted or stopped. A service is a systemd unit, a process
// with a pid file, or a detached one whose command was running before too.
func (a runEffects) serviceChanges(ignore []string) []message.Message {
	lines := a.unitChanges(ignore)
	a.before, a.after = outsideUnits(a.before), outsideUnits(a.after)
	add := func(sentence message.Message, p wire.Process) {
		lines = append(lines, sentence.WithMessage("Service", serviceName(p)))
	}
	for _, now := range a.after {
		if slices.ContainsFunc(a.before, now.Same) || now.PIDFile != "" && glob.Any(ignore, now.PIDFile) {
			continue
		}
		i := slices.IndexFunc(a.before, func(was wire.Process) bool { return sameService(was, now) })
		switch {
		case i >= 0 && slices.ContainsFunc(a.after, a.before[i].Same):
			add(message.New("check-idempotent.second-copy"), now)
		case i >= 0:
			add(message.New("check-idempotent.restarted"), now)
		case now.PIDFile != "":
			add(message.New("check-idempotent.started"), now)
		}
	}
	for _, was := range a.before {
		lives := slices.ContainsFunc(a.after, func(now wire.Process) bool { return was.Same(now) || sameService(was, now) })
		if was.PIDFile != "" && !lives && !glob.Any(ignore, was.PIDFile) {
			add(message.New("check-idempotent.stopped"), was)
		}
	}
	return slices.CompactFunc(lines, func(a, b message.Message) bool { return a.String() == b.String() })
}

func sameService(p, q wire.Process) bool {
	return p.PIDFile != "" && p.PIDFile == q.PIDFile || p.Detached && q.Detached && p.Command != "" && p.Command == q.Command
}

func serviceName(p wire.Process) message.Message {
	if p.PIDFile != "" {
		return message.New("check-idempotent.service").With("Name", strings.TrimSuffix(path.Base(p.PIDFile), ".pid"))
	}
	return message.New("check-idempotent.process").With("Command", quote(p.Command))
}

// hiddenRestart explains services that changed in a run that reported nothing.
func hiddenRestart(second *event.Transcript, node string, lines []message.Message) Verdict {
	return hidden(second, node, lines, func(t *event.Task) bool {
		return isServiceModule(t.Module) || strings.Contains(t.Command, "start")
	})
}

func isServiceModule(name string) bool {
	return slices.Contains([]string{"service", "sysvinit", "systemd", "systemd_service"}, name)
}

// hidden words what happened in a run that reported nothing. The likeliest culprit is a task that overrides
// its report, and above all one that is suspect.
func hidden(second *event.Transcript, node string, lines []message.Message, suspect func(*event.Task) bool) Verdict {
	verdict := failure(ReasonHiddenChange, message.New("check-idempotent.hidden").With("Node", node), someOf(lines))
	overriding := slices.DeleteFunc(slices.Clone(second.Tasks()), func(t *event.Task) bool { return t.RanOn != node || !t.Overridden || !t.ModuleChanged })
	if len(overriding) > 0 {
		culprit := overriding[max(0, slices.IndexFunc(overriding, suspect))]
		return verdict.at(culprit.At).adding(message.New("check-idempotent.changed-when").With("Task", quote(culprit.Name)))
	}
	return verdict
}
