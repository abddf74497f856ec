// Package scaffold writes new folders: a small lab or course to start from, or a copy of one.
package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/author/reference"
	"labctl/internal/base/suggest"
	"labctl/labs"
)

//go:embed all:kinds
var kinds embed.FS

// Course is the kind that is a course, with a lab of the default kind in the folder FirstLab.
const (
	Course   = "course"
	FirstLab = "first-lab"
)

// Kinds lists what there is to start from. The first is the default.
func Kinds() []string { return []string{"ansible", "tofu", Course} }

// New returns the files of a small lab, with the schema that its first line points editors to, or of a course.
func New(kind string) (labs.Files, error) {
	kind = cmp.Or(kind, Kinds()[0])
	if !slices.Contains(Kinds(), kind) {
		return nil, fmt.Errorf("unknown kind %q: use one of %s.%s", kind, strings.Join(Kinds(), ", "), suggest.Hint(kind, Kinds()))
	}
	files, err := (&labs.Lab{FS: kinds}).Folder("kinds/" + kind)
	if err != nil {
		return nil, err
	}
	if kind != Course {
		files[reference.SchemaName] = labs.File{Data: reference.Schema()}
		return files, nil
	}
	lab, err := New("")
	for name, file := range lab {
		files[FirstLab+"/"+name] = file
	}
	return files, err
}

// Write puts files into a folder that is new or empty. If it fails, it leaves none of them.
func Write(dir string, files labs.Files) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".git" }) {
		return fmt.Errorf("%s exists, and is not an empty folder: choose another name, or remove it first.", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range files.Paths() {
		if err := write(filepath.Join(dir, filepath.FromSlash(name)), files[name]); err != nil {
			for name := range files {
				top, _, _ := strings.Cut(name, "/")
				_ = os.RemoveAll(filepath.Join(dir, top))
			}
			return err
		}
	}
	return nil
}

func write(path string, file labs.File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	switch {
	case file.Dir:
		return os.MkdirAll(path, 0o755)
	case file.Link != "":
		return os.Symlink(file.Link, path)
	case file.Executable():
		return os.WriteFile(path, file.Data, 0o755)
	}
	return os.WriteFile(path, file.Data, 0o644)
}

// AsFolder spells a folder so that it cannot be taken for a built-in lab.
func AsFolder(dir string) string {
	if filepath.IsAbs(dir) || strings.HasPrefix(dir, ".") {
		return dir
	}
	return "./" + dir
}
