package system

import (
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
			services[f[3]] = kit.Result{"name": f[3], "source": "sysv", "state": pick(f[1] == "+", "running", "stopped")}
		}
	}
	if facts.ServiceManager(t) == "systemd" {
		units, _ := t.Run("systemctl", "list-units", "--type", "service", "--all", "--plain", "--no-legend")
		for _, line := range kit.Lines(units.Stdout) {
			if f := strings.Fields(line); len(f) > 3 {
				services[f[0]] = kit.Result{"name": f[0], "source": "systemd", "state": pick(f[3] == "running", "running", "stopped"), "status": f[2]}
			}
		}
		files, _ := t.Run("systemctl", "list-unit-files", "--type", "service", "--no-legend")
		for _, line := range kit.Lines(files.Stdout) {
			if f := strings.Fields(line); len(f) > 1 {
				services[f[0]] = kit.Result{"name": f[0], "source": "systemd", "state": "inactive"}.With(services[f[0]]).With(kit.Result{"status": f[1]})
			}
		}
	}
	if len(services) == 0 {
		return kit.Result{"skipped": true, "msg": "Failed to find any services. This can be due to privileges or some other configuration issue."}, nil
	}
	return kit.Result{"ansible_facts": kit.Result{"services": services}}, nil
}
