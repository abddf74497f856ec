package system

import (
	"cmp"
	"os"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// Sudoers keeps one rule in a file of its own.
var Sudoers = kit.Module{
	Name: "sudoers", Collection: "community.general", Run: runSudoers,
	Exclusive: [][]string{{"user", "group"}},
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "state", Default: "present", Choices: []string{"present", "absent"}},
		{Name: "user"},
		{Name: "group"},
		{Name: "commands", Type: kit.List},
		{Name: "host", Default: "ALL"},
		{Name: "runas"},
		{Name: "nopassword", Type: kit.Bool, Default: "true"},
		{Name: "noexec", Type: kit.Bool},
		{Name: "setenv", Type: kit.Bool},
		{Name: "sudoers_path", Default: "/etc/sudoers.d"},
		{Name: "validation", Default: "detect", Choices: []string{"absent", "detect", "required"}},
	},
}

const sudoersMode = 0o440

func runSudoers(t *kit.Task) (kit.Result, error) {
	path := t.Locate(kit.Within(t.Str("sudoers_path"), t.Str("name")))
	t.Manage(path)
	if t.Str("state") == "absent" {
		changed, err := t.Remove(path)
		return kit.Result{"changed": changed}, err
	}
	rule, err := sudoRule(t)
	if err == nil {
		err = validateSudoRule(t, rule)
	}
	if err != nil {
		return nil, err
	}
	info, _ := kit.Stat(path)
	old, _ := kit.ReadFile(path)
	changed := string(old) != rule || info.Mode != sudoersMode
	if !changed || t.Check {
		return kit.Result{"changed": changed}, nil
	}
	if info.Kind == kit.Absent {
		err = os.WriteFile(path, []byte(rule), sudoersMode)
	} else {
		err = t.Replace(path, []byte(rule))
	}
	return kit.Result{"changed": true}, cmp.Or(err, kit.Chmod(path, sudoersMode))
}

func sudoRule(t *kit.Task) (string, error) {
	if !t.Has("commands") {
		return "", kit.Fail("state is present but all of the following are missing: commands")
	} else if t.Str("user")+t.Str("group") == "" {
		return "", kit.Fail("one of the following is required: user, group")
	}
	tags := t.Argv(nil).If(t.Str("runas") != "", "("+t.Str("runas")+")").
		Switch("noexec", "NOEXEC:").Switch("nopassword", "NOPASSWD:").Switch("setenv", "SETENV:").Words
	who := cmp.Or(t.Str("user"), "%"+t.Str("group"))
	return who + " " + t.Str("host") + "=" + strings.Join(tags, "") + " " + strings.Join(t.List("commands"), ", ") + "\n", nil
}

func validateSudoRule(t *kit.Task, rule string) error {
	if how := t.Str("validation"); how == "absent" || how == "detect" && t.Tool("visudo") == "" {
		return nil
	}
	out, err := t.RunTool(kit.Process{Argv: []string{"visudo", "-c", "-f", "-"}, Stdin: rule})
	if err == nil && out.Code != 0 {
		return kit.Result{"stdout": out.Stdout, "stderr": out.Stderr}.Fail("Failed to validate sudoers rule:\n%s", cmp.Or(out.Stdout, out.Stderr))
	}
	return err
}
