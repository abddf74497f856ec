package executor

import (
	"cmp"
	"os"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// localPrefix starts the name of a task's module if the project supplies it, since it may replace one of Ansible's.
const localPrefix = "ansible.legacy."

// configuredPlugins finds the modules and plugins in the folders that the settings name.
func configuredPlugins(cfg *config.Config) *plugin.Local {
	local := &plugin.Local{}
	local.Add(plugin.Module, cfg.ModulePath...)
	local.AddCollections(cfg.CollectionsPath...)
	for _, kind := range []string{"action", "callback", "connection", "filter", "lookup", "strategy", "test", "vars"} {
		local.Add(kind, cfg.PluginPath(kind)...)
	}
	return local
}

// resolveAction is resolve, for a project that may have modules and action plugins of its own.
func (r *Runner) resolveAction(name string, at event.Position) (string, error) {
	if r.Plugins.Find("action", name) != "" || r.Plugins.Find(plugin.Module, name) != "" && actionNamed(plugin.Short(name)) == nil {
		return localPrefix + plugin.Short(name), nil
	}
	module, err := resolve(name, at)
	if err != nil && cmp.Or(r.Plugins.InCollection("action", name), r.Plugins.InCollection(plugin.Module, name)) != "" {
		return localPrefix + name, nil
	}
	return module, err
}

// localModule reads a module of the project, or refuses one that needs Ansible's Python.
func (r *Runner) localModule(name string, at event.Position) (*modules.Module, error) {
	if path := cmp.Or(r.Plugins.Find("action", name), r.Plugins.InCollection("action", name)); path != "" {
		return nil, diag.Unsupportedf(at, "Running an action plugin, such as %s,", path)
	}
	path := cmp.Or(r.Plugins.Find(plugin.Module, name), r.Plugins.InCollection(plugin.Module, name))
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.At(at, err)
	}
	if modules.NeedsAnsible(program) {
		return nil, diag.Unsupportedf(at, "Running a module that is built on module_utils, such as %s,", path)
	}
	return modules.Local(plugin.Short(name), program), nil
}

// internalArguments gives what Ansible tells every module about the run.
func (a *attempt) internalArguments(diff bool) *jinja.Dict {
	return jinja.DictOf(
		"_ansible_check_mode", a.result.check, "_ansible_no_log", a.hidden(), "_ansible_debug", false, "_ansible_diff", diff,
		"_ansible_verbosity", a.Config.Verbosity, "_ansible_version", a.Config.Version.String(), "_ansible_module_name", a.task.Action,
	)
}

// eventModule names a module for the grader. A local one keeps its prefix if it could be taken for one of Ansible's.
func eventModule(name string) string {
	if short := plugin.Short(name); modules.Find(short) == nil && actionNamed(short) == nil {
		return short
	}
	return name
}
