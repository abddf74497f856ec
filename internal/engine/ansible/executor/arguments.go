package executor

import (
	"fmt"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// arguments templates the task's arguments, over its module_defaults.
func (a *attempt) arguments() (*jinja.Dict, error) {
	raw, err := a.moduleDefaults()
	if err != nil {
		return nil, err
	}
	if a.task.MoreArgs != nil {
		more, err := a.templar.Template(a.task.MoreArgs)
		if err != nil {
			return nil, err
		}
		d, ok := more.(*jinja.Dict)
		if !ok {
			return nil, diag.Errorf(a.task.At, "The arguments of %s must be a dictionary, but the template gave a %s.", a.task.Action, jinja.TypeName(more))
		}
		raw.Update(d)
	}
	args, action := jinja.NewDict(), actionNamed(a.result.Module)
	for _, layer := range []*jinja.Dict{raw, a.task.Args} {
		for _, entry := range layer.Entries() {
			if key, ok := entry.Key.(string); ok && a.result.Module == "set_fact" {
				entry.Key = jinja.Trust(key, entry.KeyPos) // it may compute a name
			}
			entry.Key, err = a.templar.Template(entry.Key)
			if err == nil && (action == nil || entry.Key != action.untemplated) {
				entry.Value, err = a.templar.Template(entry.Value)
			}
			if diag.IsUnsupported(err) {
				return nil, diag.At(entry.ValuePos, err)
			} else if err != nil {
				return nil, diag.At(entry.ValuePos, fmt.Errorf("Finalization of task args for '%s' failed: Error while resolving value for '%s': %w",
					fullName(a.result.Module), jinja.Str(entry.Key), err))
			}
			if _, omitted := entry.Value.(jinja.OmitType); omitted {
				args.Delete(entry.Key) // even its module_defaults
			} else {
				args.SetEntry(entry)
			}
		}
	}
	return args, nil
}

// moduleDefaults gives the nearest module_defaults entry for the task's module, untemplated.
func (a *attempt) moduleDefaults() (*jinja.Dict, error) {
	var nearest jinja.Value
	for _, f := range a.task.Setters("module_defaults") {
		for _, item := range playbook.Listed(f.Own("module_defaults")) {
			defaults, _ := item.(*jinja.Dict)
			for key, value := range defaults.All() {
				if strings.HasPrefix(jinja.Str(key), "group/") {
					continue // only collections have groups, and their modules are refused
				}
				name, err := a.resolveAction(jinja.Str(key), f.PosOf("module_defaults"))
				if err != nil {
					return nil, err
				}
				if name == a.result.Module || name == "setup" && a.result.Module == "gather_facts" {
					nearest = value
				}
			}
		}
	}
	if _, isTemplate := nearest.(jinja.Trusted); isTemplate {
		var err error
		if nearest, err = a.templar.Template(nearest); err != nil {
			return nil, err
		}
	}
	d, _ := nearest.(*jinja.Dict)
	return d.Clone(), nil
}
