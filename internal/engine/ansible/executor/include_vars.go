package executor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/pyre"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

var includeVarsOptions = []string{
	"depth", "dir", "extensions", "file", "files_matching", "hash_behaviour", "ignore_files", "ignore_unknown_extensions", "name",
}

func includeVars(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	options := a.options(args)
	merge := options.text("hash_behaviour", a.Config.HashBehaviour) == "merge"
	paths, err := a.variableFiles(options)
	if options.err != nil {
		return nil, options.err
	}
	loaded := jinja.NewDict()
	for i := 0; i < len(paths) && err == nil; i++ {
		var document jinja.Value
		// Not through the run's cache: an earlier task may have written the file.
		document, err = yaml.LoadFile(paths[i], a.YAML)
		if d, ok := document.(*jinja.Dict); ok && slices.ContainsFunc(d.Entries(), func(e jinja.Entry) bool { return e.Secret }) {
			a.result.NoLog = true
		}
		if d, ok := document.(*jinja.Dict); ok && merge {
			loaded = jinja.Merge(loaded, d)
		} else if ok || document == nil {
			loaded.Update(d)
		} else {
			err = diag.Errorf(event.Position{File: paths[i], Line: 1}, "%s must be stored as a dictionary/hash.", paths[i])
		}
	}
	if err != nil {
		a.blame(err)
		return jinja.DictOf("failed", true, "message", err.Error(), "ansible_included_var_files", jinja.NewList(), "ansible_facts", jinja.NewDict()), nil
	}
	if name := options.text("name", ""); name != "" {
		loaded = jinja.DictOf(name, loaded)
	}
	if merge && !a.Config.HashMerge() {
		for _, entry := range loaded.Clone().Entries() {
			old, _ := a.scope.Lookup(jinja.Str(entry.Key))
			low, wasDict := old.(*jinja.Dict)
			if high, isDict := entry.Value.(*jinja.Dict); wasDict && isDict {
				entry.Value = jinja.Merge(low, high)
				loaded.SetEntry(entry)
			}
		}
	}
	a.result.factPlaces = []place.Place{place.IncludeVars}
	return jinja.DictOf("ansible_included_var_files", jinja.ListOf(paths), "ansible_facts", loaded), nil
}

// variableFiles lists the files that include_vars is to load, in order.
func (a *attempt) variableFiles(options *keywords) ([]string, error) {
	file, dir := cmp.Or(options.text("file", ""), strings.TrimSpace(options.text(playbook.RawParams, ""))), options.text("dir", "")
	if (file == "") == (dir == "") {
		return nil, fmt.Errorf("include_vars needs either a file or a dir.")
	}
	for _, option := range []string{"depth", "extensions", "files_matching", "ignore_files", "ignore_unknown_extensions"} {
		if file != "" && options.frame.Keywords.Has(option) {
			return nil, diag.Errorf(options.frame.PosOf(option), "%s goes with dir, and cannot be used with a file.", option)
		}
	}
	path, tried := templar.Find(a.templar.SearchPath, "vars", file)
	if dir != "" {
		path, tried = templar.Find(nil, "", a.variablesDir(dir))
	}
	if path == "" {
		return nil, diag.Errorf(event.Position{}, "Could not find or access '%s'. Searched in: %s.", file+dir, strings.Join(tried, ", ")).
			WithCure("%s", cmp.Or(playbook.NearFile(tried[0]), playbook.NearFile(tried[len(tried)-1])))
	} else if dir == "" {
		return []string{path}, nil
	}
	search := variableSearch{extensions: []string{"yaml", "yml", "json"}, skipUnknown: options.boolean("ignore_unknown_extensions", false)}
	if given := options.value("extensions"); given != nil {
		search.extensions = playbook.Texts(given)
	}
	search.matching, search.ignored = options.text("files_matching", ""), playbook.Texts(options.value("ignore_files"))
	return search.walk(path, int(options.number("depth", 0)), nil)
}

// variablesDir gives the one place where include_vars looks for a folder: in the role's vars, or else beside the task's file.
func (a *attempt) variablesDir(dir string) string {
	switch first, _, _ := strings.Cut(dir, "/"); {
	case filepath.IsAbs(dir):
		return dir
	case a.task.Role != nil && first != "vars":
		return filepath.Join(a.task.Role.Path, "vars", dir)
	case a.task.Role != nil && python.Exists(filepath.Join(a.task.Role.Path, dir)):
		return filepath.Join(a.task.Role.Path, dir)
	case a.task.Role == nil && filepath.IsAbs(a.task.At.File):
		return filepath.Join(filepath.Dir(a.task.At.File), dir)
	}
	path, _ := filepath.Abs(dir)
	return path
}

type variableSearch struct {
	extensions, ignored []string
	matching            string
	skipUnknown         bool
}

// walk lists a folder's files, and then its folders', to a depth; 0 is any. It follows links, but not back to a folder above.
func (s variableSearch) walk(dir string, depth int, above []fs.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var here, below []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if depth != 1 && !slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
				more, err := s.walk(path, depth-1, append(slices.Clip(above), info))
				below = append(below, more...)
				if err != nil {
					return nil, err
				}
			}
			continue
		}
		switch wanted, err := s.wants(entry.Name()); {
		case err != nil:
			return nil, err
		case wanted && slices.Contains(s.extensions, strings.TrimPrefix(filepath.Ext(path), ".")):
			here = append(here, path)
		case wanted && !s.skipUnknown:
			return nil, diag.Errorf(event.Position{}, "%s does not have a valid extension: %s.", path, strings.Join(s.extensions, ", ")).
				WithCure("Set ignore_unknown_extensions: true to pass over it.")
		}
	}
	return append(here, below...), nil
}

func (s variableSearch) wants(name string) (bool, error) {
	for _, pattern := range s.ignored {
		if found, err := pyre.Found(pattern+"$", name); found || err != nil {
			return false, err
		}
	}
	return pyre.Found(s.matching, name)
}
