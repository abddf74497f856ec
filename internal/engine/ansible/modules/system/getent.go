package system

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// Getent reads one of the node's databases into a fact.
var Getent = kit.Module{
	Name: "getent", Run: runGetent,
	Options: []kit.Option{
		{Name: "database", Required: true},
		{Name: "key"},
		{Name: "service"},
		{Name: "split"},
		{Name: "fail_key", Type: kit.Bool, Default: "true"},
	},
}

func runGetent(t *kit.Task) (kit.Result, error) {
	database, separator := t.Str("database"), t.Str("split")
	if separator == "" && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, database) {
		separator = ":"
	}
	out, err := t.Run(t.Argv([]string{"getent"}).Value("service", "-s").If(true, "--", database).Prefixed("key", "").Words...)
	entries := kit.Result{}
	result := kit.Result{"ansible_facts": kit.Result{"getent_" + database: entries}}
	const notFound = "One or more supplied key could not be found in the database."
	switch {
	case err != nil:
		return nil, err
	case out.Code == 2 && !t.Bool("fail_key"):
		entries[t.Str("key")] = nil
		return result.With(kit.Result{"msg": notFound}), nil
	case out.Code == 2:
		return nil, kit.Fail(notFound)
	case out.Code == 3:
		return nil, kit.Fail("Enumeration not supported on this database.")
	case out.Code != 0:
		return nil, kit.Fail("Missing arguments, or database unknown.")
	}
	for _, line := range kit.Lines(out.Stdout) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		if len(fields) == 0 {
			continue
		}
		switch earlier := entries[fields[0]].(type) {
		case []string:
			entries[fields[0]] = [][]string{earlier, fields[1:]}
		case [][]string:
			entries[fields[0]] = append(earlier, fields[1:])
		default:
			entries[fields[0]] = fields[1:]
		}
	}
	return result, nil
}
