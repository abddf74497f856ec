package modules

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

func optionNamed(options []kit.Option, name string) (kit.Option, bool) {
	for _, option := range options {
		if option.Name == name || slices.Contains(option.Aliases, name) {
			return option, true
		}
	}
	return kit.Option{}, false
}

func isRefused(option kit.Option, value jinja.Value) bool {
	if !option.Lacking || value == nil {
		return false
	}
	arg, err := convert(option, value)
	return err == nil && (arg.Text != option.Default || len(arg.List)+len(arg.Dict) > 0)
}

// checkArguments holds a task's templated arguments to the module's options. A null counts as not given.
func checkArguments(m *Module, given *jinja.Dict) (kit.Args, error) {
	options, args := m.AllOptions(), kit.Args{}
	if m.FreeForm {
		options = append(options, kit.Option{Name: RawParams})
	}
	var unknown []string
	for key, value := range given.All() {
		option, ok := optionNamed(options, jinja.Str(key))
		switch {
		case !ok:
			unknown = append(unknown, jinja.Str(key))
		case value == jinja.Omit || value == nil && (option.Type != kit.Str || option.Default == ""):
		case isRefused(option, value):
			return nil, kit.Lack("The option %q of the module %q", option.Name, m.Name)
		default:
			arg, err := convert(option, value)
			if err != nil {
				return nil, err
			}
			args[option.Name] = arg
		}
	}
	if len(unknown) > 0 && !m.Open {
		return nil, unknownOptions(m, unknown)
	}
	for _, set := range m.Exclusive {
		if len(slices.DeleteFunc(slices.Clone(set), func(name string) bool { return !args.Has(name) })) > 1 {
			return nil, kit.Fail("parameters are mutually exclusive: %s", strings.Join(set, "|"))
		}
	}
	var missing []string
	for _, option := range options {
		if option.Required && !args.Has(option.Name) {
			missing = append(missing, option.Name)
		} else if option.Default != "" && !args.Has(option.Name) {
			args[option.Name], _ = convert(option, option.Default)
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		return nil, kit.Fail("missing required arguments: %s", strings.Join(missing, ", "))
	}
	return args, nil
}

func unknownOptions(m *Module, unknown []string) error {
	var names, described []string
	for _, option := range m.AllOptions() {
		names, described = append(append(names, option.Name), option.Aliases...), append(described, option.Name)
	}
	slices.Sort(unknown)
	slices.Sort(described)
	hint := suggest.Hint(unknown[0], names)
	if slices.Contains(strings.Fields(taskKeywords), unknown[0]) {
		hint = ` "` + unknown[0] + `" is a keyword of the task: indent it like the module's name.`
	}
	return kit.Fail("Unsupported parameters for (%s) module: %s. Supported parameters include: %s.%s",
		m.Name, strings.Join(unknown, ", "), strings.Join(described, ", "), hint)
}

// taskKeywords are those that learners most often indent too far.
const taskKeywords = `become become_user changed_when delegate_to failed_when ignore_errors loop notify register tags vars when with_items`

func convert(option kit.Option, value jinja.Value) (kit.Arg, error) {
	arg, wanted := convertTo(option.Type, value)
	if wanted != "" {
		return arg, kit.Fail("argument '%s' is of type %s and we were unable to convert to %s: %s is not a valid %[3]s",
			option.Name, jinja.TypeName(value), wanted, jinja.Repr(value))
	}
	if option.Choices == nil {
		return arg, nil
	}
	choices := strings.Join(option.Choices, ", ")
	if option.Type == kit.List {
		for _, item := range arg.List {
			if !slices.Contains(option.Choices, item) {
				return arg, kit.Fail("value of %s must be one or more of: %s. Got no match for: %s", option.Name, choices, item)
			}
		}
		return arg, nil
	}
	for _, choice := range option.Choices {
		// YAML has already turned an unquoted yes or no into a boolean.
		if truth, ok := jinja.Boolean(choice); choice == arg.Text || ok && value == truth {
			return kit.Arg{Text: choice}, nil
		}
	}
	return arg, kit.Fail("value of %s must be one of: %s, got: %s%s", option.Name, choices, arg.Text, aside(suggest.Hint(arg.Text, option.Choices)))
}

func aside(hint string) string {
	if hint == "" {
		return ""
	}
	return "." + hint
}

// convertTo returns the value as an argument, or the name of the type that it cannot be.
func convertTo(to kit.Type, value jinja.Value) (arg kit.Arg, wanted string) {
	text, isText := jinja.Text(value)
	items, isList := jinja.Items(value)
	dict, isDict := value.(*jinja.Dict)
	if !isText && value != nil {
		text = jinja.Str(value)
	}
	switch to {
	case kit.Bool:
		truth, ok := jinja.Boolean(value)
		if !ok {
			return arg, "bool"
		}
		text = strconv.FormatBool(truth)
	case kit.Int, kit.Float:
		number, ok := jinja.Number(value)
		if parsed, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			number, ok = parsed, true
		}
		if to == kit.Int && (!ok || number != math.Trunc(number)) {
			return arg, "int"
		} else if !ok {
			return arg, "float"
		}
		text = strconv.FormatFloat(number, 'f', -1, 64)
	case kit.Mode:
		if number, ok := value.(int); ok {
			text = "0" + strconv.FormatInt(int64(number), 8)
		}
	case kit.Text:
		if isList || isDict {
			return kit.Arg{Text: jinja.ToJSON(value, jinja.JSONOptions{}), Encoded: true}, ""
		}
	case kit.List:
		if isDict {
			return arg, "list"
		} else if !isList && text != "" {
			return kit.Arg{List: strings.Split(text, ",")}, ""
		}
		for _, item := range items {
			arg.List = append(arg.List, jinja.Str(item))
		}
		return arg, ""
	case kit.Dicts:
		if isText {
			items = []jinja.Value{value}
		} else if !isList {
			return arg, "list"
		}
		for _, item := range items {
			entries, wanted := convertTo(kit.Dict, item)
			if wanted != "" {
				return arg, wanted
			}
			arg.Dicts = append(arg.Dicts, entries.Dict)
		}
		return arg, ""
	case kit.Dict:
		if isText {
			dict, isDict = dictFromText(text)
		}
		if !isDict {
			return arg, "dict"
		}
		arg.Dict = map[string]string{}
		for key, item := range dict.All() {
			arg.Dict[jinja.Str(key)] = jinja.Str(item)
		}
		return arg, ""
	}
	return kit.Arg{Text: text}, ""
}

// dictFromText reads JSON, or key=value pairs apart by commas or spaces.
func dictFromText(text string) (*jinja.Dict, bool) {
	if value, err := jinja.FromJSON([]byte(text)); err == nil {
		dict, ok := value.(*jinja.Dict)
		return dict, ok
	}
	dict := jinja.NewDict()
	pairs, err := python.Split(text)
	for _, word := range pairs {
		for pair := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' }) {
			key, value, ok := strings.Cut(pair, "=")
			if !ok {
				return nil, false
			}
			dict.Set(key, value)
		}
	}
	return dict, err == nil && dict.Len() > 0
}
