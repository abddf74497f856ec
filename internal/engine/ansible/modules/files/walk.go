package files

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Walk visits a folder and those below it, each with its entries in name order. A folder that cannot
// be read is visited with none. The visitor may return fs.SkipDir to go no deeper.
func Walk(root string, follow bool, visit func(dir string, entries []fs.DirEntry) error) error {
	return walk(root, follow, nil, visit)
}

func walk(dir string, follow bool, above []kit.Info, visit func(string, []fs.DirEntry) error) error {
	if follow {
		info, _ := kit.Stat(dir)
		if slices.ContainsFunc(above, info.SameFile) {
			return nil
		}
		above = append(above, info)
	}
	entries, _ := os.ReadDir(dir)
	if err := visit(dir, entries); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		path := kit.Within(dir, entry.Name())
		if entry.IsDir() || follow && entry.Type() == fs.ModeSymlink && python.IsDir(path) {
			if err := walk(path, follow, above, visit); err != nil {
				return err
			}
		}
	}
	return nil
}
