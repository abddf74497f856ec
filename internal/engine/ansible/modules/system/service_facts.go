package system

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
)

// ServiceFacts lists the node's services and their states.
var ServiceFacts = kit.Module{Name: "service_facts", Run: runServiceFacts}

func runServiceFacts(t *kit.Task) (kit.Result, error) {
	services := map[string]kit.Result{}
	scripts, _ := t.Run("service", "--status-all")
	for _, line := range kit.Lines(scripts.Stdout) {
		if f := strings.Fields(line); len(f) == 4 && f[0] == "[" {
			services[f[3]] = kit.Result{"name": f[3], "source": "sysv", "state": kit.Choose(f[1] == "+", "running", "stopped")}
		}
	}
	if facts.ServiceManager(t) == "systemd" {
		addUnits(t, services)
	}
	if len(services) == 0 {
		return kit.Result{"skipped": true, "msg": "Failed to find any services. This can be due to privileges or some other configuration issue."}, nil
	}
	return kit.Result{"ansible_facts": kit.Result{"services": services}}, nil
}

func isUnusable(status string) bool {
	return status == "not-found" || status == "masked" || status == "failed"
}

// addUnits adds the units that systemd has loaded, and then those that have only a file.
func addUnits(t *kit.Task, services map[string]kit.Result) {
	units, _ := t.Run("systemctl", "list-units", "--type", "service", "--all", "--plain", "--no-legend")
	for _, line := range kit.Lines(units.Stdout) {
		if f := strings.Fields(line); len(f) > 3 {
			status := kit.Choose(isUnusable(f[1]), f[1], f[2])
			services[f[0]] = kit.Result{"name": f[0], "source": "systemd", "state": kit.Choose(f[3] == "running", "running", "stopped"), "status": status}
		}
	}
	var unloaded []string
	files, _ := t.Run("systemctl", "list-unit-files", "--type", "service", "--all", "--no-legend")
	for _, line := range kit.Lines(files.Stdout) {
		f := strings.Fields(line)
		if len(f) < 2 {
			continue
		}
		if status, loaded := services[f[0]]["status"].(string); loaded {
			services[f[0]]["status"] = kit.Choose(isUnusable(status), status, f[1])
			continue
		}
		services[f[0]] = kit.Result{"name": f[0], "source": "systemd", "state": "unknown", "status": f[1]}
		if !strings.Contains(f[0], "@.") { // a template has no state
			unloaded = append(unloaded, f[0])
		}
	}
	if len(unloaded) == 0 {
		return
	}
	// An alias has the state of the unit that it names.
	answers, _ := t.Run(slices.Concat([]string{"systemctl", "is-active", "--"}, unloaded)...)
	if states := kit.Lines(answers.Stdout); len(states) == len(unloaded) {
		for i, name := range unloaded {
			services[name]["state"] = states[i]
		}
	}
}
