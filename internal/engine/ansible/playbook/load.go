package playbook

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// Limits that end runaway imports and includes.
const (
	maxDepth = 400 // frames around a task
	maxTasks = 200_000
)

// Loader loads playbooks. Every field must be set.
type Loader struct {
	Config *config.Config
	Report *diag.Reporter
	// Plugins gains those of each playbook and role.
	Plugins *plugin.Local
	// Read loads a YAML file. The Loader never changes what it returns.
	Read func(path string) (jinja.Value, error)
	// Resolve gives the short name of an action, or the error of a name that Ansible does not know either.
	Resolve func(action string, at event.Position) (string, error)
	// Template fills in a value with the variables that are known before any host is.
	Template func(v jinja.Value, play *Play, f *Frame) (jinja.Value, error)

	tasks int
}

// Load loads the playbook at a path.
func (l *Loader) Load(path string) (*Playbook, error) {
	plays, err := l.plays(path, &Frame{})
	return &Playbook{Path: path, Plays: plays}, err
}

// read is Read, with an error that tells who wanted a missing file.
func (l *Loader) read(path, what string, wanted event.Position) (jinja.Value, error) {
	v, err := l.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(wanted, "Could not find or access the %s '%s'.", what, path).WithCure("%s", NearFile(path))
	}
	return v, diag.At(wanted, err)
}

// NearFile suggests a neighbour of a missing file, as a sentence, or returns "".
func NearFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return strings.TrimSpace(suggest.Hint(filepath.Base(path), names))
}

func (l *Loader) plays(path string, importer *Frame) ([]*Play, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := l.spend(importer); err != nil {
		return nil, err
	}
	document, err := l.read(path, "playbook", importer.At)
	if err != nil {
		return nil, err
	}
	list, ok := document.(*jinja.List)
	switch {
	case document == nil || ok && len(list.Items) == 0:
		return nil, diag.Parsef(event.Position{File: path}, "Empty playbook, nothing to do.").Advise(message.New("cure.empty-playbook"))
	case !ok:
		return nil, diag.Parsef(event.Position{File: path, Line: 1}, "A playbook must be a list of plays, but this is a %s.", jinja.TypeName(document)).
			Advise(message.New("cure.play-dash"))
	}
	var plays []*Play
	for i, item := range list.Items {
		d, ok := item.(*jinja.Dict)
		if !ok {
			return nil, diag.Parsef(list.Pos(i), "A playbook entry must be a play or an import_playbook.").
				Advise(message.New("cure.play-mapping"))
		}
		var more []*Play
		if key := slices.IndexFunc(d.Names(), isImportPlaybook); key >= 0 {
			more, err = l.importPlaybook(d, d.Names()[key], filepath.Dir(path), importer)
		} else {
			more = make([]*Play, 1)
			more[0], err = l.play(d, filepath.Dir(path), importer)
		}
		if err != nil {
			return nil, err
		}
		plays = append(plays, more...)
	}
	return plays, nil
}

func isImportPlaybook(key string) bool { return plugin.Short(key) == "import_playbook" }

func (l *Loader) importPlaybook(d *jinja.Dict, key, dir string, importer *Frame) ([]*Play, error) {
	f, err := frame(importer, OfPlay, d, OnImport, "PlaybookInclude", isImportPlaybook)
	if err != nil {
		return nil, err
	}
	name, err := l.staticName(f.Own(key), &Play{Frame: f, Dir: dir}, f)
	if err != nil {
		return nil, err
	}
	// Only these three reach the imported plays.
	f.Keywords = jinja.NewDict()
	for _, keyword := range []string{"when", "tags", "vars"} {
		if entry, ok := d.Entry(keyword); ok {
			f.Keywords.SetEntry(entry)
		}
	}
	return l.plays(within(dir, name), f)
}

