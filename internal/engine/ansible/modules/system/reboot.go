package system

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Reboot restarts a server, and waits until it answers again.
var Reboot = kit.Module{
	Name: "reboot", NoAsync: true, Control: runReboot, Run: runRebootCommand, Invocation: kit.NoInvocation,
	Order: []string{"changed elapsed rebooted"},
	Options: []kit.Option{
		{Name: "msg", Default: "Reboot initiated by Ansible"},
		{Name: "pre_reboot_delay", Type: kit.Int, Default: "0"},
		{Name: "post_reboot_delay", Type: kit.Int, Default: "0"},
		{Name: "reboot_timeout", Type: kit.Int, Default: "600", Aliases: []string{"reboot_timeout_sec"}},
		{Name: "connect_timeout", Type: kit.Int, Aliases: []string{"connect_timeout_sec"}},
		{Name: "test_command", Default: "whoami"},
		{Name: "boot_time_command", Default: "cat /proc/sys/kernel/random/boot_id"},
		{Name: "reboot_command"},
		{Name: "search_paths", Type: kit.List, Default: "/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin"},
	},
}

// rebootScript is the argument in which the control half names the option whose command is to run.
const rebootScript = "_script"

func runReboot(c *kit.Control) (kit.Result, error) {
	switch {
	case c.Host.Connection() == kit.Local:
		return nil, kit.Result{"elapsed": 0, "rebooted": false}.Fail("Running reboot with local connection would reboot the control node.")
	case c.Check:
		return kit.Result{"changed": true, "elapsed": 0, "rebooted": true}, nil
	}
	run := func(option string) (out kit.Output, err error) {
		result, _, err := c.Remote(c.With(rebootScript, option), nil)
		if err == nil && result.Failed() {
			err = kit.Fail("%s", result["msg"])
		}
		out.Code, _ = strconv.Atoi(jinja.Str(result["code"]))
		out.Stdout, _ = result["stdout"].(string)
		out.Stderr, _ = result["stderr"].(string)
		return out, err
	}
	before, err := run("boot_time_command")
	if err != nil {
		return nil, err
	} else if c.Host.Connection() != kit.ToServer {
		return nil, &kit.Unsupported{What: "Rebooting a node that is no server", Cure: "The node needs server = true in lab.toml."}
	} else if before.Code != 0 {
		return nil, kit.Result{"reboot": false}.Fail("reboot: failed to get host boot time info, rc: %d, stdout: %s, stderr: %s", before.Code, before.Stdout, before.Stderr)
	}
	started := time.Now()
	switch out, err := run("reboot_command"); {
	case kit.IsHostError(err): // the server may go down before it answers
	case err != nil:
		return nil, err
	case out.Code > 0:
		return nil, kit.Result{"rebooted": false, "elapsed": 0, "start": started.UTC().Format("2006-01-02T15:04:05.000000-07:00")}.
			Fail("Reboot command failed. Error was: '%s, %s'", out.Stdout, out.Stderr)
	}
	if err := kit.Sleep(c.Context, time.Duration(c.Int("post_reboot_delay"))*time.Second); err != nil {
		return nil, err
	}
	result := kit.Result{"rebooted": true}
	for _, wait := range [][2]string{{"boot_time_command", "last boot time check"}, {"test_command", "post-reboot test command"}} {
		passed := kit.Poll(c.Context, time.Duration(c.Int("reboot_timeout"))*time.Second, func() bool {
			out, err := run(wait[0])
			return err == nil && out.Code == 0 && (wait[0] == "test_command" || out.Stdout != "" && out.Stdout != before.Stdout)
		})
		result["elapsed"] = int(time.Since(started).Seconds())
		if !passed {
			return nil, result.Fail("Timed out waiting for %s (timeout=%d)", wait[1], c.Int("reboot_timeout"))
		}
	}
	return result.With(kit.Result{"changed": true}), nil
}

func runRebootCommand(t *kit.Task) (kit.Result, error) {
	script := t.Str(t.Str(rebootScript))
	if t.Str(rebootScript) == "reboot_command" {
		minutes := strconv.Itoa(max(t.Int("pre_reboot_delay"), 0) / 60)
		name, arguments, _ := strings.Cut(cmp.Or(script, python.Join("shutdown", "-r", minutes, t.Str("msg"))), " ")
		program, err := rebootProgram(t, name)
		if err != nil {
			return nil, err
		}
		script = program + " " + arguments
	}
	out, err := t.Start(kit.Process{Argv: []string{"/bin/sh", "-c", script}})
	return kit.Result{"code": strconv.Itoa(out.Code), "stdout": strings.TrimSpace(out.Stdout), "stderr": strings.TrimSpace(out.Stderr)}, err
}

func rebootProgram(t *kit.Task, name string) (string, error) {
	if strings.HasPrefix(name, "/") {
		return name, nil
	}
	for _, folder := range t.List("search_paths") {
		if program := t.Tool(folder + "/" + name); program != "" {
			return program, nil
		}
	}
	return "", kit.Fail("Task failed: Unable to find command \"%s\" in search paths: %s", name, jinja.Repr(jinja.ListOf(t.List("search_paths"))))
}
