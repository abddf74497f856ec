// Package firewall holds the modules that manage a server's firewall.
package firewall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// Firewalld changes one setting of a zone, in the running firewall, the saved one, or both.
var Firewalld = kit.Module{
	Name: "firewalld", Collection: "ansible.posix", Run: runFirewalld, Order: []string{"changed msg"},
	Exclusive: [][]string{{
		"icmp_block", "icmp_block_inversion", "service", "protocol", "port", "port_forward", "rich_rule", "interface", "forward", "masquerade", "source", "target",
	}},
	Options: []kit.Option{
		{Name: "state", Required: true, Choices: []string{"absent", "disabled", "enabled", "present"}},
		{Name: "zone"},
		{Name: "permanent", Type: kit.Bool},
		{Name: "immediate", Type: kit.Bool},
		{Name: "offline", Type: kit.Bool},
		{Name: "timeout", Type: kit.Int, Default: "0"},
		{Name: "service"},
		{Name: "port"},
		{Name: "protocol"},
		{Name: "port_forward", Type: kit.Dicts},
		{Name: "rich_rule"},
		{Name: "source"},
		{Name: "interface"},
		{Name: "icmp_block"},
		{Name: "icmp_block_inversion", Type: kit.Bool},
		{Name: "masquerade", Type: kit.Bool},
		{Name: "forward", Type: kit.Bool},
		{Name: "target", Choices: []string{"default", "ACCEPT", "DROP", "%%REJECT%%"}},
	},
}

// A kind is something that a zone can have.
type kind struct {
	option  string
	method  string // its name in firewalld's D-Bus methods
	expires bool   // the running firewall takes a timeout for it
	// added and removed report a change, with VALUE, ZONE and STATE filled in.
	added, removed string
}

var kinds = []kind{
	{"service", "Service", true, "Changed service VALUE to STATE", ""},
	{"port", "Port", true, "Changed port VALUE to STATE", ""},
	{"protocol", "Protocol", true, "Changed protocol VALUE to STATE", ""},
	{"port_forward", "ForwardPort", true, "Changed port_forward VALUE to STATE", ""},
	{"rich_rule", "RichRule", true, "Changed rich_rule VALUE to STATE", ""},
	{"icmp_block", "IcmpBlock", true, "Changed icmp-block VALUE to STATE", ""},
	{"icmp_block_inversion", "IcmpBlockInversion", false, "Changed icmp-block-inversion VALUE to STATE", ""},
	{"source", "Source", false, "Added VALUE to zone ZONE", "Removed VALUE from zone ZONE"},
	{"interface", "Interface", false, "Changed VALUE to zone ZONE", "Removed VALUE from zone ZONE"},
	{"masquerade", "Masquerade", true, "Added masquerade to zone ZONE", "Removed masquerade from zone ZONE"},
	{"forward", "Forward", false, "Added forward to zone ZONE", "Removed forward from zone ZONE"},
	{"target", "Target", false, "Set zone ZONE target to VALUE", "Reset zone ZONE target to default"},
	{"zone", "", false, "Added zone ZONE, Changed zone ZONE to STATE", "Removed zone ZONE, Changed zone ZONE to STATE"},
}

// A setting is what a task is about.
type setting struct {
	kind
	text   string   // as messages and firewalld's commands have it
	values []string // as its D-Bus methods take it
	wanted bool
}

// flag is the end of firewall-offline-cmd's options for the setting.
func (s setting) flag() string {
	name := strings.NewReplacer("port_forward", "forward-port", "_", "-").Replace(s.option)
	if s.values == nil {
		return name
	}
	return name + "=" + strings.TrimSuffix(s.text, ":toaddr=")
}

