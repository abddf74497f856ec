package firewall

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// UFW manages the Uncomplicated Firewall with its own command.
var UFW = kit.Module{
	Name: "ufw", Collection: "community.general", Run: runUFW, Order: []string{"changed commands msg"},
	Exclusive: [][]string{{"name", "proto", "logging"}, {"direction", "interface_in"}, {"direction", "interface_out"}},
	Options: []kit.Option{
		{Name: "state", Choices: []string{"enabled", "disabled", "reloaded", "reset"}},
		{Name: "default", Aliases: []string{"policy"}, Choices: []string{"allow", "deny", "reject"}},
		{Name: "logging", Choices: []string{"full", "high", "low", "medium", "off", "on"}},
		{Name: "direction", Choices: []string{"in", "incoming", "out", "outgoing", "routed"}},
		{Name: "rule", Choices: []string{"allow", "deny", "limit", "reject"}},
		{Name: "delete", Type: kit.Bool},
		{Name: "route", Type: kit.Bool},
		{Name: "log", Type: kit.Bool},
		{Name: "insert", Type: kit.Int},
		{Name: "insert_relative_to", Default: "zero", Choices: []string{"zero", "first-ipv4", "last-ipv4", "first-ipv6", "last-ipv6"}},
		{Name: "interface", Aliases: []string{"if"}},
		{Name: "interface_in", Aliases: []string{"if_in"}},
		{Name: "interface_out", Aliases: []string{"if_out"}},
		{Name: "from_ip", Default: "any", Aliases: []string{"from", "src"}},
		{Name: "from_port"},
		{Name: "to_ip", Default: "any", Aliases: []string{"dest", "to"}},
		{Name: "to_port", Aliases: []string{"port"}},
		{Name: "proto", Aliases: []string{"protocol"}, Choices: []string{"ah", "any", "esp", "ipv6", "tcp", "udp", "gre", "igmp", "vrrp"}},
		{Name: "name", Aliases: []string{"app"}},
		{Name: "comment"},
	},
}

type ufw struct {
	*kit.Task
	program  string
	commands []string
	status   string // before the task
}

func runUFW(t *kit.Task) (kit.Result, error) {
	err := cmp.Or(t.NeedsOneOf("state", "default", "rule", "logging"), t.Needs("interface", "direction"))
	if err != nil {
		return nil, err
	}
	u := &ufw{Task: t}
	u.program, err = t.Require("ufw")
	if err != nil {
		return nil, err
	}
	u.status, err = u.run("status", "verbose")
	if err != nil {
		return nil, err
	}
	rules, changed := savedRules(), false
	for _, step := range []struct {
		option string
		// apply reports a change that comparing the status and rules would not show, or in check mode any change.
		apply func() (bool, error)
	}{{"state", u.setState}, {"default", u.setDefault}, {"rule", u.setRule}, {"logging", u.setLogging}} {
		if !t.Has(step.option) {
			continue
		}
		changes, err := step.apply()
		if err != nil {
			return nil, err
		}
		changed = changed || changes
	}
	if t.Check {
		return kit.Result{"changed": changed, "commands": u.commands}, nil
	}
	status, err := u.run("status", "verbose")
	changed = changed || status != u.status || !slices.Equal(rules, savedRules())
	return kit.Result{"changed": changed, "commands": u.commands, "msg": strings.TrimRight(status, " \n")}, err
}

func (u *ufw) run(words ...string) (string, error) {
	argv := append([]string{u.program}, words...)
	u.commands = append(u.commands, python.Join(argv...))
	out, err := u.Run(argv...)
	if err == nil && out.Code != 0 {
		err = kit.Result{"commands": u.commands}.Fail("%s", cmp.Or(out.Stderr, out.Stdout))
	}
	return out.Stdout, err
}

func (u *ufw) setState() (bool, error) {
	state := u.Str("state")
	always := state == "reloaded" || state == "reset"
	if u.Check {
		return always || strings.Contains(u.status, "Status: active") != (state == "enabled"), nil
	}
	_, err := u.run("-f", map[string]string{"enabled": "enable", "disabled": "disable", "reloaded": "reload", "reset": "reset"}[state])
	return always, err
}

func (u *ufw) setDefault() (bool, error) {
	direction := cmp.Or(u.Str("direction"), "incoming")
	if direction == "in" || direction == "out" {
		return false, kit.Fail(`For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.`)
	}
	if u.Check {
		shows := func(policy string) bool { return strings.Contains(u.status, policy+" ("+direction+")") }
		return !shows(u.Str("default")) && !shows("disabled"), nil
	}
	_, err := u.run(u.Argv([]string{"default", u.Str("default")}).Prefixed("direction", "").Words...)
	return false, err
}

