// Package system holds the modules for accounts, keys, crontabs, services and the settings of a machine. They use the node's own tools.
package system

import (
	"labctl/internal/engine/ansible/modules/kit"
)

// Group manages a group.
var Group = kit.Module{
	Name: "group", Run: runGroup,
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "gid", Type: kit.Int},
		{Name: "gid_min", Type: kit.Int},
		{Name: "gid_max", Type: kit.Int},
		{Name: "system", Type: kit.Bool},
		{Name: "non_unique", Type: kit.Bool},
		{Name: "force", Type: kit.Bool},
		{Name: "local", Type: kit.Bool, Default: "false", Lacking: true},
	},
}

func runGroup(t *kit.Task) (kit.Result, error) {
	name, present := t.Str("name"), t.Str("state") == "present"
	if t.Bool("non_unique") && !t.Has("gid") {
		return nil, kit.Fail("non_unique is True but all of the following are missing: gid")
	}
	result := kit.Result{"name": name, "state": t.Str("state")}
	var argv []string
	switch group, exists := kit.FindGroup(name); {
	case exists && !present:
		argv = t.Argv([]string{"groupdel"}).Switch("force", "-f").Words
	case !exists && present:
		argv = t.Argv([]string{"groupadd"}).Value("gid", "-g").Switch("non_unique", "-o").Switch("system", "-r").
			Prefixed("gid_min", "-KGID_MIN=").Prefixed("gid_max", "-KGID_MAX=").Words
	case exists && t.Has("gid") && group.GID != t.Int("gid"):
		argv = t.Argv([]string{"groupmod"}).Value("gid", "-g").Switch("non_unique", "-o").Words
	}
	if argv != nil && t.Check && argv[0] != "groupmod" {
		return kit.Result{"changed": true}, nil
	}
	if argv != nil {
		if err := changeAccount(t, result, argv); err != nil {
			delete(err.Result, "rc")
			return nil, err
		}
	}
	if group, exists := kit.FindGroup(name); exists {
		result["gid"], result["system"] = group.GID, t.Bool("system")
	}
	return result, nil
}

// changeAccount runs a tool on the task's user or group, unless in check mode, and notes that in the result.
func changeAccount(t *kit.Task, result kit.Result, argv []string) *kit.Failure {
	result["changed"] = true
	if t.Check {
		return nil
	}
	out, err := t.Run(append(argv, "--", t.Str("name"))...)
	if err != nil {
		return &kit.Failure{Message: kit.Describe(err)}
	} else if out.Code != 0 {
		return &kit.Failure{Message: out.Stderr, Result: kit.Result{"name": t.Str("name"), "rc": out.Code}}
	}
	for name, text := range map[string]string{"stdout": out.Stdout, "stderr": out.Stderr} {
		if text != "" {
			result[name] = text
		}
	}
	return nil
}
