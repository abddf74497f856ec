package templar

import (
	"io/fs"
	"os"
	"path/filepath"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/files"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// communityLookups began in Ansible itself, so older courses call them by their short names.
func communityLookups() map[string]lookupPlugin {
	table := map[string]lookupPlugin{}
	for name, run := range map[string]func(*lookup) []jinja.Value{
		"cartesian": lookupNested,
		"filetree":  lookupFileTree,
		"flattened": func(l *lookup) []jinja.Value { return flattenAll(l.terms) },
	} {
		table[name], table["community.general."+name] = lookupPlugin{run: run}, lookupPlugin{run: run}
	}
	return table
}

func flattenAll(terms []jinja.Value) (flat []jinja.Value) {
	for _, term := range terms {
		if items, isList := jinja.Items(term); isList {
			flat = append(flat, flattenAll(items)...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat
}

// lookupFileTree describes all that is in some folders. Of two entries with one relative path, the first wins.
func lookupFileTree(l *lookup) (results []jinja.Value) {
	seen := map[string]bool{}
	for _, term := range l.terms {
		name := l.AsString(term)
		parent, _ := Find(l.templar.searchPath(), "files", filepath.Dir(name))
		if parent == "" {
			continue
		}
		_, last := filepath.Split(name)
		root := parent + "/" + last
		l.Fail(files.Walk(root, false, func(dir string, entries []fs.DirEntry) error {
			for _, folders := range []bool{true, false} {
				for _, entry := range entries {
					path := filepath.Join(dir, entry.Name())
					if relative, _ := filepath.Rel(root, path); python.IsDir(path) == folders && !seen[relative] && l.Afford(1, 1024) {
						seen[relative], results = true, append(results, treeEntry(root, relative))
					}
				}
			}
			return nil
		}))
	}
	return results
}

func treeEntry(root, relative string) *jinja.Dict {
	path := filepath.Join(root, relative)
	info, _ := kit.Lstat(path)
	entry := jinja.DictOf("root", root, "path", relative, "state", "directory")
	if target, err := os.Readlink(path); err == nil {
		entry.Update(jinja.DictOf("state", "link", "src", target))
	} else if info.Kind != kit.Directory {
		entry.Update(jinja.DictOf("state", "file", "src", path))
	}
	entry.Update(jinja.DictOf(
		"uid", info.UID, "gid", info.GID, "owner", kit.UserName(info.UID), "group", kit.GroupName(info.GID), "mode", kit.Octal(info.Mode),
		"size", int(info.Size), "mtime", float64(info.Modified.UnixMicro())/1e6, "ctime", float64(info.Changed.UnixMicro())/1e6,
	))
	return entry
}