// setLogging always reports a change while the firewall is off, whose status then shows no level.
func (u *ufw) setLogging() (bool, error) {
	level := u.Str("logging")
	shown := cmp.Or(map[string]string{"off": "off", "on": "on"}[level], "on ("+level+")")
	changes := !strings.Contains(u.status, "Logging: "+shown)
	if u.Check {
		return changes, nil
	}
	_, err := u.run("logging", level)
	return changes, err
}

func (u *ufw) setRule() (bool, error) {
	if direction := u.Str("direction"); direction != "" && direction != "in" && direction != "out" {
		return false, kit.Fail(`For rules, direction must be one of "in" and "out", or direction must not be specified.`)
	} else if u.Has("interface_in") && u.Has("interface_out") && !u.Bool("route") {
		return false, kit.Fail("Only route rules can combine interface_in and interface_out")
	}
	argv := u.Argv(nil).If(u.Check, "--dry-run").Switch("route", "route").Switch("delete", "delete")
	if position, inserts := u.position(); inserts {
		argv.If(true, "insert", strconv.Itoa(position))
	}
	value := func(option string, words ...string) { argv.If(u.Str(option) != "", append(words, u.Str(option))...) }
	value("rule")
	value("direction")
	value("interface", "on")
	value("interface_in", "in", "on")
	value("interface_out", "out", "on")
	argv.Switch("log", "log")
	for _, part := range [][2]string{
		{"from_ip", "from"}, {"from_port", "port"}, {"to_ip", "to"}, {"to_port", "port"}, {"proto", "proto"}, {"name", "app"}, {"comment", "comment"},
	} {
		value(part[0], part[1])
	}
	output, err := u.run(argv.Words...)
	if err != nil || !u.Check {
		return false, err
	}
	return u.wouldChange(output), nil
}

// wouldChange reads a dry run, which prints the rule files that it would write, or that it skips the rule.
func (u *ufw) wouldChange(dryRun string) bool {
	if skipped := strings.Count(dryRun, "Skipping"); skipped > 0 && skipped == len(kit.Lines(dryRun)) {
		return false
	}
	saved := savedRules()
	if addresses := u.Str("from_ip") + u.Str("to_ip"); addresses != "anyany" { // only that family's file is printed
		saved = slices.DeleteFunc(saved, func(rule string) bool { return isIPv6(rule) != strings.Contains(addresses, ":") })
	}
	return !slices.Equal(saved, rulesIn(dryRun))
}

// position turns insert into ufw's number of a rule. One past the end means appending, which ufw takes no number for.
func (u *ufw) position() (position int, inserts bool) {
	if !u.Has("insert") || u.Bool("delete") {
		return 0, false
	} else if u.Str("insert_relative_to") == "zero" {
		return u.Int("insert"), true
	}
	numbered, _ := u.Run(u.program, "status", "numbered")
	all, ipv4 := 0, 0
	for _, line := range kit.Lines(numbered.Stdout) {
		if strings.HasPrefix(line, "[") {
			all++
			if !strings.Contains(line, "(v6)") {
				ipv4 = all
			}
		}
	}
	lastIPv4 := max(ipv4, 1)
	position = u.Int("insert") + map[string]int{
		"first-ipv4": 1, "last-ipv4": lastIPv4, "first-ipv6": ipv4 + 1, "last-ipv6": max(all, ipv4+1),
	}[u.Str("insert_relative_to")]
	return position, position <= all
}

// savedRules are the rules that were added, which the status hides while the firewall is off.
func savedRules() (rules []string) {
	for _, folder := range []string{"/etc/ufw", "/lib/ufw", "/var/lib/ufw"} {
		for _, name := range []string{"/user.rules", "/user6.rules"} {
			content, _ := os.ReadFile(folder + name)
			rules = append(rules, rulesIn(string(content))...)
		}
	}
	return rules
}

func rulesIn(text string) []string {
	return slices.DeleteFunc(kit.Lines(text), func(line string) bool { return !strings.HasPrefix(line, "### tuple ###") })
}

// isIPv6 looks at the destination in "### tuple ### ACTION PROTOCOL PORT DESTINATION ...".
func isIPv6(rule string) bool {
	fields := strings.Fields(rule)
	return len(fields) > 6 && strings.Contains(fields[6], ":")
}
