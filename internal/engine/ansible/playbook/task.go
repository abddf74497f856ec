package playbook

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/keyvalue"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// section loads the tasks or the handlers of a play.
type section struct {
	*Loader
	play     *Play
	handler  bool
	included bool // by include_tasks
}

func (in section) steps(parent *Frame, v jinja.Value, at event.Position) ([]Step, error) {
	if v == nil {
		return nil, nil
	}
	list, ok := v.(*jinja.List)
	if !ok {
		return nil, diag.Parsef(at, "A list of tasks is needed here, but this is a %s.", jinja.TypeName(v)).
			Advise(message.New("cure.task-dash"))
	}
	steps := make([]Step, 0, len(list.Items))
	for i, item := range list.Items {
		if item == nil {
			continue
		}
		d, ok := item.(*jinja.Dict)
		if !ok {
			return nil, diag.Parsef(list.Pos(i), "A task must be a mapping, but this is a %s.", jinja.TypeName(item)).
				Advise(message.New("cure.task-mapping"))
		}
		step, err := in.step(parent, d)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (in section) step(parent *Frame, d *jinja.Dict) (Step, error) {
	if err := in.spend(parent); err != nil {
		return nil, err
	}
	if d.Has("block") || d.Has("rescue") || d.Has("always") {
		return in.block(parent, d)
	}
	task, err := in.task(parent, d)
	if err != nil {
		return nil, err
	}
	switch task.Module {
	case "import_tasks", "import_role":
		return in.imported(task)
	case "include_tasks", "include_role":
		task.Includes = true
		return task, in.checkInclude(task)
	}
	return task, nil
}

func (in section) block(parent *Frame, d *jinja.Dict) (Step, error) {
	f, err := frame(parent, OfBlock, d, OnBlock, "Block", nil)
	if err != nil {
		return nil, err
	}
	block := &Block{}
	for i, part := range []*[]Step{&block.Tasks, &block.Rescue, &block.Always} {
		name := [...]string{"block", "rescue", "always"}[i]
		if d.Has(name) && f.Own(name) == nil {
			return nil, diag.Parsef(f.PosOf(name), "%s has no tasks.", name).Advise(message.New("cure.indent-tasks"))
		}
		if *part, err = in.steps(f, f.Own(name), f.PosOf(name)); err != nil {
			return nil, err
		}
		if len(*part) > 0 && len(block.Tasks) == 0 {
			return nil, diag.Parsef(f.At, "'%s' keyword cannot be used without 'block'.", name).
				WithCure("Write %s: with no dash, indented as far as its block:.", name)
		}
	}
	if in.handler && in.included { // Ansible takes only the main part of such a block
		block.Rescue, block.Always = nil, nil
	}
	return block, nil
}

// handlers loads a list of handlers into the play. Each block among them is a list of its own.
func (in section) handlers(parent *Frame, v jinja.Value, at event.Position) error {
	in.handler = true
	steps, err := in.steps(parent, v, at)
	fresh := true
	for _, step := range steps {
		_, isBlock := step.(*Block)
		if fresh || isBlock {
			in.play.Handlers = append(in.play.Handlers, nil)
		}
		fresh = isBlock
		last := &in.play.Handlers[len(in.play.Handlers)-1]
		Walk([]Step{step}, true, func(t *Task) { *last = append(*last, t) })
	}
	return err
}

// Task loads one task that is written in no file, as part of a play.
func (l *Loader) Task(play *Play, d *jinja.Dict) (Step, error) {
	return section{Loader: l, play: play}.step(play.Frame, d)
}

// NewPlay makes a play that is written in no file.
func NewPlay(keywords *jinja.Dict, dir string) *Play {
	return &Play{Frame: new(Frame).child(OfPlay, keywords, keywords.Pos), Dir: dir}
}

func (in section) task(parent *Frame, d *jinja.Dict) (*Task, error) {
	task := &Task{Handler: in.handler, Args: jinja.NewDict(), Loop: d.Value("loop")}
	action, err := in.findAction(d)
	if err != nil {
		return nil, err
	}
	if err := in.readAction(task, parent, d, action); err != nil {
		return nil, err
	}

	on, noun := OnTask, "Task"
	if task.Module == "include_tasks" || task.Module == "include_role" {
		on, noun = OnInclude, "dynamic include"
	}
	if in.handler {
		on |= OnHandler
	}
	task.Frame, err = frame(parent, OfTask, d, on, noun, func(key string) bool { return key == action.Key || in.isLoop(key) })
	if errors.Is(err, errUnknownKeyword) && !in.Config.StrictKeywords {
		return nil, diag.Unsupportedf(diag.From(err).Pos, "Passing over an unknown keyword, as invalid_task_attribute_failed = False asks,")
	} else if err != nil {
		return nil, err
	}
	if action.Key == "local_action" {
		task.Keywords = d.Clone()
		task.Keywords.Set("delegate_to", "localhost")
	}
	for _, entry := range d.Entries() {
		if key := jinja.Str(entry.Key); in.isLoop(key) {
			if entry.Value == nil {
				return nil, diag.Errorf(entry.KeyPos, "%s has no value.", key).Advise(message.New("cure.indent-items"))
			}
			if task.Loop != nil && (task.LoopWith != "" || slices.Index(d.Names(), "loop") < slices.Index(d.Names(), key)) {
				return nil, diag.Errorf(entry.KeyPos, "Duplicate loop in task: %s.", key).WithCure("A task can have one loop.")
			}
			task.Loop, task.LoopWith = entry.Value, key[len("with_"):]
		}
	}
	if name := task.Own("register"); name != nil {
		if err := CheckName(name); err != nil {
			return nil, diag.From(diag.At(task.PosOf("register"), err)).WithExit(diag.ExitParse)
		}
	}
	if control := task.Own("loop_control"); control != nil {
		options, ok := control.(*jinja.Dict)
		if !ok {
			return nil, diag.Parsef(task.PosOf("loop_control"), "loop_control must be a dictionary, though its values may be templates.")
		}
		return task, cmp.Or(onlyKeys(options, loopControls, "loop_control"), onlyText(options, "label", "loop_var", "index_var"))
	}
	return task, nil
}

// findAction returns the one entry of a task that names what to do.
func (in section) findAction(d *jinja.Dict) (jinja.Entry, error) {
	var found []jinja.Entry
	for _, entry := range d.Entries() {
		key := jinja.Str(entry.Key)
		if key == "action" || key == "local_action" || !allowed(key, OnTask|OnHandler) && !strings.HasPrefix(key, "with_") {
			found = append(found, entry)
		}
	}
	switch len(found) {
	case 0:
		return jinja.Entry{}, diag.Parsef(d.Pos, "No module/action detected in task.").
			Advise(message.New("cure.no-module"))
	case 1:
		return found[0], nil
	}
	first, second := jinja.Str(found[0].Key), jinja.Str(found[1].Key)
	err := diag.Parsef(found[1].KeyPos, "Conflicting action statements: %s, %s.", first, second)
	for _, entry := range found {
		key := jinja.Str(entry.Key)
		if allowed(key, OnPlay) {
			err.Pos = entry.KeyPos
			return entry, err.Advise(message.New("cure.play-in-tasks").With("Key", key))
		}
		if _, unknown := in.Resolve(key, err.Pos); unknown != nil {
			err.Pos = entry.KeyPos
			if hint := suggest.Worded(key, keywordNames(OnTask)); !hint.IsZero() {
				return entry, err.Advise(message.Sentences(message.New("cure.unknown-key").With("Key", key), hint))
			}
			return entry, err.Advise(message.New("cure.stray-option").With("Key", key))
		}
	}
	return found[1], err.Advise(message.New("cure.two-modules").With("Key", second))
}

// readAction fills in a task's action and arguments.
func (in section) readAction(task *Task, parent *Frame, d *jinja.Dict, action jinja.Entry) (err error) {
	task.Action = jinja.Str(action.Key)
	given, at := action.Value, action.ValuePos
	var beside *jinja.Dict
	if task.Action == "action" || task.Action == "local_action" {
		if mapping, ok := given.(*jinja.Dict); ok {
			beside, given = mapping.Clone(), mapping.Value("module")
			beside.Delete("module")
		}
		line, _ := jinja.Text(given)
		task.Action, line = keyvalue.First(line)
		if task.Action == "" {
			return diag.Parsef(at, "%s must start with the name of a module.", jinja.Str(action.Key))
		}
		given = jinja.Trust(line, at)
	}
	if !jinja.IsTemplate(task.Action) {
		if task.Module, err = in.findModule(task.Action, parent.child(OfTask, d, d.Pos), action.KeyPos); err != nil {
			if hint := suggest.Worded(task.Action, keywordNames(OnTask|OnBlock)); !hint.IsZero() && diag.From(err).Cure == "" {
				return diag.From(err).Advise(hint)
			}
			return err
		}
	}
	for _, more := range []jinja.Value{d.Value("args"), beside.Value("args")} {
		switch more := more.(type) {
		case nil:
		case *jinja.Dict:
			task.Args.Update(more)
		case jinja.Trusted:
			task.MoreArgs = more
		default:
			return diag.Parsef(d.Pos, "args must be a dictionary, or a template that gives one.")
		}
	}
	if beside != nil {
		beside.Delete("args")
		task.Args.Update(beside)
	}
	return task.addArguments(given, at)
}

func (t *Task) addArguments(given jinja.Value, at event.Position) error {
	if mapping, ok := given.(*jinja.Dict); ok || given == nil {
		t.Args.Update(mapping)
		return nil
	}
	line, ok := jinja.Text(given)
	if !ok {
		return diag.Parsef(at, "The arguments of %s must be a mapping or a line of text, but this is a %s.", t.Action, jinja.TypeName(given)).
			Advise(message.New("cure.options"))
	}
	args, err := ParseArguments(t.Module, line, at)
	if _, trusted := given.(jinja.Trusted); !trusted {
		for _, entry := range args.Entries() {
			entry.Value, _ = jinja.Text(entry.Value)
			args.SetEntry(entry)
		}
	}
	if rest, ok := args.Value(RawParams).(jinja.Trusted); ok && !takesRawParams(t.Module) && strings.HasPrefix(rest.Text, "{{") {
		t.MoreArgs = rest
		args.Delete(RawParams)
	}
	t.Args.Update(args)
	return err
}

// ParseArguments reads a module's one-line arguments.
func ParseArguments(module, line string, at event.Position) (*jinja.Dict, error) {
	var only []string
	if isFreeForm(module) {
		only = []string{"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}
	}
	pairs, rest, err := keyvalue.Parse(line, only)
	if err != nil {
		return nil, diag.Parsef(at, "Failed at splitting arguments: %w.", err).
			Advise(message.New("cure.split-arguments"))
	}
	if rest != "" {
		pairs = append(pairs, keyvalue.Pair{Key: RawParams, Value: rest})
	}
	args := jinja.NewDict()
	for _, pair := range pairs {
		args.SetEntry(jinja.Entry{Key: jinja.Trust(pair.Key, at), Value: jinja.Trust(pair.Value, at), KeyPos: at, ValuePos: at})
	}
	return args, nil
}

func isFreeForm(module string) bool {
	return module == "command" || module == "shell" || module == "raw" || module == "script"
}

func takesRawParams(module string) bool {
	switch module {
	case "meta", "set_fact", "include_vars", "include_tasks", "import_tasks", "include_role", "import_role":
		return true
	}
	return isFreeForm(module)
}

// isLoop reports whether a key is with_ and the name of a lookup that Ansible has.
func (l *Loader) isLoop(key string) bool {
	name, ok := strings.CutPrefix(key, "with_")
	if !ok {
		return false
	}
	err := templar.CheckLookup(name, event.Position{})
	return err == nil || diag.IsUnsupported(err) || cmp.Or(l.Plugins.Find("lookup", name), l.Plugins.InCollection("lookup", name)) != ""
}
