package labs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"labctl/content"
	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
)

// Find loads a built-in lab by its name, or else the lab in a folder.
//
// A built-in name wins over a folder of that name, so that a submission cannot bring its own copy of
// the lab; write ./NAME for the folder.
func Find(nameOrDir string, options Options) (*Lab, error) {
	folder, name, dir, err := locate(nameOrDir)
	if err != nil {
		return nil, err
	}
	lab, err := Load(folder, name, options)
	if broken := new(BrokenError); errors.As(err, &broken) {
		broken.Dir = dir
	}
	if err == nil && slices.Contains(BuiltinNames(), nameOrDir) {
		lab.placeInBuiltinCourse()
	}
	return lab, err
}

// locate returns a lab's folder, its name, and how to spell the folder in a message.
func locate(nameOrDir string) (folder fs.FS, name, dir string, err error) {
	names := BuiltinNames()
	if slices.Contains(names, nameOrDir) {
		folder, err = fs.Sub(content.Labs, nameOrDir)
		return folder, nameOrDir, nameOrDir, err
	}
	if IsCourse(nameOrDir) {
		return nil, "", "", message.New("start.is-a-course").With("Name", nameOrDir)
	}
	dir = nameOrDir
	if filepath.Base(dir) == FileName {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		slip := suggest.Worded(nameOrDir, names)
		return nil, "", "", message.Sentences(message.New("start.no-such-lab").With("Name", nameOrDir), slip, message.New("start.list-shows"))
	}
	absolute, err := filepath.Abs(dir)
	return os.DirFS(absolute), filepath.Base(absolute), filepath.ToSlash(dir), err
}

// BuiltinNames lists the labs that are in the binary, by name.
func BuiltinNames() []string {
	entries, _ := content.Labs.ReadDir(".")
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Builtin loads the labs that are in the binary, in the order in which to take them.
func Builtin(options Options) ([]*Lab, error) {
	var all []*Lab
	for _, name := range BuiltinNames() {
		lab, err := Find(name, options)
		if err != nil {
			return nil, err
		}
		all = append(all, lab)
	}
	slices.SortStableFunc(all, func(a, b *Lab) int { return cmp.Compare(a.Order, b.Order) })
	return all, nil
}
