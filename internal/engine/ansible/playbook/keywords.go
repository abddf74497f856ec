package playbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// Where is a set of the things that a keyword may be written on.
type Where uint8

// The things that take keywords.
const (
	OnPlay Where = 1 << iota
	OnRole
	OnBlock
	OnTask
	OnInclude // include_tasks and include_role
	OnHandler // beside OnTask or OnInclude
	OnImport  // import_playbook

	anywhere = OnPlay | OnRole | OnBlock | OnTask | OnImport
)

// Keyword is a row of Keywords.
type Keyword struct {
	Name  string
	Where Where
	Note  string // how the engine differs from Ansible, if it does
}

// Keywords is the table of playbook keywords.
var Keywords = []Keyword{
	{"action", OnTask | OnInclude, ""},
	{"always", OnBlock, ""},
	{"any_errors_fatal", anywhere, ""},
	{"args", OnTask | OnInclude, ""},
	{"async", OnTask, ""},
	{"become", anywhere, ""},
	{"become_exe", anywhere, "refused unless it names sudo or su itself"},
	{"become_flags", anywhere, "sudo's -H, -S and -n, and su's -s; on server nodes also -i and -E, or -, -l, -m and -p"},
	{"become_method", anywhere, "sudo and su, which act alike except on server nodes"},
	{"become_user", anywhere, ""},
	{"block", OnBlock, ""},
	{"changed_when", OnTask, ""},
	{"check_mode", anywhere, ""},
	{"collections", anywhere | OnInclude, "where roles and modules are looked for; every supported module but sudoers answers to its short name anyway"},
	{"connection", anywhere, "ssh and local"},
	{"debugger", anywhere | OnInclude, "refused at a task where the debugger would start"},
	{"delay", OnTask, ""},
	{"delegate_facts", OnRole | OnBlock | OnTask, ""},
	{"delegate_to", OnRole | OnBlock | OnTask, ""},
	{"diff", anywhere, ""},
	{"environment", anywhere, ""},
	{"fact_path", OnPlay, ""},
	{"failed_when", OnTask, ""},
	{"force_handlers", OnPlay, ""},
	{"gather_facts", OnPlay, ""},
	{"gather_subset", OnPlay, ""},
	{"gather_timeout", OnPlay, ""},
	{"handlers", OnPlay, ""},
	{"hosts", OnPlay, ""},
	{"ignore_errors", anywhere | OnInclude, ""},
	{"ignore_unreachable", anywhere, ""},
	{"listen", OnHandler, ""},
	{"local_action", OnTask, ""},
	{"loop", OnTask | OnInclude, "also with_NAME, for every supported lookup"},
	{"loop_control", OnTask | OnInclude, ""},
	{"max_fail_percentage", OnPlay, ""},
	{"module_defaults", anywhere, "action groups (group/NAME) are accepted; no supported module is in one"},
	{"name", anywhere | OnInclude, ""},
	{"no_log", anywhere | OnInclude, ""},
	{"notify", OnBlock | OnTask, ""},
	{"order", OnPlay, ""},
	{"poll", OnTask, ""},
	{"port", anywhere, "on server nodes"},
	{"post_tasks", OnPlay, ""},
	{"pre_tasks", OnPlay, ""},
	{"register", OnTask | OnInclude, ""},
	{"remote_user", anywhere, ""},
	{"rescue", OnBlock, ""},
	{"retries", OnTask, ""},
	{"roles", OnPlay, ""},
	{"run_once", anywhere | OnInclude, ""},
	{"serial", OnPlay, ""},
	{"strategy", OnPlay, "linear, free and host_pinned; debug until a task fails"},
	{"tags", anywhere | OnInclude, ""},
	{"tasks", OnPlay, ""},
	{"throttle", anywhere, ""},
	{"timeout", anywhere | OnInclude, ""},
	{"until", OnTask, ""},
	{"user", OnPlay, "the old name of remote_user"},
	{"vars", anywhere | OnInclude, ""},
	{"vars_files", OnPlay, ""},
	{"vars_prompt", OnPlay, ""},
	{"when", OnRole | OnBlock | OnTask | OnInclude | OnImport, ""},
}

var loopControls = []string{"break_when", "extended", "extended_allitems", "index_var", "label", "loop_var", "pause"}

func allowed(name string, on Where) bool {
	for i := range Keywords {
		if Keywords[i].Name == name {
			return Keywords[i].Where&on != 0
		}
	}
	return false
}

func keywordNames(on Where) []string {
	var names []string
	for _, k := range Keywords {
		if k.Where&on != 0 {
			names = append(names, k.Name)
		}
	}
	if on&(OnTask|OnInclude) != 0 {
		for _, lookup := range templar.LookupNames() {
			names = append(names, "with_"+lookup)
		}
	}
	return names
}

var errUnknownKeyword = errors.New("unknown keyword")

