package packages

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Apt manages Debian packages with apt-get.
var Apt = kit.Module{
	Name: "apt", Packages: true, Run: runApt, Exclusive: [][]string{{"deb", "name"}},
	Options: []kit.Option{
		{Name: "name", Type: kit.List, Aliases: []string{"package", "pkg"}},
		{Name: "state", Default: "present", Choices: []string{"absent", "build-dep", "fixed", "latest", "present"}},
		{Name: "deb", Type: kit.LoosePath},
		{Name: "upgrade", Default: "no", Choices: []string{"dist", "full", "no", "safe", "yes"}},
		{Name: "update_cache", Type: kit.Bool, Aliases: []string{"update-cache"}},
		{Name: "update_cache_retries", Type: kit.Int},
		{Name: "update_cache_retry_max_delay", Type: kit.Int, Default: "12"},
		{Name: "cache_valid_time", Type: kit.Int},
		{Name: "purge", Type: kit.Bool},
		{Name: "autoremove", Type: kit.Bool},
		{Name: "autoclean", Type: kit.Bool},
		{Name: "clean", Type: kit.Bool},
		{Name: "only_upgrade", Type: kit.Bool},
		{Name: "force", Type: kit.Bool},
		{Name: "fail_on_autoremove", Type: kit.Bool},
		{Name: "install_recommends", Type: kit.Bool, Aliases: []string{"install-recommends"}},
		{Name: "default_release", Aliases: []string{"default-release"}},
		{Name: "allow_downgrade", Type: kit.Bool, Aliases: []string{"allow-downgrade", "allow_downgrades", "allow-downgrades"}},
		{Name: "allow_unauthenticated", Type: kit.Bool, Aliases: []string{"allow-unauthenticated"}},
		{Name: "allow_change_held_packages", Type: kit.Bool},
		{Name: "dpkg_options", Type: kit.List, Default: "force-confdef,force-confold"},
		{Name: "policy_rc_d", Type: kit.Int},
		{Name: "lock_timeout", Type: kit.Int, Default: "60"},
		// We always use apt-get, and need no Python on the node.
		{Name: "force_apt_get", Type: kit.Bool},
		{Name: "auto_install_module_deps", Type: kit.Bool},
	},
}

type apt struct{ *kit.Task }

func runApt(t *kit.Task) (kit.Result, error) {
	a := apt{t}
	if _, err := t.Require("apt-get"); err != nil {
		return nil, err
	}
	names, upgrade := t.List("name"), t.Str("upgrade")
	if slices.Contains(names, "*") && t.Str("state") == "latest" {
		if len(names) > 1 {
			return nil, kit.Fail("unable to install additional packages when upgrading all installed packages")
		}
		names, upgrade = nil, "yes"
	}
	if len(names) > 0 && upgrade != "no" {
		return nil, kit.Fail("parameters are mutually exclusive: deb|package|upgrade")
	}
	nothingElse := len(names) == 0 && upgrade == "no" && !t.Has("deb")
	if t.Bool("clean") && !t.Check {
		if err := t.Must("apt-get", "clean"); err != nil {
			return nil, err
		}
	}
	if t.Bool("clean") && nothingElse {
		return kit.Result{"changed": true}, nil
	}
	cache, err := a.refresh()
	switch {
	case err != nil:
		return nil, err
	case nothingElse && (t.Bool("update_cache") || t.Int("cache_valid_time") > 0):
		return cache.With(kit.Result{"changed": cache["cache_updated"]}), nil
	case upgrade == "dist" || upgrade == "full":
		return a.summarised("dist-upgrade")
	case upgrade != "no":
		return a.summarised("upgrade", "--with-new-pkgs")
	case t.Has("deb"):
		return a.installFile()
	case nothingElse && t.Bool("autoclean"):
		result, err := a.get("autoclean")
		text, _ := result["stdout"].(string)
		return kit.Result{}.With(result).With(kit.Result{"changed": strings.Contains(text, "\nDel ")}), err
	case nothingElse && t.Bool("autoremove"):
		return a.get("autoremove")
	case t.Str("state") == "absent":
		return a.remove(names)
	}
	result, err := a.install(names)
	return cache.With(result), err
}