// staticName templates the name of a file or role that is needed before the run.
func (l *Loader) staticName(v jinja.Value, play *Play, f *Frame) (string, error) {
	templated, err := l.Template(v, play, f)
	if err != nil {
		failure := diag.From(diag.At(f.At, err))
		if failure.Kind == diag.Unsupported {
			return "", failure
		}
		return "", failure.WithExit(diag.ExitParse).WithCure(
			"An import is read before the run, when only play variables and -e are known. For a host's variables or facts, use include_tasks or include_role.")
	}
	if name, ok := templated.(string); ok && strings.TrimSpace(name) != "" {
		return strings.TrimSpace(name), nil
	}
	return "", diag.Parsef(f.At, "The name of a file or role is needed here, but found %s.", jinja.Repr(templated))
}

func (l *Loader) play(d *jinja.Dict, dir string, importer *Frame) (*Play, error) {
	f, err := frame(importer, OfPlay, d, OnPlay, "Play", nil)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkHosts(f), l.addPlugins(dir, f.At)); err != nil {
		return nil, err
	}
	if user, ok := d.Entry("user"); ok && d.Has("remote_user") {
		return nil, diag.Parsef(user.KeyPos, "The play has both 'user' and 'remote_user'.").WithCure("Remove user, which is the old name.")
	} else if ok {
		user.Key, f.Keywords = "remote_user", d.Clone()
		f.Keywords.SetEntry(user)
	}
	play := &Play{Frame: f, Dir: dir, VarsFiles: Listed(f.Own("vars_files"))}
	if play.Prompts, err = prompts(f); err != nil {
		return nil, err
	}
	in := section{Loader: l, play: play}
	roles, err := in.roleList(f, f.Keywords, "roles", nil)
	if err != nil {
		return nil, err
	}
	if err := in.handlers(f, f.Own("handlers"), f.PosOf("handlers")); err != nil {
		return nil, err
	}
	for i, name := range []string{"pre_tasks", "tasks", "post_tasks"} {
		if play.Sections[i], err = in.steps(f, f.Own(name), f.PosOf(name)); err != nil {
			return nil, err
		}
	}
	play.Sections[1] = append(roles, play.Sections[1]...)
	return play, nil
}

func checkHosts(f *Frame) error {
	hosts := Listed(f.Own("hosts"))
	if len(hosts) == 0 || hosts[0] == "" {
		return diag.Parsef(f.PosOf("hosts"), "The play names no hosts.").Advise(message.New("cure.no-hosts"))
	}
	for _, host := range hosts {
		if _, ok := jinja.Text(host); !ok {
			return diag.Parsef(f.PosOf("hosts"), "hosts must be a pattern or a list of patterns, but it holds %s.", jinja.Repr(host))
		}
	}
	return nil
}

func prompts(f *Frame) ([]*jinja.Dict, error) {
	known := []string{"name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"}
	var found []*jinja.Dict
	for _, item := range Listed(f.Own("vars_prompt")) {
		d, _ := item.(*jinja.Dict)
		if !d.Has("name") {
			return nil, diag.Parsef(f.PosOf("vars_prompt"), "Each entry of vars_prompt needs a name.")
		}
		if err := onlyKeys(d, known, "vars_prompt"); err != nil {
			return nil, err
		}
		found = append(found, d)
	}
	return found, nil
}

func onlyKeys(d *jinja.Dict, known []string, owner string) error {
	for _, entry := range d.Entries() {
		if name := jinja.Str(entry.Key); !slices.Contains(known, name) {
			return diag.Parsef(entry.KeyPos, "'%s' is not an option of %s.", name, owner).
				WithCure("%s Its options are %s.", suggest.Hint(name, known), strings.Join(known, ", "))
		}
	}
	return nil
}

// spend counts one more thing loaded under a frame.
func (l *Loader) spend(f *Frame) error {
	l.tasks++
	switch {
	case f.depth > maxDepth:
		return diag.Parsef(f.At, "Imports, includes and roles are nested without end.").
			WithCure("A file or role seems to bring itself in. Remove that, or give the include a when: that ends it.")
	case l.tasks > maxTasks:
		return diag.Parsef(f.At, "The playbook has grown past %d tasks.", maxTasks).WithCure("Look for imports or includes that multiply.")
	}
	return nil
}

// within resolves a path that may be relative to a folder.
func within(dir, path string) string {
	if strings.HasPrefix(path, "~") {
		path = config.ExpandPath(path, "")
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
