package playbook

import (
	"os"
	"path/filepath"
	"slices"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// IncludeOptions lists the options of each import and include.
func IncludeOptions(module string) []string {
	role := []string{"allow_duplicates", "defaults_from", "handlers_from", "name", "public", "role", "rolespec_validate", "tasks_from", "vars_from"}
	switch module {
	case "import_tasks":
		return []string{"file"}
	case "include_tasks":
		return []string{"apply", "file"}
	case "include_role":
		return slices.Insert(role, 1, "apply")
	}
	return role
}

func roleArgument(args *jinja.Dict) jinja.Value {
	if name := args.Value("name"); name != nil {
		return name
	}
	return args.Value("role")
}

// Target gives the file or role that the arguments of an import or include name.
func Target(module string, args *jinja.Dict) jinja.Value {
	switch {
	case module == "include_role" || module == "import_role":
		return roleArgument(args)
	case args.Has(RawParams):
		return args.Value(RawParams)
	}
	return args.Value("file")
}

func (in section) checkInclude(t *Task) error {
	ofRole := t.Module == "include_role" || t.Module == "import_role"
	if ofRole && in.handler {
		return diag.Parsef(t.At, "Using '%s' as a handler is not supported.", t.Action).WithCure("Use include_tasks there.")
	}
	if Target(t.Module, t.Args) == nil && t.MoreArgs == nil {
		if ofRole {
			return diag.Parsef(t.At, "'name' is a required field for %s.", t.Action).WithCure("Indent `name: ROLE` under it.")
		}
		return diag.Parsef(t.At, "No file specified for %s.", t.Action)
	}
	if _, ok := t.Args.Value("apply").(*jinja.Dict); !ok && t.Args.Has("apply") {
		return diag.Parsef(t.At, "apply must be a dictionary of keywords.")
	}
	options := t.Args.Clone()
	options.Delete(RawParams)
	return onlyKeys(options, IncludeOptions(t.Module), t.Action)
}

// imported loads what an import brings in, under the import's own keywords.
func (in section) imported(t *Task) (Step, error) {
	if err := in.checkInclude(t); err != nil {
		return nil, err
	}
	if t.Loop != nil {
		return nil, diag.Parsef(t.At, "You cannot use loops on '%s' statements.", t.Module).
			WithCure("An import is read once, before the run. Use include%s.", t.Module[len("import"):])
	}
	t.Kind = OfBlock
	args := t.Args.Clone()
	for _, entry := range t.Args.Entries() {
		if _, isTemplate := entry.Value.(jinja.Trusted); isTemplate || entry.Key == RawParams || entry.Key == "file" {
			name, err := in.staticName(entry.Value, in.play, t.Frame)
			if err != nil {
				return nil, err
			}
			args.Set(entry.Key, name)
		}
	}
	var steps []Step
	var err error
	if t.Module == "import_role" {
		steps, err = in.roleByTask(t, t.Frame, args, t.Vars)
	} else {
		steps, err = in.taskFile(t.Frame, in.play.TaskFile(t, jinja.Str(Target(t.Module, args))))
	}
	return &Block{Tasks: steps}, err
}

// TaskFile finds the file that an import_tasks or include_tasks names. If there is none, it gives the likeliest path.
func (p *Play) TaskFile(t *Task, name string) string {
	var dirs []string
	for f := t.Frame; f != nil && f.Role == t.Role; f = f.Parent {
		startsRole := t.Role != nil && f.At.File == t.Role.tasksFile // Ansible does not look beside the file of tasks_from
		if filepath.IsAbs(f.At.File) && f.Kind != OfRole && f.Kind != OfPlay && !startsRole {
			dirs = append(dirs, filepath.Dir(f.At.File))
		}
	}
	if t.Role != nil {
		own := filepath.Join(t.Role.Path, "tasks")
		if t.Module == "include_tasks" && !t.Handler {
			dirs = slices.Insert(dirs, 0, own)
		}
		dirs = append(dirs, own, t.Role.Path, filepath.Join(p.Dir, "tasks"))
	}
	dirs = append(dirs, p.Dir)
	for _, dir := range dirs {
		if path := within(dir, name); python.Exists(path) {
			return path
		}
	}
	return within(dirs[0], name)
}

func (in section) taskFile(parent *Frame, path string) ([]Step, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, diag.Parsef(parent.At, "%s is a folder, where a file of tasks is needed.", path)
	}
	document, err := in.read(path, "task file", parent.At)
	if err != nil {
		return nil, err
	}
	if _, ok := document.(*jinja.List); !ok && document != nil {
		exit := diag.ExitParse
		if parent.Kind == OfInclude {
			exit = diag.ExitError
		}
		return nil, diag.Errorf(event.Position{File: path, Line: 1}, "Included task files must contain a list of tasks.").
			WithCure("Leave out `tasks:`, and start each task with a dash.").WithExit(exit)
	}
	return in.steps(parent, document, event.Position{File: path})
}

// Include loads what an include_tasks or include_role brings in. args are its templated arguments,
// and loopVars the variables of one turn of its loop. An error that exits with diag.ExitParse ends
// the whole run; any other fails the hosts.
func (l *Loader) Include(play *Play, t *Task, args, loopVars *jinja.Dict) ([]Step, error) {
	in := section{Loader: l, play: play, handler: t.Handler, included: true}
	f := t.Parent.child(OfInclude, t.Keywords, t.At)
	variables := t.Vars.Clone()
	variables.Update(loopVars)
	f.Vars = variables
	if apply, ok := t.Args.Value("apply").(*jinja.Dict); ok {
		var err error
		if f, err = frame(f, OfBlock, apply, OnBlock, "Block", nil); err != nil {
			return nil, err
		}
	}
	if t.Module == "include_role" {
		return in.roleByTask(t, f, args, variables)
	}
	return in.taskFile(f, play.TaskFile(t, jinja.Str(Target(t.Module, args))))
}