// settingOf returns the zero setting for a task that names none.
func settingOf(t *kit.Task) (setting, error) {
	state := t.Str("state")
	ofZone := state == "present" || state == "absent"
	i := slices.IndexFunc(kinds, func(k kind) bool { return t.Has(k.option) })
	if i < 0 || kinds[i].option == "zone" && !ofZone {
		return setting{}, nil
	}
	text := t.Str(kinds[i].option)
	s := setting{kinds[i], text, []string{text}, state == "enabled" || state == "present"}
	switch s.option {
	case "port":
		port, protocol, _ := strings.Cut(strings.TrimSpace(text), "/")
		if protocol == "" {
			return s, kit.Fail("improper port format (missing protocol?)")
		}
		s.values = []string{port, protocol}
	case "port_forward":
		forwards := t.Dicts(s.option)
		if len(forwards) != 1 {
			return s, kit.Fail("Only one port forward supported at a time")
		}
		for _, key := range [][2]string{{"port", "port"}, {"proto", "proto udp/tcp"}, {"toport", "toport"}} {
			if _, given := forwards[0][key[0]]; !given {
				return s, kit.Fail("%s must be specified for port forward", key[1])
			}
		}
		s.values = []string{forwards[0]["port"], forwards[0]["proto"], forwards[0]["toport"], forwards[0]["toaddr"]}
		s.text = "port=" + s.values[0] + ":proto=" + s.values[1] + ":toport=" + s.values[2] + ":toaddr=" + s.values[3]
	case "masquerade", "forward", "icmp_block_inversion":
		s.text, s.values, s.wanted = kit.Choose(t.Bool(s.option), "True", "False"), nil, s.wanted == t.Bool(s.option)
	}
	if ofZone && s.option != "zone" && s.option != "target" {
		return s, kit.Fail("absent and present state can only be used in zone level operations")
	}
	return s, nil
}

func runFirewalld(t *kit.Task) (kit.Result, error) {
	if err := cmp.Or(t.Needs("interface", "zone"), t.Needs("target", "zone")); err != nil {
		return nil, err
	} else if t.Tool("firewall-offline-cmd") == "" {
		return nil, kit.Fail("Failed to import the required Python library (firewall): firewalld is not installed on this node.")
	}
	up, permanent := isRunning(t), t.Bool("permanent")
	immediate := (t.Bool("immediate") || !permanent) && (up || !t.Bool("offline"))
	if t.Bool("offline") && !permanent {
		return nil, kit.Fail("offline cannot be enabled unless permanent changes are allowed")
	} else if immediate && !up {
		return nil, kit.Fail("firewall is not currently running, unable to perform immediate actions without a running firewall daemon")
	}
	s, err := settingOf(t)
	if err != nil || s.option == "" {
		return kit.Result{"msg": ""}, err
	} else if immediate && (s.option == "zone" || s.option == "target") {
		return nil, kit.Fail("Zone operations must be permanent. Make sure you didn't set the 'permanent' flag to 'false' or the 'immediate' flag to 'true'.")
	}
	zone, err := zoneOf(t, up)
	if err != nil {
		return nil, caught(err)
	}
	switch {
	case !up:
		return converge(t, s, zone, "Permanent operation", offline{t, zone})
	case !immediate:
		return converge(t, s, zone, "Permanent operation", saved{t, zone})
	case !permanent:
		return converge(t, s, zone, "Non-permanent operation", running{t, zone})
	}
	return converge(t, s, zone, "Permanent and Non-Permanent(immediate) operation", saved{t, zone}, running{t, zone})
}

func zoneOf(t *kit.Task, up bool) (zone string, err error) {
	if t.Str("zone") != "" {
		return t.Str("zone"), nil
	} else if !up {
		return offline{Task: t}.run("--get-default-zone")
	}
	err = call(t, &zone, busPath, "getDefaultZone")
	return zone, err
}

// converge asks every configuration before it changes any, so that a zone which one of them lacks changes nothing.
func converge(t *kit.Task, s setting, zone, operation string, configurations ...configuration) (kit.Result, error) {
	var differing []configuration
	for _, c := range configurations {
		has, err := c.has(s)
		if err != nil {
			return nil, caught(err)
		} else if has != s.wanted {
			differing = append(differing, c)
		}
	}
	if differing != nil && t.Check {
		return kit.Result{"changed": true}, nil
	}
	for _, c := range differing {
		if err := c.set(s, s.wanted); err != nil {
			return nil, caught(err, operation)
		}
	}
	notes := []string{operation}
	if differing != nil {
		report := kit.Choose(s.wanted, s.added, cmp.Or(s.removed, s.added))
		notes = append(notes, strings.NewReplacer("VALUE", s.text, "ZONE", zone, "STATE", t.Str("state")).Replace(report))
	}
	if _, stopped := configurations[0].(offline); stopped {
		notes = append(notes, "(offline operation: only on-disk configs were altered)")
	}
	return kit.Result{"changed": differing != nil, "msg": strings.Join(notes, ", ")}, nil
}

// caught words firewalld's refusal as the task's failure.
func caught(err error, operation ...string) error {
	reason, refused := errors.AsType[refusal](err)
	if !refused {
		return err
	}
	text := strings.Join(append([]string{string(reason)}, operation...), " ")
	if strings.Contains(text, "INVALID_SERVICE") {
		text += ". firewall-cmd --get-services lists the services; open any other with port."
	}
	return kit.Fail("ERROR: Exception caught: %s", text)
}
