package files

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// INIFile keeps one option or section of an INI file.
var INIFile = kit.Module{
	Name: "ini_file", Collection: "community.general", Attributes: true, Run: runINIFile,
	Exclusive: [][]string{{"value", "values"}},
	Options: []kit.Option{
		{Name: "path", Type: kit.Path, Aliases: []string{"dest"}, Required: true},
		{Name: "section"},
		{Name: "option"},
		{Name: "value"},
		{Name: "values", Type: kit.List},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "exclusive", Type: kit.Bool, Default: "true"},
		{Name: "no_extra_spaces", Type: kit.Bool},
		{Name: "allow_no_value", Type: kit.Bool},
		{Name: "create", Type: kit.Bool, Default: "true"},
		{Name: "backup", Type: kit.Bool},
		{Name: "follow", Type: kit.Bool},
		{Name: "ignore_spaces", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "modify_inactive_option", Type: kit.Bool, Default: "true", Lacking: true},
		{Name: "section_has_values", Type: kit.List, Lacking: true},
	},
}

func runINIFile(t *kit.Task) (kit.Result, error) {
	values, present := t.List("values"), t.Str("state") == "present"
	if t.Has("value") {
		values = []string{t.Str("value")}
	}
	e, err := openEdit(t)
	switch {
	case err != nil:
		return nil, err
	case present && len(values) == 0 && !t.Bool("allow_no_value"):
		return nil, kit.Fail("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	case !e.exists && !t.Bool("create"):
		return nil, kit.Result{"rc": 257}.Fail("Destination %s does not exist!", e.path)
	}
	if name, bare := bareName(t, e.path); bare && !e.exists && !t.Check {
		return nil, kit.Fail("Ansible cannot create a file whose path names no folder. Write ./%s, or an absolute path.", name)
	}
	if !t.Bool("follow") {
		e.target = e.path
	}
	e.unifyLineEnds()
	e.before = strings.TrimPrefix(e.before, "\ufeff")
	lines := linesOf(terminated(e.before))
	start, end, found := sectionOf(lines, t.Str("section"))
	message := "OK"
	switch {
	case !found && present:
		added, _ := setOption(t.Args, nil, values)
		lines, message = slices.Concat(lines, []string{"[" + t.Str("section") + "]\n"}, added), "section and option added"
		if len(added) == 0 {
			message = "only section added"
		}
	case !found:
	case !present && !t.Has("option"):
		lines, message = slices.Delete(lines, max(start-1, 0), end), "section removed"
	default:
		var section []string
		section, message = setOption(t.Args, slices.Clone(lines[start:end]), values)
		lines = slices.Replace(lines, start, end, section...)
	}
	after := strings.Join(lines, "")
	result := kit.Result{"path": e.path, "msg": message, "changed": message != "OK", "diff": e.diff(after)}
	if result.Changed() {
		if err := e.prepare(); err != nil {
			return nil, err
		} else if backup, err := e.save(after); err != nil {
			return nil, err
		} else if backup != "" {
			result["backup_file"] = backup
		}
	}
	if !python.Exists(e.path) {
		return result, nil
	}
	changed, err := t.SetAttributes(e.path, t.Args, kit.Change{})
	return result.With(kit.Result{"changed": changed || result.Changed()}), err
}

// sectionOf returns the lines under a heading. The section "" is what comes before the first.
func sectionOf(lines []string, name string) (start, end int, found bool) {
	if name != "" {
		start = 1 + slices.IndexFunc(lines, func(line string) bool {
			rest, isHeading := strings.CutPrefix(line, "[")
			rest, named := strings.CutPrefix(strings.TrimSpace(rest), strings.TrimSpace(name))
			return isHeading && named && strings.HasPrefix(strings.TrimSpace(rest), "]")
		})
		if start == 0 {
			return 0, 0, false
		}
	}
	for end = start; end < len(lines) && !strings.HasPrefix(lines[end], "["); {
		end++
	}
	return start, end, true
}

// setOption edits the lines of a section. A line that has the option commented out is reused.
func setOption(args kit.Args, lines, values []string) (_ []string, message string) {
	option, equals := args.Str("option"), " = "
	if args.Bool("no_extra_spaces") {
		equals = "="
	}
	parse := func(line string) (value string, ours bool) {
		name, value, _ := strings.Cut(line, "=")
		return strings.TrimSpace(value), option != "" && strings.TrimSpace(strings.TrimLeft(name, "#;")) == option
	}
	before := slices.Clone(lines)
	if args.Str("state") == "absent" {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			value, ours := parse(line)
			return ours && line[0] != '#' && line[0] != ';' && (args.Bool("exclusive") || slices.Contains(values, value))
		})
		values = nil
	}
	var wanted []string
	for _, value := range values {
		wanted = append(wanted, option+equals+value+"\n")
	}
	if len(values) == 0 && option != "" && args.Str("state") == "present" {
		wanted = []string{option + "\n"}
	}
	var spare []int
	for i, line := range lines {
		value, ours := parse(line)
		if at := slices.IndexFunc(wanted, func(w string) bool { v, _ := parse(w); return ours && v == value }); at >= 0 {
			lines[i] = wanted[at]
			wanted = slices.Delete(wanted, at, at+1)
		} else if ours && args.Bool("exclusive") && args.Str("state") == "present" {
			spare = append(spare, i)
		}
	}
	for _, i := range spare {
		lines[i] = ""
		if len(wanted) > 0 {
			lines[i], wanted = wanted[0], wanted[1:]
		}
	}
	if len(wanted) > 0 {
		at := len(lines)
		for at > 0 && (strings.TrimSpace(lines[at-1]) == "" || strings.ContainsAny(strings.TrimSpace(lines[at-1])[:1], "#;")) {
			at--
		}
		return slices.Insert(lines, at, wanted...), "option added"
	} else if slices.Equal(before, lines) {
		return lines, "OK"
	}
	return lines, "option changed"
}
