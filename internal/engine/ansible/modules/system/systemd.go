package system

import (
	"os"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// systemdOptions are those that service hands on where the node has systemd.
var systemdOptions = []kit.Option{
	{Name: "masked", Type: kit.Bool},
	{Name: "force", Type: kit.Bool},
	{Name: "no_block", Type: kit.Bool},
	{Name: "daemon_reload", Type: kit.Bool, Aliases: []string{"daemon-reload"}},
	{Name: "daemon_reexec", Type: kit.Bool, Aliases: []string{"daemon-reexec"}},
	{Name: "scope", Choices: []string{"system", "user", "global"}},
}

var systemdOrder = []string{"name changed status enabled state", "name changed status state", "name changed status"}

// Systemd manages a unit with systemctl.
var Systemd = kit.Module{
	Name: "systemd", Aliases: []string{"systemd_service"}, Run: runSystemd, Order: systemdOrder,
	Shared: systemdOptions,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"service", "unit"}},
		{Name: "state", Choices: serviceStates},
		{Name: "enabled", Type: kit.Bool},
	},
}

type unit struct {
	*kit.Task
	name   string
	status kit.Result // its properties before the task
	result kit.Result
}

func runSystemd(t *kit.Task) (kit.Result, error) {
	for _, option := range []string{"state", "enabled", "masked"} {
		if err := t.Needs(option, "name"); err != nil {
			return nil, err
		}
	}
	u := unit{Task: t, name: t.Str("name"), status: kit.Result{}}
	if at := strings.IndexAny(u.name, "*?["); at >= 0 {
		return nil, kit.Fail("This module does not currently support using glob patterns, found '%c' in service name: %s", u.name[at], u.name)
	}
	if _, err := t.Require("systemctl"); err != nil {
		return nil, err
	}
	u.result = kit.Result{"name": kit.Optional(u.name), "status": u.status}
	if err := u.tellManager(); err != nil || u.name == "" {
		return u.result, err
	}
	found, err := u.load()
	if err == nil && t.Has("masked") {
		err = u.setMasked(found)
	}
	if err == nil && !found && (t.Has("enabled") || t.Has("state")) {
		err = u.missing()
	}
	if err == nil && t.Has("enabled") {
		err = u.setEnabled()
	}
	if err == nil && t.Has("state") {
		err = u.setState()
	}
	return u.result, err
}

