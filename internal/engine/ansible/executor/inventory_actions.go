package executor

import (
	"cmp"
	"strings"

	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// firstOf gives the value of the first of an option's names that is there, and takes them all out of args.
func firstOf(args *jinja.Dict, names ...string) (found jinja.Value) {
	for _, name := range names {
		if found == nil {
			found = args.Value(name)
		}
		args.Delete(name)
	}
	return found
}

func addHost(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	variables := args.Clone()
	name := firstOf(variables, "name", "hostname", "host")
	if !jinja.Truthy(name) {
		return failure("name, host or hostname needs to be provided"), nil
	}
	var groups []string
	for _, list := range playbook.Texts(firstOf(variables, "groupname", "groups", "group")) {
		for group := range strings.SplitSeq(list, ",") {
			groups = append(groups, strings.TrimSpace(group))
		}
	}
	if unchanged := jinja.DictOf("changed", false, "failed", false); a.wouldFail(unchanged) {
		return unchanged, nil // Ansible adds the host only after the task has passed
	}
	a.result.NoLog = a.hidden()
	changed, err := a.Inventory.AddHost(jinja.Str(name), groups, a.secretIfTainted(variables, a.result), a.task.At)
	if host, port, _ := hostpattern.ParseAddress(jinja.Str(name), false); port != 0 {
		name = host
		variables.Set("ansible_ssh_port", port)
	}
	return jinja.DictOf("changed", changed, "add_host", jinja.DictOf("host_name", name, "groups", jinja.ListOf(groups), "host_vars", variables)), err
}

// wouldFail reports whether the task's failed_when holds for a result.
func (a *attempt) wouldFail(data *jinja.Dict) bool {
	if a.task.Own("failed_when") == nil {
		return false
	}
	t := a.templar
	if name := a.task.Own("register"); name != nil {
		t.Vars = a.scope.With(registered(name, data))
	}
	_, unmet, err := firstFalse(t, a.task.Frame, "failed_when")
	return !unmet && err == nil
}

func groupBy(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	if args.Value("key") == nil {
		return failure("the 'key' param is required when using group_by"), nil
	}
	name, parents := strings.ReplaceAll(jinja.Str(args.Value("key")), " ", "-"), playbook.Texts(cmp.Or(args.Value("parents"), "all"))
	for i := range parents {
		parents[i] = strings.ReplaceAll(parents[i], " ", "-")
	}
	changed, err := a.Inventory.GroupBy(a.host.Host, name, parents)
	return jinja.DictOf("changed", changed, "add_group", name, "parent_groups", jinja.ListOf(parents)), err
}
