package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// An option that has options of its own may say which of them exclude or need each other.

func withDefaults(spec, values *jinja.Dict) *jinja.Dict {
	all := values.Clone()
	for name, described := range spec.All() {
		if option, _ := described.(*jinja.Dict); option.Value("default") != nil && !all.Has(name) {
			all.Set(name, option.Value("default"))
		}
	}
	return all
}

// absentFrom gives the names that a rule lists, and those of them that have no value.
func absentFrom(values *jinja.Dict, rule jinja.Value) (names, absent []string) {
	names = playbook.Texts(rule)
	return names, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return values.Has(name) })
}

func exclusionProblems(option, values *jinja.Dict, within string) []string {
	var broken []string
	for _, rule := range playbook.Listed(option.Value("mutually_exclusive")) {
		if names, absent := absentFrom(values, rule); len(names)-len(absent) > 1 {
			broken = append(broken, strings.Join(names, "|"))
		}
	}
	if broken == nil {
		return nil
	}
	return []string{"parameters are mutually exclusive: " + strings.Join(broken, ", ") + within}
}

// requirementProblems words the first rule of each kind that is broken.
func requirementProblems(option, values *jinja.Dict, within string) (problems []string) {
	var together, oneOf, conditional, dependent string
	for _, rule := range playbook.Listed(option.Value("required_together")) {
		if names, absent := absentFrom(values, rule); len(absent) > 0 && len(absent) < len(names) {
			together = cmp.Or(together, "parameters are required together: "+strings.Join(names, ", "))
		}
	}
	for _, rule := range playbook.Listed(option.Value("required_one_of")) {
		if names, absent := absentFrom(values, rule); len(absent) == len(names) {
			oneOf = cmp.Or(oneOf, "one of the following is required: "+strings.Join(names, ", "))
		}
	}
	for _, rule := range playbook.Listed(option.Value("required_if")) {
		conditional = cmp.Or(conditional, conditionalProblem(playbook.Listed(rule), values))
	}
	requiredBy, _ := option.Value("required_by").(*jinja.Dict)
	for name, rule := range requiredBy.All() {
		if _, absent := absentFrom(values, rule); values.Value(name) != nil && len(absent) > 0 {
			dependent = cmp.Or(dependent, fmt.Sprintf("missing parameter(s) required by '%s': %s", jinja.Str(name), strings.Join(absent, ", ")))
		}
	}
	for _, problem := range []string{together, oneOf, conditional, dependent} {
		if problem != "" {
			problems = append(problems, problem+within)
		}
	}
	return problems
}

// conditionalProblem judges [NAME, VALUE, NEEDED], which a fourth item that is true makes content with one of NEEDED.
func conditionalProblem(rule []jinja.Value, values *jinja.Dict) string {
	if len(rule) < 3 || !values.Has(rule[0]) || converted(values.Value(rule[0]), jinja.TypeName(rule[1])) != jinja.Str(rule[1]) {
		return ""
	}
	names, absent := absentFrom(values, rule[2])
	how, broken := "all", len(absent) > 0
	if len(rule) > 3 && jinja.Truthy(rule[3]) {
		how, broken = "any", len(absent) == len(names)
	}
	if !broken {
		return ""
	}
	return fmt.Sprintf("%s is %s but %s of the following are missing: %s", jinja.Str(rule[0]), jinja.Str(rule[1]), how, strings.Join(absent, ", "))
}
