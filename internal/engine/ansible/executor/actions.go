package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Action is a module that acts on the run itself, and touches no node.
type Action struct {
	Name string
	// Options lists its options. An Open action takes any others as variables.
	Options []string
	Open    bool
	// Once is set for an action that runs for the first host alone.
	Once bool

	run         func(*attempt, *jinja.Dict) (*jinja.Dict, error)
	freeForm    bool
	untemplated string // an option that run gets as it was written
	misplaced   string // the cure, for one that has no run
}

var actions = []Action{
	{Name: "add_host", Options: []string{"groups", "name"}, Open: true, Once: true, run: addHost},
	{Name: "assert", Options: []string{"fail_msg", "msg", "quiet", "success_msg", "that"}, untemplated: "that", run: assert},
	{Name: "debug", Options: []string{"msg", "var", "verbosity"}, run: debug},
	{Name: "fail", Options: []string{"msg"}, run: fail},
	{Name: "group_by", Options: []string{"key", "parents"}, run: groupBy},
	{Name: "import_playbook", freeForm: true, misplaced: "It belongs in the list of plays, not among tasks."},
	{Name: "import_role", Options: playbook.IncludeOptions("import_role"), misplaced: nameItPlainly},
	{Name: "import_tasks", Options: playbook.IncludeOptions("import_tasks"), freeForm: true, misplaced: nameItPlainly},
	{Name: "include_role", Options: playbook.IncludeOptions("include_role"), untemplated: "apply", run: includeAction},
	{Name: "include_tasks", Options: playbook.IncludeOptions("include_tasks"), freeForm: true, untemplated: "apply", run: includeAction},
	{Name: "include_vars", Options: includeVarsOptions, freeForm: true, run: includeVars},
	{Name: "meta", freeForm: true, misplaced: nameItPlainly},
	{Name: "pause", Options: []string{"echo", "minutes", "prompt", "seconds"}, Once: true, run: pause},
	{Name: "set_fact", Options: []string{"cacheable"}, Open: true, freeForm: true, run: setFact},
	{Name: "set_stats", Options: []string{"aggregate", "data", "per_host"}, run: setStats},
	{Name: "validate_argument_spec", Options: []string{"argument_spec", "provided_arguments", "validate_args_context"}, untemplated: "argument_spec", run: validateArguments},
}

const nameItPlainly = "Name it without a template."

// Actions returns the table of actions.
func Actions() []Action { return actions }

func actionNamed(name string) *Action {
	for i := range actions {
		if actions[i].Name == name {
			return &actions[i]
		}
	}
	return nil
}

func (action *Action) checkOptions(args *jinja.Dict, at event.Position) error {
	for _, entry := range args.Entries() {
		switch name := jinja.Str(entry.Key); {
		case name == playbook.RawParams && !action.freeForm:
			return strayWords("ansible.builtin."+action.Name, at)
		case name != playbook.RawParams && !action.Open && !slices.Contains(action.Options, name):
			hint := suggest.Hint(name, action.Options)
			if slices.ContainsFunc(playbook.Keywords, func(k playbook.Keyword) bool { return k.Name == name }) {
				hint = " It is a keyword of the task: indent it as far as " + action.Name + "."
			}
			return diag.Errorf(entry.KeyPos, "Unsupported parameters for (%s) module: %s.", action.Name, name).
				WithCure("Its options are %s.%s", strings.Join(action.Options, ", "), hint)
		}
	}
	return nil
}

// options reads an action's arguments by type.
func (a *attempt) options(args *jinja.Dict) *keywords {
	return &keywords{frame: &playbook.Frame{Keywords: args, At: a.task.At}, templar: a.templar}
}

func failure(format string, args ...any) *jinja.Dict {
	return jinja.DictOf("failed", true, "msg", fmt.Sprintf(format, args...))
}

const notDefined = "VARIABLE IS NOT DEFINED!"

