package check

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/internal/base/glob"
	"labctl/internal/base/message"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// lookAtUnit finds a service on a server. It runs if systemd says that its unit is active and, unless the
// unit is of a kind that has no process, the kernel has one in its cgroup.
func (s *service) lookAtUnit(ctx context.Context, scene *Scene) (sighting, error) {
	unit, err := remote.Ask(ctx, scene.Nodes.Node(s.Node), wire.Unit, s.Name)
	seen := sighting{enabled: unit.Enabled, start: unit.Invocation}
	if unit.NeedsMounts { // it might run on a real machine
		return seen, message.New("node.unit-needs-mounts").With("Unit", s.Name).With("Node", s.Node)
	}
	if err != nil || unit.Active != "active" && unit.Active != "reloading" {
		return seen, err
	}
	for _, p := range unit.Processes {
		if s.Process == nil || s.Process.compiled.MatchString(p.Command) {
			seen.main, seen.running = p, true
			return seen, nil
		}
	}
	isService := !slices.Contains([]string{".timer", ".socket", ".path", ".target"}, path.Ext(s.Name))
	seen.running = s.Process == nil && (unit.Sub == "exited" || !isService)
	return seen, nil
}

// systemsOwnFiles are what systemd, the journal, sshd and sudo write by themselves, on any login or over time.
var systemsOwnFiles = []string{
	"/var/log/journal", "/var/log/wtmp*", "/var/log/btmp", "/var/log/lastlog", "/var/log/private", "/var/lib/wtmpdb", "/var/lib/lastlog",
	"/var/lib/systemd/timers", "/var/lib/systemd/random-seed", "/var/lib/systemd/timesync", "/var/lib/systemd/coredump",
	"/var/lib/sudo", "/var/db/sudo", ".sudo_as_admin_successful", "motd.legal-displayed", "systemd-private-*",
	"__pycache__", // the system's own Python programs, such as firewall-cmd, compile what they import
}

// onDemandUnits start when something asks for them, and stop when they have been idle.
var onDemandUnits = []string{
	"systemd-hostnamed", "systemd-timedated", "systemd-localed", "systemd-userdbd", "polkit", "packagekit", "user@*", "user-runtime-dir@*", "sshd@*", "ssh@*",
}

// unitChanges lists the units that systemd started, restarted or stopped.
func (a runEffects) unitChanges(ignore []string) []message.Message {
	var lines []message.Message
	all := map[string]string{}
	maps.Copy(all, a.unitsBefore)
	maps.Copy(all, a.unitsAfter)
	for _, unit := range slices.Sorted(maps.Keys(all)) {
		name, was, is := strings.TrimSuffix(unit, ".service"), a.unitsBefore[unit], a.unitsAfter[unit]
		sentence := message.New("check-idempotent.restarted")
		switch {
		case was == is || glob.Any(onDemandUnits, name) || glob.Any(ignore, unit):
			continue
		case was == "":
			sentence = message.New("check-idempotent.started")
		case is == "":
			sentence = message.New("check-idempotent.stopped")
		}
		lines = append(lines, sentence.WithMessage("Service", message.New("check-idempotent.service").With("Name", name)))
	}
	return lines
}

// outsideUnits leaves the processes that systemd does not answer for.
func outsideUnits(processes []wire.Process) []wire.Process {
	return slices.DeleteFunc(slices.Clone(processes), func(p wire.Process) bool { return p.Unit != "" })
}
