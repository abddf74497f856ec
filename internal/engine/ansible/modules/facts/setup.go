// Package facts holds the setup module, which reads a node's facts from its files.
package facts

import (
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

var setupOptions = []kit.Option{
	{Name: "gather_subset", Type: kit.List, Default: "all"},
	{Name: "gather_timeout", Type: kit.Int, Default: "10"},
	{Name: "filter", Type: kit.List},
	{Name: "fact_path", Type: kit.Path, Default: "/etc/ansible/facts.d"},
	{Name: "parallel", Type: kit.Bool},
}

// Setup gathers facts.
var Setup = kit.Module{Name: "setup", Options: setupOptions[:4], Run: runSetup}

// GatherFacts is the name by which a play calls Setup.
var GatherFacts = kit.Module{Name: "gather_facts", Options: setupOptions, Run: runSetup}

// A collector gathers one subset of the facts, under their names without "ansible_".
type collector struct {
	names   string // the subset's name, then the others that select it
	minimal bool
	needs   string
	collect func(t *kit.Task, facts kit.Result)
}

var collectors = []collector{
	{"platform system kernel kernel_version machine architecture machine_id", true, "", platform},
	{"python python_version", true, "", pythonFacts},
	{"distribution distribution_version distribution_release distribution_major_version os_family", true, "", distribution},
	{"lsb", true, "", lsb},
	{"pkg_mgr", true, "distribution", func(t *kit.Task, facts kit.Result) { facts["pkg_mgr"] = PackageManager() }},
	{"service_mgr", true, "platform distribution", func(t *kit.Task, facts kit.Result) { facts["service_mgr"] = ServiceManager(t) }},
	{"user user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids", true, "", user},
	{"date_time", true, "", dateTime},
	{"env", true, "", environment},
	{"dns", true, "", resolver},
	{"cmdline", true, "", kernelCommandLine},
	{"selinux apparmor fips", true, "", security},
	{"caps system_capabilities system_capabilities_enforced", true, "", capabilities},
	{"ssh_pub_keys ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public ssh_host_key_rsa_public", true, "", hostKeys},
	{"local", true, "", localFacts},
	{"hardware processor processor_cores processor_count mounts devices", false, "platform", hardware},
	{"loadavg", false, "", loadAverage},
	{"network interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses", false, "platform distribution", network},
	{"virtual virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host", false, "", virtual},
	{"chroot is_chroot", false, "", chroot},
	{"iscsi", false, "", iscsi},
	{"nvme", false, "", nvme},
	{"fibre_channel_wwn", false, "", fibreChannel},
	{"systemd", false, "", systemd},
	{"facter ohai", false, "", func(*kit.Task, kit.Result) {}}, // no node has these programs
}

func runSetup(t *kit.Task) (kit.Result, error) {
	chosen, err := choose(t.List("gather_subset"))
	if err != nil {
		return nil, err
	}
	bare := kit.Result{}
	for i, c := range collectors {
		if chosen[i] {
			c.collect(t, bare)
		}
	}
	facts := kit.Result{"gather_subset": t.List("gather_subset"), "module_setup": true}
	for name, value := range bare {
		facts["ansible_"+strings.ReplaceAll(name, "-", "_")] = value
	}
	if filter := t.List("filter"); len(filter) > 0 {
		for name := range facts {
			if !python.MatchAny(filter, name) && !python.MatchAny(filter, strings.TrimPrefix(name, "ansible_")) {
				delete(facts, name)
			}
		}
	}
	return kit.Result{"ansible_facts": facts}, nil
}

// choose says which collectors run. A subset that is asked for by name beats its exclusion.
func choose(subsets []string) ([]bool, error) {
	index := func(name string) int {
		return slices.IndexFunc(collectors, func(c collector) bool { return slices.Contains(strings.Fields(c.names), name) })
	}
	all := (slices.Contains(subsets, "all") || len(subsets) == 0) && !slices.Contains(subsets, "!all")
	chosen := make([]bool, len(collectors))
	for i, c := range collectors {
		chosen[i] = c.minimal && !slices.Contains(subsets, "!min") || !c.minimal && all
	}
	for _, subset := range subsets {
		if name, excluded := strings.CutPrefix(subset, "!"); excluded && index(name) >= 0 {
			chosen[index(name)] = false
		}
	}
	for _, subset := range subsets {
		if subset == "all" || subset == "min" || strings.HasPrefix(subset, "!") {
			continue
		} else if index(subset) < 0 {
			return nil, kit.Fail("Bad subset '%s' given to Ansible. gather_subset options allowed: all, min, hardware, network, virtual, "+
				"and the names of single facts such as distribution or date_time", subset)
		}
		chosen[index(subset)] = true
	}
	for i := len(collectors) - 1; i >= 0; i-- {
		for name := range strings.FieldsSeq(collectors[i].needs) {
			chosen[index(name)] = chosen[index(name)] || chosen[i]
		}
	}
	return chosen, nil
}

// read returns a small file's text without the space around it, or "".
func read(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}

// settings reads lines of a name, a separator and a value that may be quoted.
func settings(text, separator string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, separator); ok {
			values[strings.TrimSpace(name)] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return values
}
