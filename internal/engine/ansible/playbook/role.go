package playbook

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/protocol/event"
)

// use is one request for a role.
type use struct {
	role *Role
	// frame has the keywords that the role's tasks inherit.
	frame *Frame
	// options are those of include_role or import_role; nil for an entry of a list.
	options *jinja.Dict
}

// roleList loads a play's roles, or the dependencies of a role.
func (in section) roleList(parent *Frame, owner *jinja.Dict, key string, dependent *Role) ([]Step, error) {
	entry, _ := owner.Entry(key)
	list, ok := entry.Value.(*jinja.List)
	if entry.Value == nil {
		return nil, nil
	} else if !ok {
		return nil, diag.Parsef(entry.ValuePos, "%s must be a list.", key).WithCure("Put a dash and a space before each role.")
	}
	var steps []Step
	for i, item := range list.Items {
		u, err := in.roleEntry(parent, item, list.Pos(i))
		if err != nil {
			return nil, err
		}
		if dependent == nil {
			u.role.Public = !in.Config.PrivateRoleVars
			in.play.Roles = append(in.play.Roles, u.role)
		} else {
			for _, outer := range u.role.Chain {
				if outer.Path == u.role.Path && reaches(outer, dependent) {
					return nil, diag.Errorf(u.frame.At, "The role %s depends on itself.", u.role.Name).
						WithCure("Remove this dependency from the meta/main.yml of %s.", dependent.Name)
				}
			}
			dependent.Dependencies = append(dependent.Dependencies, u.role)
		}
		more, err := in.role(u)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// reaches reports whether the role being loaded is role, or its latest dependency at any depth.
func reaches(role, loading *Role) bool {
	return role == loading || len(role.Dependencies) > 0 && reaches(role.Dependencies[len(role.Dependencies)-1], loading)
}

func (in section) roleEntry(parent *Frame, item jinja.Value, at event.Position) (use, error) {
	d, ok := item.(*jinja.Dict)
	if !ok {
		d = jinja.DictOf("role", item)
		d.Pos = at
	}
	keywords, params := &jinja.Dict{Pos: d.Pos}, jinja.NewDict()
	for _, entry := range d.Entries() {
		if allowed(jinja.Str(entry.Key), OnRole) {
			keywords.SetEntry(entry)
		} else if entry.Key != "role" {
			params.SetEntry(entry)
		}
	}
	f, err := frame(parent, OfRole, keywords, OnRole, "role", nil)
	if err != nil {
		return use{}, err
	}
	given := cmp.Or(d.Value("role"), d.Value("name"))
	if _, ok := jinja.Text(given); !ok {
		return use{}, diag.Errorf(f.At, "Role definitions must contain a role name.").WithCure("Write `- NAME`, or `- role: NAME`.")
	}
	name, err := in.staticName(given, in.play, parent)
	if err != nil {
		return use{}, err
	}
	if f.Role, err = in.findRole(name, f, f.At); err != nil {
		return use{}, err
	}
	f.Role.Params, f.Role.EntryVars, f.Vars = params, f.Vars, nil
	f.Role.Identity = identity(f.Role.Name, f.Role.Path, params.Sorted(), f.Role.EntryVars.Sorted(), jinja.NewList(Listed(f.Own("when"))...), jinja.NewList(Listed(f.Own("tags"))...))
	return use{role: f.Role, frame: f}, nil
}

func identity(parts ...jinja.Value) string { return jinja.Repr(jinja.Tuple(parts)) }

// roleByTask loads the role that an import_role or include_role names. Uses with other variables are no duplicates.
func (in section) roleByTask(t *Task, parent *Frame, args, variables *jinja.Dict) ([]Step, error) {
	role, err := in.findRole(jinja.Str(roleArgument(args)), t.Frame, t.At)
	if err != nil {
		return nil, err
	}
	role.Identity = identity(role.Name, role.Path, variables.Sorted(), args.Value("tasks_from"), args.Value("vars_from"), args.Value("defaults_from"))
	role.Public = option(args, "public", t.Module == "import_role" && !in.Config.PrivateRoleVars)
	f := parent.child(OfRole, nil, t.At)
	f.Role = role
	steps, err := in.role(use{role, f, args})
	if err == nil {
		in.play.Roles = append(in.play.Roles, role)
	}
	return steps, err
}

func option(args *jinja.Dict, name string, otherwise bool) bool {
	if value, ok := jinja.Boolean(args.Value(name)); ok {
		return value
	}
	return otherwise
}

func (in section) findRole(name string, from *Frame, at event.Position) (*Role, error) {
	role, outer := &Role{Name: name}, from.Role
	dirs := append([]string{filepath.Join(in.play.Dir, "roles")}, in.Config.RolesPath...)
	if outer != nil {
		role.Chain = append(slices.Clip(outer.Chain), outer)
		dirs = append(dirs, filepath.Dir(outer.Path))
	}
	if in.findInCollection(role, from) {
		return role, nil
	}
	dirs = append(dirs, in.play.Dir)
	var near []string
	for _, dir := range dirs {
		role.Path = within(dir, name)
		if name != "" && python.Exists(role.Path) {
			return role, nil
		}
	}
	role.Path, _ = filepath.Abs(name)
	if name != "" && python.Exists(role.Path) {
		role.Name = filepath.Base(name)
		return role, nil
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			near = append(near, entry.Name())
		}
	}
	return nil, diag.Errorf(at, "The role '%s' was not found in %s.", name, strings.Join(dirs, ":")).
		WithCure("A role is a folder under roles/, beside the playbook.%s", suggest.Hint(name, near))
}

// role loads a role's files, adds its handlers to the play, and returns its dependencies' tasks and its own.
func (in section) role(u use) ([]Step, error) {
	role := u.role
	err := cmp.Or(in.spend(u.frame), in.addPlugins(role.Path, u.frame.At))
	if err != nil {
		return nil, err
	}
	if role.Defaults, err = in.roleVars(u, "defaults"); err != nil {
		return nil, err
	}
	if role.Vars, err = in.roleVars(u, "vars"); err != nil {
		return nil, err
	}
	meta, err := in.roleMapping(roleFile(role, "meta", "main"))
	if err != nil {
		return nil, err
	}
	if err := checkMeta(meta); err != nil {
		return nil, err
	}
	role.searched = Texts(meta.Value("collections"))
	role.AllowDuplicates = option(meta, "allow_duplicates", false)
	if u.options != nil {
		role.AllowDuplicates = option(u.options, "allow_duplicates", true)
	}
	steps, err := in.roleList(u.frame, meta, "dependencies", role)
	if err != nil {
		return nil, err
	}
	own := &Block{Role: role}
	if own.Tasks, err = in.validation(u, meta); err != nil {
		return nil, err
	}
	handlers, at, err := in.roleTasks(u, "handlers")
	if err == nil {
		err = in.handlers(u.frame, handlers, at)
	}
	if err != nil {
		return nil, err
	}
	tasks, at, err := in.roleTasks(u, "tasks")
	if err != nil {
		return nil, err
	}
	role.tasksFile = at.File
	more, err := in.steps(u.frame, tasks, at)
	own.Tasks = append(own.Tasks, more...)
	return append(steps, own), err
}

// checkMeta judges the keys of a meta/main.yml. Ansible takes most keywords there, and does nothing with them.
func checkMeta(meta *jinja.Dict) error {
	own := meta.Clone()
	for _, key := range meta.Names() {
		if allowed(key, OnImport) && key != "tags" && key != "when" {
			own.Delete(key)
		}
	}
	return onlyKeys(own, []string{"allow_duplicates", "argument_specs", "collections", "dependencies", "galaxy_info"}, "a role's meta/main.yml")
}

// roleFile finds a file or folder of a role by a name that may lack its extension, or returns "".
func roleFile(role *Role, folder, name string) string {
	for _, extension := range []string{".yml", ".yaml", ".json", ""} {
		if path := filepath.Join(role.Path, folder, name+extension); python.Exists(path) {
			return path
		}
	}
	return ""
}

// part finds main.yml in a folder of the role, or the file that tasks_from and its like choose.
func (u use) part(folder string) (string, error) {
	chosen := u.options.Value(folder + "_from")
	if chosen == nil {
		return roleFile(u.role, folder, "main"), nil
	}
	name, dir := jinja.Str(chosen), filepath.Join(u.role.Path, folder)
	if !strings.HasPrefix(within(dir, name), dir+string(filepath.Separator)) {
		return "", diag.Parsef(u.frame.At, "Failed loading '%s' for role (%s) as it is not inside the expected role path: '%s'.", name, u.role.Name, dir)
	} else if filepath.IsAbs(name) {
		name = strings.TrimPrefix(name, dir)
	}
	if path := roleFile(u.role, folder, name); path != "" {
		return path, nil
	}
	return "", diag.Parsef(u.frame.At, "Could not find specified file in role: %s/%s.", folder, name).
		WithCure("%s", NearFile(filepath.Join(u.role.Path, folder, strings.TrimSuffix(name, ".yml")+".yml")))
}

func (in section) roleTasks(u use, folder string) (jinja.Value, event.Position, error) {
	path, err := u.part(folder)
	if path == "" {
		return nil, event.Position{}, err
	}
	document, err := in.read(path, "file", u.frame.At)
	return document, event.Position{File: path, Line: 1}, err
}

func (in section) roleVars(u use, folder string) ([]*jinja.Dict, error) {
	root, err := u.part(folder)
	if root == "" {
		return nil, err
	}
	var files []*jinja.Dict
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		if extension := filepath.Ext(path); path != root && extension != "" && !slices.Contains(in.Config.YAMLExtensions, extension) {
			return nil
		}
		vars, err := in.roleMapping(path)
		files = append(files, vars)
		return err
	})
	return files, err
}

