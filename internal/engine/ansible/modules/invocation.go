package modules

import (
	"cmp"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/yaml"
)

// invocation gives a module's arguments as Ansible reports them: typed, and with all their defaults.
func invocation(m *Module, given *jinja.Dict, result kit.Result) *jinja.Dict {
	options, args := m.AllOptions(), given.Sorted()
	for name, value := range given.Sorted().All() {
		if option, ok := optionNamed(options, jinja.Str(name)); ok {
			args.Set(option.Name, typed(option, value))
		}
	}
	rest := strings.Fields(m.Invocation)
	for _, option := range options {
		rest = append(rest, option.Name)
	}
	for _, word := range rest {
		name, fallback, _ := strings.Cut(word, "=")
		switch option, _ := optionNamed(options, name); {
		case args.Has(name):
		case option.Default != "":
			args.Set(name, typed(option, option.Default))
		case fallback == "?":
			args.Set(name, result[name])
		default:
			value, _ := yaml.Load([]byte(cmp.Or(fallback, "null")), "", yaml.Options{})
			args.Set(name, value)
		}
	}
	if m.Name == "copy" && args.Value("content") != nil { // often a secret, and so never repeated
		args.Set("content", nil)
		if !result.Changed() {
			args.Delete("content")
		}
	}
	return args
}

// typed gives a value as the type of its option, or as it is if it has no other form.
func typed(option kit.Option, value jinja.Value) jinja.Value {
	arg, wanted := convertTo(option.Type, value)
	switch {
	case value == nil || wanted != "":
	case option.Type == kit.Bool || option.Type == kit.Int:
		return yaml.Scalar(arg.Text)
	case option.Type == kit.List:
		return jinja.ListOf(arg.List)
	}
	return value
}