func debug(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	options := a.options(args)
	verbosity := int(options.number("verbosity", 0))
	expression, isText := args.Value("var").(string)
	switch {
	case options.err != nil:
		return nil, options.err
	case args.Has("msg") && args.Has("var"):
		return failure("parameters are mutually exclusive: msg|var"), nil
	case args.Value("var") != nil && !isText && a.Config.Version.Has(version.SaysNotDefined):
		a.result.Loud = true
		return jinja.DictOf(keyOfNoText(args.Value("var")), notDefined), nil
	case args.Value("var") != nil && !isText:
		return nil, diag.Errorf(options.frame.PosOf("var"), "var must be the name of a variable, but it is a %s.", jinja.TypeName(args.Value("var"))).
			WithCure("Leave out the braces, or use msg.")
	case verbosity > a.Config.Verbosity:
		return jinja.DictOf("skipped_reason", "Verbosity threshold not met.", "skipped", true), nil
	}
	a.result.Loud = true
	if expression == "" {
		message, given := args.Get("msg")
		if !given {
			message = "Hello world!"
		}
		return jinja.DictOf("msg", message), nil
	}
	at := options.frame.PosOf("var")
	if err := a.templar.RequireTrust(expression, at, message.New("cure.braces-in-var")); err != nil {
		return nil, err
	}
	value, problems := a.templar.ExpressionLenient(expression, at)
	for _, problem := range problems {
		if !templar.IsUndefined(problem) {
			return nil, diag.At(at, problem)
		}
		if a.Config.Version.Has(version.SaysNotDefined) {
			return jinja.DictOf(expression, notDefined), nil
		}
		a.templar.Env.Warn(diag.At(at, problem))
	}
	return jinja.DictOf(expression, value), nil
}

// keyOfNoText is how older versions name a var whose braces have given the value already.
func keyOfNoText(v jinja.Value) string {
	switch v.(type) {
	case *jinja.List, *jinja.Dict:
		return "<class '" + jinja.TypeName(v) + "'>"
	}
	return jinja.Str(v)
}

func fail(_ *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	message, given := args.Get("msg")
	if !given {
		message = "Failed as requested from task"
	}
	return jinja.DictOf("failed", true, "msg", message), nil
}

func assert(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	if args.Value("that") == nil {
		return failure("missing required arguments: that"), nil
	}
	for _, option := range []string{"fail_msg", "msg", "success_msg"} {
		for _, line := range playbook.Listed(args.Value(option)) {
			if _, ok := line.(string); !ok {
				return nil, diag.Errorf(a.options(args).frame.PosOf(option), "%s must be text or a list of texts, but it holds a %s.", option, jinja.TypeName(line)).
					WithCure("Add | string to the template.")
			}
		}
	}
	if whole, isTemplate := args.Value("that").(jinja.Trusted); isTemplate {
		if v, err := a.templar.Template(whole); err == nil {
			if _, isList := v.(*jinja.List); isList {
				args = args.Clone()
				args.Set("that", v)
			}
		}
	}
	options := a.options(args)
	quiet := options.boolean("quiet", false)
	condition, unmet, err := firstFalse(a.templar, options.frame, "that")
	if err = cmp.Or(options.err, err); err != nil {
		return nil, err
	}
	a.result.Loud = !quiet
	if unmet {
		message := cmp.Or(args.Value("fail_msg"), args.Value("msg"), "Assertion failed")
		return jinja.DictOf("failed", true, "evaluated_to", false, "assertion", condition, "msg", message), nil
	}
	return jinja.DictOf("changed", false, "msg", cmp.Or(args.Value("success_msg"), "All assertions passed")), nil
}

func setFact(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	options, facts := a.options(args), args.Clone()
	a.result.factPlaces = []place.Place{place.SetFact}
	facts.Delete("cacheable")
	if options.boolean("cacheable", false) {
		a.result.factPlaces = append(a.result.factPlaces, place.Facts)
	}
	if stray, ok := facts.Get(playbook.RawParams); ok {
		a.Report.Warn(diag.Errorf(a.task.At, "%s is not name=value, so it sets only the variable %s.", jinja.Repr(stray), playbook.RawParams).
			WithCure("Write no spaces around =, and put quotes around a value that has spaces."))
	}
	if facts.Len() == 0 {
		return failure("No key/value pairs provided, at least one is required for this action to succeed"), nil
	}
	for _, entry := range facts.Entries() {
		if err := playbook.CheckName(entry.Key); err != nil {
			return nil, diag.At(entry.KeyPos, err)
		}
	}
	return jinja.DictOf("ansible_facts", facts), options.err
}
