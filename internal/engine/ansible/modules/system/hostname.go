package system

import (
	"cmp"
	"os"
	"strings"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
)

// Hostname sets the node's name, now and for the next boot.
var Hostname = kit.Module{
	Name: "hostname", Run: runHostname, Order: []string{"changed name ansible_facts"},
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "use", Choices: strings.Fields("alpine debian freebsd generic macos macosx darwin openbsd openrc redhat sles solaris systemd")},
	},
}

func runHostname(t *kit.Task) (kit.Result, error) {
	if use := cmp.Or(t.Str("use"), "systemd"); use != "systemd" && use != "debian" {
		return nil, kit.Lack("The strategy %q of the module \"hostname\"", use)
	}
	name := t.Str("name")
	former, _ := os.Hostname()
	if former == name {
		stored, _ := os.ReadFile("/etc/hostname")
		former = strings.TrimSpace(string(stored))
	}
	result := kit.Result{"name": name, "changed": former != name}
	if former != name {
		result["diff"] = kit.Result{"before": "hostname = " + former + "\n", "after": "hostname = " + name + "\n"}
	}
	if former != name && !t.Check {
		if err := setHostname(t, name); err != nil {
			return nil, err
		}
	}
	current, _ := os.Hostname()
	full := facts.FQDN(current)
	short, _, _ := strings.Cut(name, ".")
	_, domain, _ := strings.Cut(full, ".")
	result["ansible_facts"] = kit.Result{"ansible_hostname": short, "ansible_nodename": name, "ansible_fqdn": full, "ansible_domain": domain}
	return result, nil
}

func setHostname(t *kit.Task, name string) error {
	t.Manage("/etc/hostname")
	if facts.ServiceManager(t) != "systemd" {
		if err := t.Must("hostname", "--", name); err != nil {
			return err
		}
		return t.Replace("/etc/hostname", []byte(name+"\n"))
	}
	if len(name) > 64 {
		return kit.Fail("name cannot be longer than 64 characters on systemd servers, try a shorter name")
	}
	for _, which := range [][]string{{"--pretty", "--static"}, {"--transient"}} {
		out, err := t.Run(t.Argv([]string{"hostnamectl"}).If(true, which...).If(true, "set-hostname", "--", name).Words...)
		if err != nil {
			return err
		} else if out.Code != 0 {
			return kit.Fail("Command failed rc=%d, out=%s, err=%s", out.Code, out.Stdout, out.Stderr)
		}
	}
	return nil
}