// misplaced is the error for a key that is no keyword of the thing that it is written on.
func misplaced(entry jinja.Entry, on Where, noun string) *diag.Error {
	name := jinja.Str(entry.Key)
	err := diag.Parsef(entry.KeyPos, "'%s' is not a valid attribute for a %s.", name, noun)
	err.Cause = errUnknownKeyword
	loops := name == "loop" || strings.HasPrefix(name, "with_")
	switch {
	case on&OnInclude != 0 && allowed(name, OnTask):
		return err.WithCure("An include passes no keywords down. Put %s under its apply option, or use an import.", name)
	case on == OnBlock && loops:
		return err.Advise(message.New("cure.block-loop"))
	case name == "listen":
		return err.Advise(message.New("cure.listen"))
	case on&OnPlay == 0 && allowed(name, OnPlay):
		return err.Advise(message.New("cure.of-play").With("Key", name))
	case allowed(name, OnTask):
		return err.Advise(message.New("cure.of-task").With("Key", name))
	}
	if hint := suggest.Worded(name, keywordNames(on)); !hint.IsZero() || on != OnPlay {
		return err.Advise(hint)
	}
	return err.Advise(message.New("cure.not-of-play"))
}

// frame checks the keywords of a mapping, all but those named as its own, and makes its frame.
func frame(parent *Frame, kind Kind, d *jinja.Dict, on Where, noun string, own func(key string) bool) (*Frame, error) {
	for _, entry := range d.Entries() {
		if key := jinja.Str(entry.Key); !allowed(key, on) && (own == nil || !own(key)) {
			return nil, misplaced(entry, on, noun)
		}
	}
	f := parent.child(kind, d, d.Pos)
	if debugger, ok := f.Own("debugger").(string); ok && !slices.Contains([]string{"always", "never", "on_failed", "on_skipped", "on_unreachable"}, debugger) {
		return nil, diag.Parsef(f.PosOf("debugger"), "'%s' is not a valid value for debugger.", debugger).
			WithCure("Choose always, never, on_failed, on_skipped or on_unreachable.")
	}
	for _, item := range Listed(f.Own("module_defaults")) {
		if err := checkModuleDefaults(item, f.PosOf("module_defaults")); err != nil {
			return nil, err
		}
	}
	_, isList := f.Own("tags").(*jinja.List)
	if _, isText := jinja.Text(f.Own("tags")); d.Has("tags") && !isList && !isText {
		return nil, diag.Errorf(f.PosOf("tags"), "tags must be specified as a list.").WithCure("Write: tags: [NAME]")
	}
	if err := onlyText(d, "name", "delegate_to", "become_user", "become_method", "become_exe", "become_flags", "remote_user", "connection", "strategy", "order"); err != nil {
		return nil, err
	}
	if f.Own("vars") == nil {
		return f, nil
	}
	var ok bool
	f.Vars, ok = f.Own("vars").(*jinja.Dict)
	if !ok {
		return nil, diag.Parsef(f.PosOf("vars"), "Vars in a %s must be specified as a dictionary.", noun).
			Advise(message.New("cure.vars"))
	}
	for _, entry := range f.Vars.Entries() {
		if err := CheckName(entry.Key); err != nil {
			return nil, diag.At(entry.KeyPos, err)
		}
	}
	return f, nil
}

// shortGroups are the action groups that need no collection in their names.
const shortGroups = "acme aws azure cpm docker gcp k8s os ovirt vmware"

func checkModuleDefaults(item jinja.Value, at event.Position) error {
	defaults, ok := item.(*jinja.Dict)
	if !ok {
		return diag.Parsef(at, "module_defaults must map module names to their arguments.")
	}
	for _, key := range defaults.Names() {
		name, isGroup := strings.CutPrefix(key, "group/")
		if name = plugin.Short(name); isGroup && !strings.Contains(name, ".") && !slices.Contains(strings.Fields(shortGroups), name) {
			return diag.Parsef(at, "module_defaults names the group '%s', which does not exist.", name)
		}
	}
	return nil
}

// onlyText refuses a list or mapping under keys that take one value.
func onlyText(d *jinja.Dict, keys ...string) error {
	for _, key := range keys {
		entry, _ := d.Entry(key)
		switch entry.Value.(type) {
		case *jinja.List, *jinja.Dict:
			return diag.Parsef(entry.ValuePos, "The field '%s' is supposed to be a string, but it is a %s.", key, jinja.TypeName(entry.Value)).
				Advise(message.New("cure.one-value"))
		}
	}
	return nil
}

// CheckName refuses what cannot be the name of a variable.
func CheckName(key jinja.Value) error {
	name, valid := key.(string)
	for i, c := range name {
		valid = valid && (c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || i > 0 && '0' <= c && c <= '9')
	}
	switch name {
	case "", "true", "false", "none", "True", "False", "None", "not":
		valid = false
	}
	if valid {
		return nil
	}
	return &diag.Error{
		Message: fmt.Sprintf("Invalid variable name '%s'.", jinja.Str(key)),
		Cure:    "A name has only ASCII letters, digits and underscores, does not start with a digit, and is no word of YAML's or Jinja's, such as on or none.",
	}
}
