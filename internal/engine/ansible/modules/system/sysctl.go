package system

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Sysctl keeps a kernel setting in a file, and in the running kernel.
var Sysctl = kit.Module{
	Name: "sysctl", Collection: "ansible.posix", Run: runSysctl,
	Options: []kit.Option{
		{Name: "name", Aliases: []string{"key"}, Required: true},
		{Name: "value", Aliases: []string{"val"}},
		{Name: "state", Default: "present", Choices: []string{"present", "absent"}},
		{Name: "reload", Type: kit.Bool, Default: "true"},
		{Name: "sysctl_set", Type: kit.Bool},
		{Name: "ignoreerrors", Type: kit.Bool},
		{Name: "sysctl_file", Type: kit.Path, Default: "/etc/sysctl.conf"},
	},
}

func runSysctl(t *kit.Task) (kit.Result, error) {
	name, value, path := strings.TrimSpace(t.Str("name")), strings.TrimSpace(t.Str("value")), python.RealPath(t.Str("sysctl_file"))
	present := t.Str("state") == "present"
	if truth, is := jinja.Boolean(value); is {
		value = kit.Choose(truth, "1", "0")
	}
	switch {
	case present && !t.Has("value"):
		return nil, kit.Fail("state is present but all of the following are missing: value")
	case name == "":
		return nil, kit.Fail("name cannot be blank")
	case present && value == "":
		return nil, kit.Fail("value cannot be blank")
	case present && (t.Bool("reload") || t.Bool("sysctl_set")) && kit.IsReadOnly(kernelFile(name)):
		return nil, &kit.Unsupported{
			What: "Setting " + name + " in the kernel, which a node shares with its host,",
			Cure: "Only the net.* keys of a server node are its own. With reload: false, the task only writes the file.",
		}
	}
	old, err := kit.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, kit.Fail("Failed to open %s: %s", path, kit.Describe(err))
	}
	t.Manage(path)
	text, write := withSetting(string(old), name, value, present)
	live, err := os.ReadFile(kernelFile(name))
	stale := present && (err != nil || !slices.Equal(strings.Fields(string(live)), strings.Fields(value)))
	result := kit.Result{"changed": write || stale && (t.Bool("reload") || t.Bool("sysctl_set"))}
	if t.Check || !result.Changed() {
		return result, nil
	}
	if stale && t.Bool("sysctl_set") {
		if err := sysctl(t, "setting "+name+" failed", "-w", name+"="+value); err != nil {
			return nil, err
		}
	}
	if write {
		if err := t.Replace(path, []byte(text)); err != nil {
			return nil, err
		}
	}
	if !t.Bool("reload") {
		return result, nil
	}
	return result, sysctl(t, "Failed to reload sysctl", "-p", path)
}

// kernelFile is a key's file. In a key that is written with dots, a slash stands for a dot, as in an interface's name.
func kernelFile(name string) string {
	if first := strings.IndexAny(name, "./"); first >= 0 && name[first] == '.' {
		name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
	}
	return "/proc/sys/" + name
}

// withSetting gives a file with each key once, as KEY=VALUE, and reports whether it had another value for this one.
func withSetting(text, name, value string, present bool) (string, bool) {
	var kept strings.Builder
	last := map[string]string{}
	for _, line := range kit.Lines(text) {
		line = strings.TrimSpace(line)
		key, given, isSetting := strings.Cut(line, "=")
		if !isSetting || line[0] == '#' || line[0] == ';' {
			kept.WriteString(line + "\n")
			continue
		}
		key, given = strings.TrimSpace(key), strings.TrimSpace(given)
		if _, repeated := last[key]; !repeated && (present || key != name) {
			kept.WriteString(key + "=" + kit.Choose(key == name, value, given) + "\n")
		}
		last[key] = given
	}
	former, had := last[name]
	if present && !had {
		kept.WriteString(name + "=" + value + "\n")
	}
	return kept.String(), had != present || present && former != value
}

func sysctl(t *kit.Task, failure string, words ...string) error {
	out, err := t.Run(t.Argv([]string{"sysctl"}).Switch("ignoreerrors", "-e").If(true, words...).Words...)
	// Some versions exit with 0 after a value that the kernel refused.
	if err == nil && (out.Code != 0 || strings.Contains(out.Stderr, `": Invalid argument`)) {
		return kit.Fail("%s: %s", failure, out.Stdout+out.Stderr)
	}
	return err
}
