package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/protocol/wire"
)

const (
	systemctlProgram = "/bin/systemctl"
	settleInterval   = 25 * time.Millisecond
	// systemdPatience bounds an answer from systemd.
	systemdPatience = 30 * time.Second
	// jobPatience bounds the wait for other jobs, one of which may be a learner's that never ends.
	jobPatience = 5 * time.Second
	// exitProperties tell how the commands that start a service have ended.
	exitProperties = "ExecMainStatus,ExecStartPre,ExecStart"
)

// lackedMounts reports whether exitProperties hold 226, with which systemd fails a command whose mounts it could not set up.
func lackedMounts(properties []byte) bool {
	return bytes.Contains(properties, []byte("ExecMainStatus=226\n")) || bytes.Contains(properties, []byte("; code=exited ; status=226"))
}

func (a *agent) systemctl(args ...string) (captured, error) {
	root, err := a.account("root")
	if err != nil {
		return captured{}, err
	}
	return a.capture(root, wire.Command{Argv: append([]string{systemctlProgram, "--no-pager"}, args...), Dir: "/"}, "", systemdPatience)
}

// settle lets what a step has set in motion finish, so that checks do not race it.
func (a *agent) settle(*wire.Conn, wire.None) (wire.None, error) {
	deadline := time.After(bootPatience) // a busy machine must not make a reboot look like a broken service
	for {
		b := a.server.current.Load()
		if b.off {
			return wire.None{}, nil
		}
		select {
		case <-b.ready:
		case <-b.ended:
		case <-deadline:
			return wire.None{}, nil
		}
		if !a.awaitJobs(b) {
			return wire.None{}, nil
		}
		for b == a.server.current.Load() {
			select {
			case <-time.After(settleInterval):
			case <-deadline:
				return wire.None{}, nil
			}
		}
	}
}

// awaitJobs waits until systemd has nothing queued, and reports whether the boot is coming to its end instead.
func (a *agent) awaitJobs(b *serverBoot) (ending bool) {
	if _, err := os.Stat(systemctlProgram); err != nil {
		return false
	}
	for started := time.Now(); time.Since(started) < systemdPatience; time.Sleep(settleInterval) {
		// The queue alone would not do: it is empty for a moment before the last stage of a shutdown.
		shown, err := a.systemctl("show", "--property=SystemState,NJobs")
		switch {
		case isClosed(b.ended) || bytes.Contains(shown.stdout, []byte("SystemState=stopping")):
			return true
		case err != nil || shown.code != 0: // as in that last stage
		case bytes.Contains(shown.stdout, []byte("NJobs=0\n")) || time.Since(started) > jobPatience:
			return false
		}
	}
	return false
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// unit asks systemd about a unit, and the kernel about the processes in its cgroup.
func (a *agent) unit(_ *wire.Conn, name string) (wire.UnitState, error) {
	if a.server.current.Load().off {
		return wire.UnitState{Loaded: true, Active: "inactive"}, nil
	}
	shown, err := a.systemctl("show", "--property=Id,LoadState,ActiveState,SubState,UnitFileState,InvocationID,MainPID,"+exitProperties, "--", name)
	if err != nil || shown.code != 0 {
		return wire.UnitState{}, fmt.Errorf("systemd on %s does not answer: %w", a.Name, cmp.Or(err, errors.New(strings.TrimSpace(string(shown.stderr)))))
	}
	property := map[string]string{}
	for line := range strings.Lines(string(shown.stdout)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		property[key] = value
	}
	state := wire.UnitState{
		Loaded: property["LoadState"] != "not-found", Active: property["ActiveState"], Sub: property["SubState"], Invocation: property["InvocationID"],
		Enabled: property["UnitFileState"] == "enabled", NeedsMounts: lackedMounts(shown.stdout),
	}
	if property["UnitFileState"] == "generated" { // from a script in /etc/init.d
		state.Enabled = slices.Contains(startedAtBoot(), strings.TrimSuffix(property["Id"], ".service"))
	}
	for _, p := range a.examine(slices.DeleteFunc(a.processes(), func(p process) bool { return a.unitOf(p.pid) != property["Id"] })) {
		if strconv.Itoa(p.PID) == property["MainPID"] {
			state.Processes = slices.Insert(state.Processes, 0, p)
		} else {
			state.Processes = append(state.Processes, p)
		}
	}
	return state, nil
}

// needsMounts finds none if systemd does not answer, which the learner may have brought about.
func (a *agent) needsMounts(*wire.Conn, wire.None) (string, error) {
	if a.server.current.Load().off {
		return "", nil
	}
	shown, _ := a.systemctl("show", "--state=failed,auto-restart", "--property=Id,"+exitProperties, "*.service")
	for unit := range bytes.SplitAfterSeq(shown.stdout, []byte("\n\n")) {
		if _, rest, found := strings.Cut("\n"+string(unit), "\nId="); found && lackedMounts(unit) {
			name, _, _ := strings.Cut(rest, "\n")
			return name, nil
		}
	}
	return "", nil
}

// unitOf names the unit in whose cgroup a process is, if any.
func (a *agent) unitOf(pid int) string {
	groups, _ := a.Proc.ReadFile(strconv.Itoa(pid) + "/cgroup")
	_, unified, _ := strings.Cut("\n"+string(groups), "\n0::")
	for name := range strings.SplitSeq(strings.TrimSpace(unified), "/") {
		if ending := path.Ext(name); ending == ".service" || ending == ".scope" {
			return name
		}
	}
	return ""
}

// placeInServer gives a process the id that the server knows it by, and the unit that it runs in.
func (a *agent) placeInServer(p *wire.Process, status []byte) {
	p.Unit = a.unitOf(p.PID)
	if ids := valuesOf(status, "NSpid"); len(ids) > 0 {
		p.PID, _ = strconv.Atoi(ids[len(ids)-1])
	}
	p.Detached = p.Parent == a.server.current.Load().init.pid
}

// startedServices maps each service that systemd has started, and that has not stopped, to its invocation.
// Those that a timer starts are left out: whether one runs just now is chance.
func startedServices() map[string]string {
	const links = "/run/systemd/units/invocation:"
	started := map[string]string{}
	for _, link := range globs(links + "*.service") {
		name := strings.TrimPrefix(link, links)
		timer := "/systemd/system/" + strings.TrimSuffix(name, ".service") + ".timer"
		if id, err := os.Readlink(link); err == nil && len(globs("/etc"+timer, "/run"+timer, "/lib"+timer, "/usr/lib"+timer)) == 0 {
			started[name] = id
		}
	}
	return started
}
