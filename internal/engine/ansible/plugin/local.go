package plugin

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Local finds a project's own modules and plugins. The engine runs no Python, so it needs to know of
// them only to refuse one that is used, which would otherwise pass for a misspelling.
// A nil Local has none.
type Local struct {
	mu    sync.RWMutex
	seen  map[string]bool
	files map[string]map[string]string // by kind and name
	// Filters and tests are named inside their files.
	sources     map[string][]source
	collections []string // folders of namespaces
}

type source struct{ path, text string }

// Module is the kind of what library/ holds. Other kinds are named as their folders are, less _plugins.
const Module = "module"

// AddProject adds library/ and the *_plugins folders beside a playbook or in a role.
func (l *Local) AddProject(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if kind, ok := strings.CutSuffix(entry.Name(), "_plugins"); ok {
			l.Add(kind, filepath.Join(dir, entry.Name()))
		} else if entry.Name() == "library" {
			l.Add(Module, filepath.Join(dir, entry.Name()))
		} else if entry.Name() == "collections" {
			l.AddCollections(filepath.Join(dir, entry.Name()))
		}
	}
}

// AddCollections adds paths under which collections are installed.
func (l *Local) AddCollections(paths ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		if root := CollectionRoot(path); !slices.Contains(l.collections, root) {
			l.collections = append(l.collections, root)
		}
	}
}

// InCollection gives the file of an installed collection that defines a plugin with a full name, or "".
func (l *Local) InCollection(kind, name string) string {
	parts := strings.Split(Short(name), ".")
	if l == nil || len(parts) != 3 {
		return ""
	}
	folder := kind
	if kind == Module {
		folder = "modules"
	}
	var collection Local
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, root := range l.collections {
		collection.Add(kind, filepath.Join(root, parts[0], parts[1], "plugins", folder))
	}
	return cmp.Or(collection.Find(kind, parts[2]), collection.Mentioning(kind, parts[2]))
}

// Add adds folders that hold one kind. Of two files with the same name, the first added wins.
func (l *Local) Add(kind string, dirs ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen == nil {
		l.seen, l.files, l.sources = map[string]bool{}, map[string]map[string]string{}, map[string][]source{}
	}
	for _, dir := range dirs {
		if !l.seen[kind+":"+dir] {
			l.seen[kind+":"+dir] = true
			l.read(kind, dir)
		}
	}
}

func (l *Local) read(kind, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		name := strings.TrimSuffix(entry.Name(), extension)
		isCode := extension == ".py" || kind == Module && !slices.Contains(notModules, extension) && !strings.HasSuffix(path, "~")
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !isCode || name == "__init__" {
			continue
		}
		if kind == "filter" || kind == "test" {
			text, _ := os.ReadFile(path)
			l.sources[kind] = append(l.sources[kind], source{path, string(text)})
		} else if l.files[kind] == nil {
			l.files[kind] = map[string]string{name: path}
		} else if l.files[kind][name] == "" {
			l.files[kind][name] = path
		}
	}
}

var notModules = []string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yaml", ".yml", ".ini"}

// Find gives the file that defines a plugin, or "". A name in ansible.builtin is never a local one.
func (l *Local) Find(kind, name string) string {
	if l == nil {
		return ""
	}
	name = strings.TrimPrefix(name, "ansible.legacy.")
	l.mu.Lock()
	defer l.mu.Unlock()
	if path, known := l.files[kind][name]; known || len(l.sources[kind]) == 0 {
		return path
	}
	// As the key of a dict: 'name': function, or dict(name=function).
	quoted := regexp.QuoteMeta(name)
	key := regexp.MustCompile(`["']` + quoted + `["']\s*:|dict\([^)]*\b` + quoted + `\s*=`)
	if l.files[kind] == nil {
		l.files[kind] = map[string]string{}
	}
	l.files[kind][name] = ""
	if i := slices.IndexFunc(l.sources[kind], func(s source) bool { return key.MatchString(s.text) }); i >= 0 {
		l.files[kind][name] = l.sources[kind][i].path
	}
	return l.files[kind][name]
}

// Mentioning gives a file of filters or tests that has a name anywhere in it, or "". Python can build its table in many ways.
func (l *Local) Mentioning(kind, name string) string {
	if l == nil {
		return ""
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, s := range l.sources[kind] {
		if regexp.MustCompile(`\b` + regexp.QuoteMeta(Short(name)) + `\b`).MatchString(s.text) {
			return s.path
		}
	}
	return ""
}

// Files lists the files of a kind other than filters and tests, sorted.
func (l *Local) Files(kind string) (paths []string) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, path := range l.files[kind] {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}
