package files

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Archive packs files and trees on the node, or compresses one file.
var Archive = kit.Module{
	Name: "archive", Collection: "community.general", Attributes: true, Run: runArchive,
	Order: []string{"archived dest dest_state changed arcroot missing expanded_paths expanded_exclude_paths"},
	Options: []kit.Option{
		{Name: "path", Type: kit.List, Required: true},
		{Name: "dest", Type: kit.Path},
		{Name: "format", Default: "gz", Choices: []string{"bz2", "gz", "tar", "xz", "zip"}},
		{Name: "exclude_path", Type: kit.List},
		{Name: "exclusion_patterns", Type: kit.List},
		{Name: "force_archive", Type: kit.Bool},
		{Name: "remove", Type: kit.Bool},
	},
}

type archiving struct {
	*kit.Task
	dest, root string
	sources    []string // those that exist
	packs      bool     // it makes an archive, and does not just compress a file
}

func runArchive(t *kit.Task) (kit.Result, error) {
	expanded, excluded := expandPaths(t, "path"), expandPaths(t, "exclude_path")
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(expanded))), func(path string) bool { return slices.Contains(excluded, path) })
	if len(paths) == 0 {
		return nil, kit.Result{
			"path": strings.Join(t.List("path"), ", "), "expanded_paths": strings.Join(expanded, ", "), "expanded_exclude_paths": strings.Join(excluded, ", "),
		}.Fail("Error, no source paths were found")
	}
	many := t.Bool("force_archive") || len(paths) > 1 || python.IsDir(paths[0]) || slices.ContainsFunc(t.List("path"), python.HasWildcard)
	a := archiving{Task: t, dest: t.Str("dest"), root: commonFolder(paths), packs: many || t.Str("format") == "tar" || t.Str("format") == "zip"}
	if a.dest == "" && many {
		return nil, kit.Result{"dest": "None", "path": strings.Join(paths, ", ")}.Fail(`Error, must specify "dest" when archiving multiple files or trees`)
	} else if a.dest == "" {
		a.dest = paths[0] + "." + t.Str("format")
	}
	missing := []string{}
	for _, path := range paths {
		if t.Bool("remove") && (path == a.dest || strings.HasPrefix(python.RealPath(a.dest), python.RealPath(path)+"/")) {
			return nil, kit.Result{"path": strings.Join(paths, ", ")}.Fail("Error, created archive can not be contained in source paths when remove=true")
		} else if python.Exists(path) || python.IsLink(path) {
			a.sources = append(a.sources, path)
		} else {
			missing = append(missing, path)
		}
	}
	t.Manage(a.dest)
	result := kit.Result{
		"archived": []string{}, "dest": a.dest, "arcroot": a.root, "missing": missing, "expanded_paths": expanded, "expanded_exclude_paths": excluded,
	}
	if a.sources != nil && t.Check {
		return result.With(kit.Result{"changed": true, "dest_state": "absent"}), nil
	} else if a.sources != nil {
		archived, changed, err := a.write()
		if err != nil {
			return nil, err
		}
		result["archived"], result["changed"] = archived, changed
	}
	result["dest_state"] = a.state(len(missing) > 0)
	if !python.Exists(a.dest) {
		return result, nil
	}
	differed, err := t.SetAttributes(a.dest, t.Args, kit.Change{})
	return result.With(kit.Result{"changed": differed || result.Changed()}), err
}

func (a archiving) state(someMissing bool) string {
	switch {
	case !python.Exists(a.dest):
		return "absent"
	case someMissing && a.sources != nil:
		return "incomplete"
	case a.packs || a.sources == nil && python.MatchAny([]string{"*.tar", "*.tar.*", "*.tgz", "*.tbz2", "*.zip"}, a.dest):
		return "archive"
	}
	return "compress"
}

func expandPaths(t *kit.Task, option string) []string {
	paths := []string{}
	for _, path := range t.List(option) {
		path = t.Locate(t.Expand(path))
		if python.HasWildcard(path) {
			paths = append(paths, python.Glob("", path)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// commonFolder is the deepest folder, with its last slash, under which all the paths are written.
func commonFolder(paths []string) string {
	folder, _ := filepath.Split(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

// members lists what is in the folders among the sources, and the other sources themselves.
func (a archiving) members() ([]string, error) {
	paths := []string{}
	dest, _ := kit.Stat(a.dest)
	var size int64
	add := func(path string) {
		if info, _ := kit.Lstat(path); dest.Kind == kit.Absent || !info.SameFile(dest) {
			paths, size = append(paths, path), size+info.Size
		}
	}
	for _, source := range a.sources {
		if !python.IsDir(source) {
			add(source)
			continue
		}
		err := fs.WalkDir(os.DirFS(source), ".", func(name string, _ fs.DirEntry, err error) error {
			if name != "." {
				add(strings.TrimSuffix(source, "/") + "/" + name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if size > kit.FileLimit {
		return nil, kit.Lack("Archiving more than 512 MiB")
	}
	return paths, nil
}

// write makes the archive, and removes the sources if the task says so.
func (a archiving) write() (archived []string, changed bool, err error) {
	archived, err = a.members()
	if err != nil {
		return nil, false, err
	}
	content, err := a.pack(archived)
	if err != nil {
		return nil, false, err
	}
	stored, _ := kit.ReadFile(a.dest)
	old, unreadable := a.decompress(stored)
	changed = !python.Exists(a.dest) || unreadable != nil || a.summary(old) != a.summary(content)
	if changed || !bytes.Equal(old, content) {
		content, err = a.compress(content)
		if err != nil {
			return nil, false, err
		} else if err := a.Replace(a.dest, content); err != nil {
			return nil, false, err
		}
	}
	if !a.Bool("remove") {
		return archived, changed, nil
	}
	for _, source := range a.sources {
		if err := os.RemoveAll(source); err != nil {
			return nil, false, err
		}
	}
	return archived, true, nil
}
