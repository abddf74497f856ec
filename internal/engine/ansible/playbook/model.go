// Package playbook loads plays, roles and task files into a tree that keeps every position.
// It judges structure only: values stay untemplated until the executor uses them.
package playbook

import (
	"path/filepath"
	"slices"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// Playbook is a file of plays, with those that it imports spliced in.
type Playbook struct {
	Path  string // as it was named
	Plays []*Play
}

// Play is one play.
type Play struct {
	*Frame
	Dir string // playbook_dir
	// Sections are pre_tasks, roles with tasks, and post_tasks. Handlers run after each.
	Sections [3][]Step
	// Handlers holds the lists of handlers in the order of their loading. Including a role adds to it.
	Handlers [][]*Task
	// Roles holds the roles that the play names, imports or has included so far, less their dependencies.
	Roles     []*Role
	VarsFiles []jinja.Value
	Prompts   []*jinja.Dict
}

// Frame is something that passes keywords and variables down to the tasks in it, or a task itself.
type Frame struct {
	Parent   *Frame
	Kind     Kind
	Keywords *jinja.Dict // as written
	Vars     *jinja.Dict
	Role     *Role // the role that the frame belongs to, if any
	At       event.Position
	// Includes is set for an include_tasks or include_role task, whose vars are already parameters.
	Includes bool

	depth int
}

// Kind is what a Frame stands for.
type Kind int

// The kinds of frames.
const (
	OfPlay    Kind = iota
	OfRole         // an entry of roles: or of a role's dependencies
	OfBlock        // also an import, and the apply: of an include
	OfInclude      // passes down its variables, as parameters, but none of its keywords
	OfTask
)

// Step is a *Task or a *Block.
type Step interface{ step() }

// Block is a block, an imported file or the tasks of a role.
type Block struct {
	Tasks, Rescue, Always []Step
	// Role is set when Tasks are all of a role's own, which a host runs once in a play.
	Role *Role
}

// Task is a task or a handler.
type Task struct {
	*Frame
	Action string // as written, such as "ansible.builtin.copy"
	Module string // the short name; empty while Action is a template
	Args   *jinja.Dict
	// MoreArgs is a template that gives a dict of further arguments, or nil.
	MoreArgs jinja.Value
	// Loop is the value of loop or with_NAME, or nil; LoopWith is that NAME.
	Loop     jinja.Value
	LoopWith string
	Handler  bool
}

func (*Block) step() {}
func (*Task) step()  {}

// RawParams is the argument that holds what is left of a one-line task after its key=value words.
const RawParams = "_raw_params"

// Role is one use of a role.
type Role struct {
	Name, Path string
	Collection string // the one that holds it, if any; Name then starts with it
	// Chain holds the roles that depend on this one or include it, outermost first.
	Chain        []*Role
	Dependencies []*Role

	Defaults, Vars []*jinja.Dict // a dict for each file
	// Params are the bare keys of the role's entry, and EntryVars its vars keyword.
	Params, EntryVars *jinja.Dict
	// Public is set when the rest of the play sees the role's variables.
	Public          bool
	AllowDuplicates bool
	// Identity is equal for two uses of which only the first runs.
	Identity string

	searched  []string // the collections of its meta/main.yml
	tasksFile string   // main.yml, or what tasks_from names
}

func (f *Frame) child(kind Kind, keywords *jinja.Dict, at event.Position) *Frame {
	return &Frame{Parent: f, Kind: kind, Keywords: keywords, Role: f.Role, At: at, depth: f.depth + 1}
}

// Own returns a keyword that is written on the frame itself, or nil.
func (f *Frame) Own(keyword string) jinja.Value { return f.Keywords.Value(keyword) }

// PosOf returns where the frame's own keyword is written, or else the frame's position.
func (f *Frame) PosOf(keyword string) event.Position {
	if entry, ok := f.Keywords.Entry(keyword); ok && entry.ValuePos.Line > 0 {
		return entry.ValuePos
	}
	return f.At
}

// Setters returns the frames, outermost first, from which this one has a keyword.
func (f *Frame) Setters(keyword string) []*Frame {
	var found []*Frame
	for ; f != nil; f = f.Parent {
		if f.Kind != OfInclude && f.Own(keyword) != nil {
			found = append(found, f)
		}
	}
	slices.Reverse(found)
	return found
}

// Label gives the name keyword, or else the action.
func (t *Task) Label() jinja.Value {
	if name := t.Own("name"); jinja.Truthy(name) {
		return name
	}
	return t.DefaultName()
}

// DefaultName is what a task with no name is called.
func (t *Task) DefaultName() string {
	if t.Module == "include_role" {
		role, _ := jinja.Text(roleArgument(t.Args))
		return t.Action + " : " + role
	}
	return t.Action
}

// InListedRole reports whether the task comes from an entry of the play's roles.
func (t *Task) InListedRole() bool {
	f := t.Frame
	for f.Parent != nil && f.Parent.Kind != OfPlay {
		f = f.Parent
	}
	return f.Kind == OfRole && f.Keywords != nil
}

// WithRole puts the task's role before a name, as banners and listings do.
func (t *Task) WithRole(name string) string {
	if t.Role == nil || t.Module == "include_role" && t.Own("name") == nil {
		return name
	}
	return t.Role.Name + " : " + name
}

// SearchPath lists the folders in which a task's files are sought.
func (p *Play) SearchPath(f *Frame) []string {
	var dirs []string
	add := func(dir string) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if f.Role != nil {
		add(f.Role.Path)
		for _, outer := range slices.Backward(f.Role.Chain) {
			add(outer.Path)
		}
	}
	if filepath.IsAbs(f.At.File) {
		add(filepath.Dir(f.At.File))
	}
	add(p.Dir)
	return dirs
}

// Walk visits every task of steps in order, those of rescue and always too if all is set.
func Walk(steps []Step, all bool, visit func(*Task)) {
	for _, step := range steps {
		switch step := step.(type) {
		case *Task:
			visit(step)
		case *Block:
			Walk(step.Tasks, all, visit)
			if all {
				Walk(step.Rescue, all, visit)
				Walk(step.Always, all, visit)
			}
		}
	}
}

// Listed gives the items of a list, nothing for null, and any other value as the only item.
func Listed(v jinja.Value) []jinja.Value {
	if v == nil {
		return nil
	}
	return jinja.AsList(v)
}

// Texts is Listed, with each item as text.
func Texts(v jinja.Value) (all []string) {
	for _, item := range Listed(v) {
		all = append(all, jinja.Str(item))
	}
	return all
}
