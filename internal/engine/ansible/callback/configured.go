package callback

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// lackingFormats are the other stdout callbacks that Ansible and its usual collections have.
const lackingFormats = "counter_enabled default_without_diff dense diy jsonl junit null selective tasks_only timestamp tree unixy"

// Configured gives the format that the setting stdout_callback names.
func Configured(call tool.Call, cfg *config.Config, report *diag.Reporter) (Callback, error) {
	for _, name := range cfg.Callbacks {
		report.Warnf("Skipping callback plugin '%s', unable to load", name)
	}
	switch name := plugin.Short(cfg.StdoutCallback); name {
	case "default":
		return newDefault(call, cfg), nil
	case "minimal", "oneline":
		return NewMinimal(call, cfg, name == "oneline"), nil
	case "json", "ansible.posix.json":
		return &JSON{screen: newScreen(call, cfg), plays: jinja.NewList()}, nil
	case "debug", "ansible.posix.debug":
		d := newDefault(call, cfg)
		d.format = debugFormat
		return d, nil
	case "yaml", "community.general.yaml":
		if !cfg.Version.Has(version.HasYAMLCallback) {
			return nil, diag.Errorf(event.Position{}, "Could not load '%s' callback plugin: it has been removed.", name).
				WithCure("Write callback_result_format = yaml in place of stdout_callback = yaml.")
		}
		d := newDefault(call, cfg)
		d.format = "yaml"
		return d, nil
	default:
		local := &plugin.Local{}
		local.AddProject(cfg.PlaybookDir)
		local.Add("callback", cfg.PluginPath("callback")...)
		if strings.Count(name, ".") == 2 || slices.Contains(strings.Fields(lackingFormats), name) || local.Find("callback", name) != "" {
			return nil, diag.Unsupportedf(event.Position{}, "The setting stdout_callback = %s", name)
		}
		return nil, diag.Errorf(event.Position{}, "Could not load '%s' callback plugin.", name).WithCure("stdout_callback may be default, minimal, oneline, json or debug.")
	}
}
