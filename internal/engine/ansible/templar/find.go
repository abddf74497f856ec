package templar

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/python"
)

// Find looks for a file or folder in each of dirs, under a subfolder such as "files" first. It returns the
// absolute path, or "" and the paths that it tried. As in Ansible, a .. in the name stays in the path.
func Find(dirs []string, subfolder, name string) (path string, tried []string) {
	name = python.ExpandUser(name, os.LookupEnv)
	if filepath.IsAbs(name) {
		tried = []string{name}
	} else {
		for _, dir := range dirs {
			dir, _ = filepath.Abs(dir)
			if first, _, _ := strings.Cut(name, "/"); first != subfolder {
				tried = append(tried, under(filepath.Join(dir, subfolder), name))
			}
			tried = append(tried, under(dir, name))
		}
	}
	var missing []string
	for _, path := range tried {
		if _, err := os.Stat(path); err == nil && name != "" {
			return path, nil
		} else if !slices.Contains(missing, path) {
			missing = append(missing, path)
		}
	}
	return "", missing
}

func under(dir, name string) string {
	if strings.Contains(name, "..") {
		return dir + string(filepath.Separator) + name
	}
	return filepath.Join(dir, name)
}

// FindFile is Find along the search path. The error for a missing file lists the places, and is fs.ErrNotExist.
func (t Templar) FindFile(subfolder, name string) (string, error) {
	path, tried := Find(t.searchPath(), subfolder, name)
	if path == "" {
		return "", notFound{name, tried}
	}
	return path, nil
}

type notFound struct {
	name  string
	tried []string
}

func (notFound) Unwrap() error { return fs.ErrNotExist }

func (e notFound) Error() string {
	return fmt.Sprintf("Could not find or access '%s'\nSearched in:\n\t%s", e.name, strings.Join(e.tried, "\n\t"))
}
