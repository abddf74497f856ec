package system

import (
	"os"
	"strings"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
)

// Hostname sets the node's name, now and for the next boot.
var Hostname = kit.Module{
	Name: "hostname", Run: runHostname,
	Options: []kit.Option{{Name: "name", Required: true}, {Name: "use"}},
}

func runHostname(t *kit.Task) (kit.Result, error) {
	name := t.Str("name")
	current, _ := os.Hostname()
	stored, _ := os.ReadFile("/etc/hostname")
	if current == name {
		current = strings.TrimSpace(string(stored))
	}
	short, domain, _ := strings.Cut(name, ".")
	result := kit.Result{"name": name, "changed": current != name, "ansible_facts": kit.Result{
		"ansible_hostname": short, "ansible_nodename": name, "ansible_fqdn": name, "ansible_domain": domain,
	}}
	if !result.Changed() {
		return result, nil
	}
	result["diff"] = (kit.Result{"before": "hostname = " + current + "\n", "after": "hostname = " + name + "\n"})
	if t.Check {
		return result, nil
	}
	t.Manage("/etc/hostname")
	if facts.ServiceManager(t) == "systemd" {
		return result, t.Must("hostnamectl", "set-hostname", "--", name)
	}
	if err := t.Must("hostname", "--", name); err != nil {
		return nil, err
	}
	return result, t.Replace("/etc/hostname", []byte(name+"\n"))
}
