package provider

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/plugin"
)

// found is a value in a configuration, with the SDK's key for it and the place to report it at.
type found struct {
	value cty.Value
	key   string
	at    cty.Path
	inSet bool // an element of a set has no path, so a problem within one is placed at the whole block
}

// search returns the known values at a path such as "ingress.cidr_blocks".
func search(in found, path string) []found {
	name, rest, nested := strings.Cut(path, ".")
	next := found{in.value.GetAttr(name), strings.TrimPrefix(in.key+"."+name, "."), in.at.GetAttr(name), in.inSet}
	if in.inSet {
		next.at = nil
	}
	if !next.value.IsKnown() || next.value.IsNull() {
		return nil
	}
	if !nested {
		return []found{next}
	}
	var all []found
	for i, element := range elements(next.value) {
		if element.IsKnown() && !element.IsNull() {
			all = append(all, search(found{element, next.key + "." + strconv.Itoa(i), next.at.IndexInt(i), in.inSet || next.value.Type().IsSetType()}, rest)...)
		}
	}
	return all
}

func validate(t *model.Type, schema *plugin.Schema, config cty.Value) plugin.Problems {
	if !config.IsKnown() {
		return nil
	}
	// The real provider stops at a conflict too, as in a generated block, so it is a mistake whatever else is not modelled.
	problems := conflicts(t, config)
	if problems == nil {
		problems = refused(t, config)
	}
	return slices.Concat(problems, brokenRules(t, config), badCombinations(t, schema, config))
}

func refused(t *model.Type, config cty.Value) plugin.Problems {
	var problems plugin.Problems
	for _, path := range t.Refused.All() {
		for _, use := range search(found{value: config}, path) {
			if !isEmpty(use.value) {
				problems = append(problems, plugin.Unsupported("the argument "+path+" of "+t.Name, "Do without it in the practice cloud.").At(use.at)...)
			}
		}
	}
	return problems
}

func brokenRules(t *model.Type, config cty.Value) plugin.Problems {
	var problems plugin.Problems
	for _, path := range slices.Sorted(maps.Keys(t.Rules)) {
		for _, use := range search(found{value: config}, path) {
			values := []cty.Value{use.value}
			if use.value.Type().IsCollectionType() {
				values = elements(use.value)
			}
			for _, value := range values {
				if plain(value) == nil {
					continue
				}
				for _, headline := range t.Rules[path](use.key, account.TextOf(plain(value))) {
					problems = append(problems, plugin.Problem{Summary: headline, Path: use.at})
				}
			}
		}
	}
	return problems
}

// written returns those of some arguments that are surely set, and whether any other may be.
func written(config cty.Value, names model.Words) (set []string, unsure bool) {
	for _, name := range names.All() {
		switch value := config.GetAttr(name); {
		case !value.IsKnown():
			unsure = true
		case !value.IsNull() && !(holdsObjects(value.Type()) && isEmpty(value)):
			set = append(set, name)
		}
	}
	return set, unsure
}

func conflicts(t *model.Type, config cty.Value) plugin.Problems {
	var problems plugin.Problems
	for _, names := range t.Conflicts {
		if set, _ := written(config, names); len(set) > 1 {
			for i, name := range set {
				problems = append(problems, plugin.Fail("Conflicting configuration arguments", "%q: conflicts with %s", name, set[(i+1)%len(set)]).About(name)...)
			}
		}
	}
	return problems
}

// badCombinations reports each argument of a group of which one must be set, as the SDK does.
func badCombinations(t *model.Type, schema *plugin.Schema, config cty.Value) plugin.Problems {
	var problems plugin.Problems
	reported := map[string]bool{}
	report := func(names model.Words, summary, detail string) {
		for _, name := range slices.Sorted(slices.Values(names.All())) {
			if !reported[name] {
				problems = append(problems, plugin.Fail(summary, "%q: %s", name, detail).About(name)...)
			}
			reported[name] = true
		}
	}
	for _, names := range t.ExactlyOne {
		set, unsure := written(config, names)
		detail := fmt.Sprintf("exactly one of `%s` must be specified", strings.Join(names.All(), ","))
		switch {
		case len(set) == 1 || len(set) == 0 && unsure:
		case schema.SDK:
			report(names, "Invalid combination of arguments", detail)
		case len(set) == 0:
			problems = append(problems, plugin.Fail("Missing Attribute Configuration", "%s", detail)...)
		default:
			problems = append(problems, plugin.Fail("Invalid Attribute Combination", "%s", detail).About(set[0])...)
		}
	}
	// An argument that stands in for several, as a launch template does, is not asked for once one of those is set.
	for _, names := range t.AtLeastOne {
		if set, unsure := written(config, names); len(set) > 0 || unsure {
			for _, name := range names.All() {
				reported[name] = true
			}
		}
	}
	for _, names := range t.AtLeastOne {
		if set, unsure := written(config, names); len(set) == 0 && !unsure {
			report(names, "Missing required argument", fmt.Sprintf("one of `%s` must be specified", strings.Join(names.All(), ",")))
		}
	}
	return problems
}