func cacheTime() time.Time {
	stamp, err := kit.Stat("/var/lib/apt/periodic/update-success-stamp")
	if err != nil {
		stamp, _ = kit.Stat("/var/lib/apt/lists")
	}
	return stamp.Modified
}

// refresh updates the lists of packages if the task asks for it and they are too old.
func (a apt) refresh() (kit.Result, error) {
	before, valid := cacheTime(), time.Duration(a.Int("cache_valid_time"))*time.Second
	due := (a.Bool("update_cache") || valid > 0) && time.Since(before) >= valid
	for attempt := 1; due && !a.Check; attempt++ {
		out, err := a.Run("apt-get", "update", "-q", "-o", "APT::Update::Error-Mode=any", "-o", "Acquire::Retries=0")
		if err != nil {
			return nil, err
		} else if out.Code == 0 {
			break
		} else if attempt >= a.Int("update_cache_retries") {
			// A lab's source is there or not, so there is one attempt unless the task asks for more.
			return nil, kit.Fail("Failed to update apt cache: %s", strings.TrimSpace(out.Stderr))
		}
		if err := a.Sleep(time.Duration(min(attempt, a.Int("update_cache_retry_max_delay"))) * time.Second); err != nil {
			return nil, err
		}
	}
	after := cacheTime()
	return kit.Result{"cache_updated": due && (a.Check || !after.Equal(before)), "cache_update_time": max(0, after.Unix())}, nil
}

// get runs apt-get with the task's switches, or has it simulate in check mode.
func (a apt) get(words ...string) (kit.Result, error) {
	argv := a.Argv([]string{"apt-get", "-y"}).Each("dpkg_options", "-oDpkg::Options::=--").Prefixed("lock_timeout", "-oDPkg::Lock::Timeout=").
		If(a.Check, "--simulate").Switch("only_upgrade", "--only-upgrade").Switch("force", "--force-yes").Switch("purge", "--purge").
		Switch("autoremove", "--auto-remove").Switch("fail_on_autoremove", "--no-remove").Value("default_release", "-t").
		Prefixed("install_recommends", "-oAPT::Install-Recommends=").Switch("allow_unauthenticated", "--allow-unauthenticated").
		Switch("allow_downgrade", "--allow-downgrades").Switch("allow_change_held_packages", "--allow-change-held-packages").
		If(true, words...).Words
	if a.Has("policy_rc_d") && !a.Check {
		restore, err := setPolicy(a.Str("policy_rc_d"))
		if err != nil {
			return nil, err
		}
		defer restore()
	}
	out, err := a.RunTool(kit.Process{Argv: argv, Env: []string{"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical"}})
	if err != nil {
		return nil, err
	} else if out.Code != 0 {
		return nil, out.Result().Fail("'apt-get %s' failed: %s", python.Join(words...), out.Stderr)
	}
	idle := strings.Contains(out.Stdout, "\n0 upgraded, 0 newly installed, 0 to remove")
	result := kit.Result{"changed": !idle, "stdout": out.Stdout, "stderr": out.Stderr, "diff": kit.Result{}}
	if a.Diff {
		result["diff"] = kit.Result{"prepared": summary(out.Stdout)}
	}
	return result, nil
}

// summarised is get for an upgrade, whose output is its message too.
func (a apt) summarised(words ...string) (kit.Result, error) {
	result, err := a.get(words...)
	if err == nil {
		result["msg"] = result["stdout"]
	}
	return result, err
}

// summary is the part of apt-get's output that says what it is going to do.
func summary(output string) string {
	lines := kit.Lines(output)
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Reading state information") }) + 1
	length := slices.IndexFunc(lines[start:], func(line string) bool { return python.Match("[0-9]* upgraded, *", line) }) + 1
	return strings.Join(lines[start:start+cmp.Or(length, len(lines)-start)], "\n")
}

// setPolicy tells packages' scripts, until restore is called, whether they may start services.
func setPolicy(status string) (restore func(), err error) {
	const path = "/usr/sbin/policy-rc.d"
	if err := os.Rename(path, path+".ansible"); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	restore = func() { _, _ = os.Remove(path), os.Rename(path+".ansible", path) }
	if err := os.WriteFile(path, []byte("#!/bin/sh\nexit "+status+"\n"), 0o755); err != nil {
		restore()
		return nil, err
	}
	return restore, nil
}
