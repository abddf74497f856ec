package playbook

import (
	"slices"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// fullNameOnly gives the collection of each module that never was part of Ansible itself, and so has no short name there.
var fullNameOnly = map[string]string{"sudoers": "community.general"}

// needsFullName fails for such a module, unless the keyword collections finds it. A role may set that in its meta/main.yml.
func needsFullName(task *Task, own *jinja.Dict, parent *Frame, at event.Position) error {
	collection := fullNameOnly[task.Module]
	if collection == "" || task.Action == collection+"."+task.Module {
		return nil
	}
	searched := Listed(own.Value("collections"))
	for _, setter := range parent.Setters("collections") {
		searched = append(searched, Listed(setter.Own("collections"))...)
	}
	if task.Action == task.Module && (parent.Role != nil || slices.ContainsFunc(searched, func(v jinja.Value) bool { return jinja.Str(v) == collection })) {
		return nil
	}
	return diag.Parsef(at, "couldn't resolve module/action '%s'.", task.Action).WithCure("Write its full name, %s.%s.", collection, task.Module)
}
