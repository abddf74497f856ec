package system

import (
	"os"
	"slices"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/python"
)

var serviceStates = []string{"reloaded", "restarted", "started", "stopped"}

// serviceOptions are those that service and sysvinit read alike.
var serviceOptions = []kit.Option{
	{Name: "state", Choices: serviceStates},
	{Name: "enabled", Type: kit.Bool},
	{Name: "sleep", Type: kit.Int},
	{Name: "pattern"},
	{Name: "arguments", Aliases: []string{"args"}},
}

// Service manages a service with whichever manager the node has.
var Service = kit.Module{
	Name: "service", Run: runService, Order: systemdOrder,
	Shared: slices.Concat(serviceOptions, systemdOptions),
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"service", "unit"}},
		{Name: "runlevel"},
		{Name: "use", Default: "auto"},
	},
}

// SysVInit manages a service by its script in /etc/init.d.
var SysVInit = kit.Module{
	Name: "sysvinit", Run: runInitScript,
	Shared: serviceOptions,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"service"}, Required: true},
		{Name: "runlevels", Type: kit.List},
		{Name: "daemonize", Type: kit.Bool}, // every script gets a session of its own
	},
}

func runService(t *kit.Task) (kit.Result, error) {
	manager := plugin.Short(strings.ToLower(t.Str("use")))
	if !slices.Contains([]string{"systemd", "systemd_service", "sysvinit"}, manager) {
		manager = facts.ServiceManager(t)
	}
	switch manager {
	case "systemd", "systemd_service":
		for _, option := range []string{"pattern", "runlevel", "sleep", "arguments"} {
			if t.Has(option) {
				t.Warn(`Ignoring "%s" as it is not used in "systemd"`, option)
			}
		}
		return runSystemd(t)
	case "sysvinit", "service":
		for _, option := range systemdOptions {
			if t.Has(option.Name) {
				return nil, kit.Fail("Unsupported parameters for (service) module: %s. It needs a node with systemd.", option.Name)
			}
		}
		if !t.Has("name") {
			return nil, kit.Fail("missing required arguments: name")
		}
		return runInitScript(t)
	}
	return nil, kit.Lack("The service manager %q", manager)
}

func runInitScript(t *kit.Task) (kit.Result, error) {
	name, state := t.Str("name"), t.Str("state")
	script := kit.Within("/etc/init.d", name)
	if !t.Has("state") && !t.Has("enabled") {
		return nil, kit.Fail("one of the following is required: state, enabled")
	} else if !python.Exists(script) {
		return nil, kit.Fail("Could not find the requested service %s: ", name)
	}
	status := kit.Result{}
	result := kit.Result{"name": name, "status": status}
	step := func(key string, needed bool, perform func() (kit.Output, error)) error {
		report := kit.Result{"changed": needed, "rc": nil, "stdout": nil, "stderr": nil}
		status[key], result["changed"] = report, needed || result.Changed()
		if !needed || t.Check {
			return nil
		}
		out, err := perform()
		report.With(out.Result())
		return err
	}
	toggle := t.Has("enabled") && startsAtBoot(t) != t.Bool("enabled")
	if err := step("enabled", toggle, func() (kit.Output, error) { return setBoot(t) }); err != nil || state == "" {
		return result, err
	}
	needed := state == "restarted" || state == "reloaded" || isRunning(t, script) != (state == "started")
	return result, step(state, needed, func() (kit.Output, error) {
		if state != "restarted" {
			return initAction(t, script, map[string]string{"started": "start", "stopped": "stop", "reloaded": "reload"}[state])
		}
		out, err := initAction(t, script, "stop")
		if err == nil {
			err = t.Sleep(time.Duration(t.Int("sleep")) * time.Second)
		}
		if err != nil {
			return out, err
		}
		return initAction(t, script, "start")
	})
}

func initAction(t *kit.Task, script, action string) (kit.Output, error) {
	extra, err := python.Split(t.Str("arguments"))
	if err != nil {
		return kit.Output{}, err
	}
	out, err := t.Start(kit.Process{Argv: append([]string{script, action}, extra...)})
	if err == nil && out.Code != 0 {
		err = out.Result().Fail("Failed to %s service: %s", action, t.Str("name"))
	}
	return out, err
}

func startsAtBoot(t *kit.Task) bool {
	levels := "?"
	if t.Has("runlevels") {
		levels = "[" + strings.Join(t.List("runlevels"), "") + "]"
	}
	link := "rc" + levels + ".d/S??" + t.Str("name")
	return len(python.Glob("/etc", link))+len(python.Glob("/etc/rc.d", link)) > 0
}

func setBoot(t *kit.Task) (kit.Output, error) {
	name, enable := t.Str("name"), t.Bool("enabled")
	argv := append([]string{"update-rc.d", name, "disable"}, t.List("runlevels")...)
	switch {
	case t.Tool("update-rc.d") == "" && t.Tool("chkconfig") != "":
		argv = t.Argv([]string{"chkconfig"}).If(t.Has("runlevels"), "--level", strings.Join(t.List("runlevels"), "")).
			If(enable, name, "on").If(!enable, name, "off").Words
	case enable && len(python.Glob("/etc", "rc?.d/K??"+name)) == 0:
		argv = []string{"update-rc.d", name, "defaults"}
	case enable:
		argv[2] = "enable"
	}
	out, err := t.Run(argv...)
	if err == nil && out.Code != 0 {
		err = out.Result().Fail("Failed to set whether %s starts at boot: %s", name, out.Stderr)
	}
	return out, err
}

// isRunning believes the pattern, then a one-line answer to "status", then its exit status, then the list of processes.
func isRunning(t *kit.Task, script string) bool {
	if t.Has("pattern") {
		return hasProcess(t.Str("pattern"))
	}
	out, err := t.Start(kit.Process{Argv: []string{script, "status"}})
	if answer := strings.ReplaceAll(strings.ToLower(out.Stdout), strings.ToLower(t.Str("name")), ""); strings.Count(answer, "\n") <= 1 {
		if python.MatchAny([]string{"*stop*", "*is dead *", "*dead but *", "*could not access pid file*", "*inactive*"}, answer) {
			return false
		} else if python.MatchAny([]string{"*run*", "*start*", "*active*"}, answer) && !strings.Contains(answer, "not ") {
			return true
		}
	}
	if err != nil || out.Code > 4 && out.Code != 69 {
		return hasProcess(t.Str("name"))
	}
	return out.Code == 0
}

func hasProcess(pattern string) bool {
	for _, path := range python.Glob("/proc", "[0-9]*/cmdline") {
		if line, _ := os.ReadFile(path); strings.Contains(strings.ReplaceAll(string(line), "\x00", " "), pattern) {
			return true
		}
	}
	return false
}
