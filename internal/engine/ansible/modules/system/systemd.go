package system

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// Systemd manages a unit with systemctl.
var Systemd = kit.Module{
	Name: "systemd", Aliases: []string{"systemd_service"}, Run: runSystemd,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"service", "unit"}},
		{Name: "state", Choices: serviceStates},
		{Name: "enabled", Type: kit.Bool},
		{Name: "masked", Type: kit.Bool},
		{Name: "force", Type: kit.Bool},
		{Name: "no_block", Type: kit.Bool},
		{Name: "daemon_reload", Type: kit.Bool, Aliases: []string{"daemon-reload"}},
		{Name: "daemon_reexec", Type: kit.Bool, Aliases: []string{"daemon-reexec"}},
		{Name: "scope", Choices: []string{"system", "user", "global"}},
	},
}

type unit struct {
	*kit.Task
	result kit.Result
}

func (u unit) systemctl(words ...string) (kit.Output, error) {
	return u.Run(u.Argv([]string{"systemctl"}).Prefixed("scope", "--").Switch("no_block", "--no-block").Switch("force", "--force").If(true, words...).Words...)
}

// change runs a verb on the unit, unless in check mode.
func (u unit) change(verb string) error {
	u.result["changed"] = true
	if u.Check {
		return nil
	}
	out, err := u.systemctl(verb, "--", u.Str("name"))
	if err == nil && out.Code != 0 {
		return kit.Fail("Unable to %s service %s: %s", verb, u.Str("name"), out.Stderr)
	}
	return err
}

func runSystemd(t *kit.Task) (kit.Result, error) {
	aboutUnit := t.Has("state") || t.Has("enabled") || t.Has("masked")
	if !aboutUnit && !t.Has("daemon_reload") && !t.Has("daemon_reexec") {
		return nil, kit.Fail("one of the following is required: state, enabled, masked, daemon_reload, daemon_reexec")
	} else if aboutUnit && !t.Has("name") {
		return nil, kit.Fail("missing parameter(s) required by 'state', 'enabled' or 'masked': name")
	} else if _, err := t.Require("systemctl"); err != nil {
		return nil, err
	}
	status := kit.Result{}
	u := unit{t, kit.Result{"name": kit.Optional(t.Str("name")), "status": status}}
	for _, verb := range []string{"reload", "reexec"} {
		if !t.Bool("daemon_"+verb) || t.Check {
			continue
		}
		if out, err := u.systemctl("daemon-" + verb); err != nil {
			return nil, err
		} else if out.Code != 0 {
			return nil, kit.Fail("failure %d during daemon-%s: %s", out.Code, verb, out.Stderr)
		}
	}
	if !aboutUnit {
		return u.result, nil
	}
	shown, err := u.systemctl("show", "--", t.Str("name"))
	if err != nil {
		return nil, err
	}
	for _, line := range kit.Lines(shown.Stdout) {
		if name, value, ok := strings.Cut(line, "="); ok {
			status[name] = value
		}
	}
	return u.result, u.converge(status)
}

func (u unit) converge(status kit.Result) error {
	out, err := u.systemctl("is-enabled", "--", u.Str("name"))
	if err != nil {
		return err
	}
	boot := strings.TrimSpace(out.Stdout)
	if u.Has("masked") && u.Bool("masked") != (boot == "masked") {
		if err := u.change(pick(u.Bool("masked"), "mask", "unmask")); err != nil {
			return err
		}
	}
	unknown := status["LoadState"] == "not-found" || status["LoadState"] == nil && (boot == "" || boot == "not-found")
	if unknown && (u.Has("enabled") || u.Has("state")) {
		return kit.Fail("Could not find the requested service %s: host", u.Str("name"))
	}
	if u.Has("enabled") {
		enabled := out.Code == 0 && !slices.Contains([]string{"enabled-runtime", "indirect", "alias"}, boot)
		u.result["enabled"] = u.Bool("enabled")
		if enabled != u.Bool("enabled") {
			if err := u.change(pick(enabled, "disable", "enable")); err != nil {
				return err
			}
		}
	}
	state, running := u.Str("state"), status["ActiveState"] == "active" || status["ActiveState"] == "activating"
	if state == "" {
		return nil
	} else if status["ActiveState"] == nil {
		return kit.Result{"status": status}.Fail("Service is in unknown state")
	}
	switch u.result["state"] = pick(state == "stopped", state, "started"); {
	case state == "stopped" && (running || status["ActiveState"] == "deactivating"):
		return u.change("stop")
	case state != "stopped" && !running:
		return u.change("start")
	case state == "restarted" || state == "reloaded":
		return u.change(strings.TrimSuffix(state, "ed"))
	}
	return nil
}

func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
