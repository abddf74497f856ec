package executor

import (
	"slices"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

func setStats(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	options := a.options(args)
	perHost, aggregate := options.boolean("per_host", false), options.boolean("aggregate", true)
	data, ok := args.Value("data").(*jinja.Dict)
	if !ok {
		return failure("The 'data' option needs to be a dictionary/hash"), nil
	}
	owner := ""
	if perHost {
		owner = a.host.Name
	}
	stats, _ := a.customStats.Value(owner).(*jinja.Dict)
	stats = stats.Clone()
	for name, value := range data.All() {
		if err := playbook.CheckName(name); err != nil {
			return nil, err
		}
		if aggregate {
			value = sum(stats.Value(name), value)
		}
		stats.Set(name, value)
	}
	a.customStats.Set(owner, stats)
	return jinja.DictOf("changed", false, "ansible_stats", jinja.DictOf("data", data, "per_host", perHost, "aggregate", aggregate)), options.err
}

// sum adds two statistics of one type. The old one stands if the types differ.
func sum(old, more jinja.Value) jinja.Value {
	if old == nil {
		return more
	} else if jinja.TypeName(old) != jinja.TypeName(more) {
		return old
	}
	switch more := more.(type) {
	case int:
		n, _ := jinja.Int(old)
		return n + more
	case float64:
		n, _ := jinja.Number(old)
		return n + more
	case string:
		return jinja.Str(old) + more
	case *jinja.List:
		return jinja.NewList(slices.Concat(playbook.Listed(old), more.Items)...)
	case *jinja.Dict:
		low, _ := old.(*jinja.Dict)
		return jinja.Merge(low, more)
	}
	return more
}