func (in section) roleMapping(path string) (*jinja.Dict, error) {
	if path == "" {
		return nil, nil
	}
	document, err := in.read(path, "file", event.Position{})
	d, ok := document.(*jinja.Dict)
	if err == nil && !ok && jinja.Truthy(document) {
		err = diag.Parsef(event.Position{File: path, Line: 1}, "This file of a role must hold a dictionary, but it holds a %s.", jinja.TypeName(document)).
			WithCure("Write one `name: value` a line, with a space after the colon and no dash before the name.")
	}
	return d, err
}

// validation makes the task that checks a role's arguments, if the role describes them.
func (in section) validation(u use, meta *jinja.Dict) ([]Step, error) {
	if !option(u.options, "rolespec_validate", true) {
		return nil, nil
	}
	if path := roleFile(u.role, "meta", "argument_specs"); path != "" {
		var err error
		if meta, err = in.roleMapping(path); err != nil {
			return nil, err
		}
	}
	specs, _ := meta.Value("argument_specs").(*jinja.Dict)
	entry := jinja.Str(cmp.Or(u.options.Value("tasks_from"), "main"))
	spec, _ := specs.Value(entry).(*jinja.Dict)
	if spec.Len() == 0 {
		return nil, nil
	}
	name := "Validating arguments against arg spec '" + entry + "'"
	if about := spec.Value("short_description"); about != nil {
		name += " - " + jinja.Str(about)
	}
	task := jinja.DictOf("name", name, "tags", "always", "ansible.builtin.validate_argument_spec", jinja.DictOf(
		"argument_spec", cmp.Or[jinja.Value](spec.Value("options"), jinja.NewDict()),
		"provided_arguments", u.role.Params.Clone(),
		"validate_args_context", jinja.DictOf("type", "role", "name", u.role.Name, "argument_spec_name", entry, "path", u.role.Path),
	))
	task.Pos = spec.Pos
	step, err := in.step(u.frame, task)
	return []Step{step}, err
}
