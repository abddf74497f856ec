package executor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

func validateArguments(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	raw := args.Value("argument_spec")
	if _, isTemplate := raw.(jinja.Trusted); isTemplate {
		var err error
		if raw, err = a.templar.Template(raw); err != nil {
			return nil, err
		}
	}
	spec, ok := raw.(*jinja.Dict)
	if !ok {
		return failure("validate_argument_spec needs an argument_spec, which is a dictionary"), nil
	}
	values := jinja.NewDict()
	for _, name := range spec.Names() {
		if v, found, err := a.templar.Variable(name); err != nil {
			return nil, err
		} else if found {
			values.Set(name, v)
		}
	}
	provided, _ := args.Value("provided_arguments").(*jinja.Dict)
	values.Update(provided)
	context, _ := args.Value("validate_args_context").(*jinja.Dict)
	data := jinja.DictOf("validate_args_context", context.Clone(), "changed", false, "msg", "The arg spec validation passed")
	if problems := argumentProblems(spec, values, ""); len(problems) > 0 {
		data.Update(failure("Validation of arguments failed:\n%s", strings.Join(problems, "\n")))
		data.Update(jinja.DictOf("argument_spec_data", spec, "argument_errors", jinja.ListOf(problems)))
	}
	return data, nil
}

const foundIn = " found in "

// argumentProblems checks values against the options of a spec. within names the option that holds them.
func argumentProblems(spec, values *jinja.Dict, within string) (problems []string) {
	var missing, known []string
	for key, described := range spec.All() {
		name := jinja.Str(key)
		option, _ := described.(*jinja.Dict)
		value, given := values.Get(name)
		known = append(known, name)
		for _, alias := range playbook.Texts(option.Value("aliases")) {
			known = append(known, alias)
			if values.Has(alias) {
				value, given = values.Value(alias), true
			}
		}
		required, _ := jinja.Boolean(option.Value("required"))
		if required && !given {
			missing = append(missing, name)
		} else if value != nil {
			problems = append(problems, optionProblems(name, option, value, within)...)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		problems = slices.Insert(problems, 0, "missing required arguments: "+strings.Join(missing, ", ")+within)
	}
	if unknown := slices.DeleteFunc(values.Names(), func(name string) bool { return slices.Contains(known, name) }); len(unknown) > 0 {
		slices.Sort(known)
		if owner, nested := strings.CutPrefix(within, foundIn); nested {
			for i := range unknown {
				unknown[i] = owner + "." + unknown[i]
			}
		}
		problems = append(problems, fmt.Sprintf("%s. Supported parameters include: %s.", strings.Join(unknown, ", "), strings.Join(known, ", ")))
	}
	return problems
}

func optionProblems(name string, option *jinja.Dict, value jinja.Value, within string) (problems []string) {
	kind, _ := option.Value("type").(string)
	if !convertible(value, kind) {
		return []string{fmt.Sprintf("argument '%s' is of type %s%s and we were unable to convert to %s", name, jinja.TypeName(value), within, kind)}
	}
	items := []jinja.Value{value}
	if text, isText := value.(string); kind == "list" && isText {
		items = jinja.ListOf(strings.Split(text, ",")).Items
	} else if kind == "list" {
		items = playbook.Listed(value)
	}
	elements, _ := option.Value("elements").(string)
	choices := playbook.Texts(option.Value("choices"))
	nested, _ := option.Value("options").(*jinja.Dict)
	for _, item := range items {
		d, isDict := item.(*jinja.Dict)
		switch {
		case kind == "list" && !convertible(item, elements):
			problems = append(problems, fmt.Sprintf("Elements value for option '%s' is of type %s and we were unable to convert to %s", name, jinja.TypeName(item), elements))
		case len(choices) > 0 && !slices.Contains(choices, converted(item, cmp.Or(elements, kind))):
			problems = append(problems, fmt.Sprintf("value of %s must be one of: %s, got: %s%s", name, strings.Join(choices, ", "), jinja.Str(item), within))
		case isDict && nested != nil:
			problems = append(problems, exclusionProblems(option, d, foundIn+name)...)
			problems = append(problems, argumentProblems(nested, d, foundIn+name)...)
			problems = append(problems, requirementProblems(option, withDefaults(nested, d), foundIn+name)...)
		}
	}
	return problems
}

func convertible(value jinja.Value, kind string) bool {
	_, isDict := value.(*jinja.Dict)
	switch kind {
	case "bool":
		_, ok := jinja.Boolean(value)
		return ok
	case "int", "float":
		n, ok := toNumber(value)
		return ok && !strings.HasSuffix(jinja.Str(value), "%") && (kind == "float" || n == math.Trunc(n))
	case "list":
		return !isDict
	case "json", "jsonarg":
		return slices.Contains([]string{"str", "list", "dict"}, jinja.TypeName(value))
	case "bytes", "bits":
		return strings.IndexAny(strings.TrimSpace(jinja.Str(value)), "0123456789.") == 0
	case "dict":
		text, _ := value.(string)
		return isDict || strings.HasPrefix(text, "{") || strings.Contains(text, "=")
	}
	return true
}

// converted spells a value as it is once it has its option's type, which is how it meets the choices.
func converted(value jinja.Value, kind string) string {
	if truth, ok := jinja.Boolean(value); ok && kind == "bool" {
		return jinja.Str(truth)
	}
	if n, ok := toNumber(value); ok && kind == "int" && jinja.TypeName(value) != "int" {
		return jinja.Str(int(n))
	}
	return jinja.Str(value)
}