func (u unit) systemctl(words ...string) (kit.Output, error) {
	argv := u.Argv([]string{"systemctl"}).Prefixed("scope", "--").Switch("no_block", "--no-block").Switch("force", "--force")
	process := kit.Process{Argv: append(argv.Words, words...)}
	if _, set := u.Getenv("XDG_RUNTIME_DIR"); !set { // sudo drops it, and a user's manager is found by it
		process.Env = []string{"XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(os.Geteuid())}
	}
	out, err := u.RunTool(process)
	if u.Str("scope") == "user" && strings.Contains(out.Stderr, "Failed to connect to") && systemdRuns() && !hasUserManagers() {
		return out, &kit.Unsupported{
			What: "scope: user on a server without libpam-systemd",
			Cure: "A lab with users' own units lists libpam-systemd in that node's packages.",
		}
	}
	return out, err
}

// hasUserManagers reports whether a login starts the user's own systemd, as it does on any real server.
func hasUserManagers() bool {
	return len(python.Glob("/usr/lib", "*/security/pam_systemd.so")) > 0 || python.Exists("/usr/lib64/security/pam_systemd.so")
}

func (u unit) missing() error {
	return kit.Fail("Could not find the requested service %s: host", u.name)
}

// isOffline reports whether systemd is known not to run, as while an image is built.
func (u unit) isOffline() bool {
	offline, _ := u.Getenv("SYSTEMD_OFFLINE")
	chroot, _ := u.Getenv("debian_chroot")
	own, _ := kit.Stat("/")
	first, err := kit.Stat("/proc/1/root/.")
	return offline == "1" || chroot != "" || err == nil && !own.SameFile(first)
}

func (u unit) tellManager() error {
	for _, verb := range []string{"reload", "reexec"} {
		if !u.Bool("daemon_"+verb) || u.Check {
			continue
		}
		switch out, err := u.systemctl("daemon-" + verb); {
		case err != nil:
			return err
		case out.Code != 0 && u.isOffline():
			u.Warn("daemon-%s failed, but target is a chroot or systemd is offline. Continuing. Error was: %d / %s", verb, out.Code, out.Stderr)
		case out.Code != 0:
			return kit.Fail("failure %d during daemon-%s: %s", out.Code, verb, out.Stderr)
		}
	}
	return nil
}

// load fills in the status, and reports whether there is such a unit or init script.
func (u unit) load() (bool, error) {
	shown, err := u.systemctl("show", "--", u.name)
	if err != nil {
		return false, err
	}
	for _, line := range kit.Lines(shown.Stdout) {
		if name, value, ok := strings.Cut(line, "="); ok && shown.Code == 0 && !strings.Contains(name, " ") {
			u.status[name] = value
		}
	}
	state := u.status["LoadState"]
	known := state != nil && state != "not-found"
	if reason, broken := u.status["LoadError"]; broken && known && state != "masked" {
		return false, kit.Fail("Error loading unit file '%s': %s", u.name, reason)
	}
	if state == nil { // no manager answers, but the unit files can still be read
		boot, _, _ := u.bootState()
		known = boot != "" && boot != "not-found"
		if !known {
			if out, err := u.systemctl(); err == nil && out.Code != 0 {
				return false, out.Result().With(kit.Result{"cmd": u.Tool("systemctl")}).Fail("%s", strings.TrimSpace(out.Stderr))
			}
		}
	}
	if !known && python.Exists(kit.Within("/etc/init.d", u.name)) {
		u.Warn("The service (%s) is actually an init script but the system is managed by systemd", u.name)
		return true, nil
	}
	return known, nil
}

// bootState is the answer of is-enabled, and whether enabling the unit would change nothing.
func (u unit) bootState() (answer string, enabled bool, err error) {
	out, err := u.systemctl("is-enabled", "--", u.name)
	answer = strings.TrimSpace(out.Stdout)
	return answer, out.Code == 0 && answer != "enabled-runtime" && answer != "indirect", err
}

// change runs a verb on the unit, unless in check mode.
func (u unit) change(verb string) (kit.Output, error) {
	u.result["changed"] = true
	if u.Check {
		return kit.Output{}, nil
	}
	return u.systemctl(verb, "--", u.name)
}

func (u unit) setMasked(found bool) error {
	boot, _, err := u.bootState()
	if err != nil || u.Bool("masked") == (boot == "masked") {
		return err
	}
	verb := kit.Choose(u.Bool("masked"), "mask", "unmask")
	switch out, err := u.change(verb); {
	case err != nil || out.Code == 0:
		return err
	case !found:
		return u.missing()
	default:
		return kit.Fail("Failed to %s the service (%s): %s", verb, u.name, strings.TrimSpace(out.Stderr))
	}
}

func (u unit) setEnabled() error {
	u.result["enabled"] = u.Bool("enabled")
	_, enabled, err := u.bootState()
	if err != nil || enabled == u.Bool("enabled") {
		return err
	}
	verb := kit.Choose(enabled, "disable", "enable")
	out, err := u.change(verb)
	if err == nil && out.Code != 0 {
		return kit.Fail("Unable to %s service %s: %s", verb, u.name, out.Stdout+out.Stderr)
	}
	return err
}

func (u unit) setState() error {
	state, active := u.Str("state"), u.status["ActiveState"]
	u.result["state"] = state
	if active == nil && u.isOffline() {
		u.Warn("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
		return nil
	} else if active == nil {
		return kit.Result{"status": u.status}.Fail("Service is in unknown state")
	}
	u.result["state"] = kit.Choose(state == "stopped", state, "started")
	var verb string
	switch running := active == "active" || active == "activating"; {
	case state == "stopped" && (running || active == "deactivating"):
		verb = "stop"
	case state != "stopped" && !running:
		verb = "start"
	case state == "restarted" || state == "reloaded":
		verb = strings.TrimSuffix(state, "ed")
	default:
		return nil
	}
	out, err := u.change(verb)
	if err == nil && out.Code != 0 {
		return kit.Fail("Unable to %s service %s: %s", verb, u.name, out.Stderr)
	}
	return err
}
