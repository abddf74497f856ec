package configcmd

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// pluginSections belong to plugins whose settings the engine does not list.
const pluginSections = "*_connection *_become_plugin *_lookup callback_* inventory_plugin* vars_* shell"

// validate reports the sections and keys of the file, or the variables, that name no setting.
func (c *command) validate() error {
	var keys, variables []string
	for _, v := range c.config.Values {
		keys, variables = append(keys, v.Keys()...), append(variables, v.Variables()...)
	}
	problems := unknownVariables(variables)
	if c.format == "ini" {
		problems = c.unknownKeys(keys)
	}
	if len(problems) == 0 {
		fmt.Fprintln(c.out, "All configurations seem valid!")
		return nil
	}
	for _, problem := range problems[:len(problems)-1] {
		c.report.Fail(problem)
	}
	return problems[len(problems)-1]
}

func (c *command) unknownKeys(known []string) (problems []error) {
	reported := map[string]bool{}
	for key, at := range c.config.WrittenKeys() {
		section, name, _ := strings.Cut(key, ".")
		hasSection := slices.ContainsFunc(known, func(k string) bool { return strings.HasPrefix(k, section+".") })
		switch {
		case slices.Contains(known, key) || reported[section] || section == "galaxy_server":
		case c.withPlugins && python.MatchAny(strings.Fields(pluginSections), section):
		case hasSection:
			problems = append(problems, diag.Errorf(at, "Found unknown key '%s' in section '%s'.%s", name, section, suggest.Hint(key, known)))
		default:
			reported[section] = true
			problems = append(problems, diag.Errorf(at, "Found unknown section '%s'.", section).WithCure("If it belongs to a plugin, add -t all."))
		}
	}
	return problems
}

func unknownVariables(known []string) (problems []error) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "ANSIBLE_") && name != "ANSIBLE_CONFIG" && !slices.Contains(known, name) {
			problems = append(problems, diag.Errorf(event.Position{}, "Found unknown environment variable '%s'.%s", name, suggest.Hint(name, known)))
		}
	}
	return problems
}
