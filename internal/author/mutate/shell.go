package mutate

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// swapForShell replaces the module at an index of a task with commands that leave the same state:
// once as they are, and once with the change hidden.
func (f *yamlFile) swapForShell(task *yaml.Node, index int) {
	key := task.Content[index]
	module := strings.TrimPrefix(key.Value, "ansible.builtin.")
	var args map[string]string
	if task.Content[index+1].Decode(&args) != nil {
		return
	}
	commands := commandsFor(module, args)
	if commands == "" {
		return
	}
	start, indent := f.offset(key), strings.Repeat(" ", key.Column-1)
	shell := fmt.Sprintf("ansible.builtin.shell:\n%s  cmd: %s\n", indent, strconv.Quote(commands))
	f.edits = append(f.edits,
		edit{start, f.end(start), shell, "swap " + module + " for shell"},
		edit{start, f.end(start), shell + indent + "changed_when: false\n", "swap " + module + " for shell with changed_when: false"})
}

// commandsFor is what someone who does not know a module would type in its place, or empty.
func commandsFor(module string, args map[string]string) string {
	target, source := quoted(args["path"]+args["dest"]), args["src"]
	if strings.Contains(source, "{{") {
		return ""
	}
	var command string
	switch state := args["state"]; {
	case module == "file" && state == "absent":
		return "rm -rf " + target
	case module == "file" && state == "link":
		return "ln -sfn " + quoted(source) + " " + target
	case module == "file" && state == "directory":
		command = "mkdir -p " + target
	case module == "file":
		command = "touch " + target
	case module == "copy" && source == "":
		command = "printf %s " + quoted(args["content"]) + " > " + target
	case module == "copy":
		command = fmt.Sprintf("printf %%s {{ lookup('file', '%s', rstrip=false) | quote }} > %s", source, target)
	case module == "template":
		command = fmt.Sprintf("printf %%s {{ lookup('template', '%s') | quote }} > %s", source, target)
	case module == "lineinfile" && state != "absent":
		command = "echo " + quoted(args["line"]) + " >> " + target
	default:
		return ""
	}
	for _, setter := range [][2]string{{"mode", "chmod"}, {"owner", "chown"}, {"group", "chgrp"}} {
		if value := args[setter[0]]; value != "" {
			command += " && " + setter[1] + " " + quoted(value) + " " + target
		}
	}
	return command
}

// quoted makes one word of a value. The quotes within a Jinja expression are gone by the time bash reads it.
func quoted(value string) string {
	if !strings.Contains(value, "{{") {
		value = strings.ReplaceAll(value, "'", `'\''`)
	}
	return "'" + value + "'"
}
