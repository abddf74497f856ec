// Package files holds the modules that read and write files.
package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// File manages what is at a path, and its attributes.
var File = kit.Module{
	Name: "file", Attributes: true, Run: runFile,
	Invocation: "recurse=false force=false follow modification_time_format access_time_format unsafe_writes=false " +
		"state=? _original_basename _diff_peek src modification_time",
	Order: []string{
		"path changed diff",
		"dest src changed diff",
	},
	Options: []kit.Option{
		{Name: "path", Type: kit.Path, Aliases: []string{"dest", "name"}, Required: true},
		{Name: "state", Choices: []string{"absent", "directory", "file", "hard", "link", "touch"}},
		{Name: "src", Type: kit.LoosePath},
		{Name: "recurse", Type: kit.Bool},
		{Name: "force", Type: kit.Bool},
		{Name: "follow", Type: kit.Bool, Default: "true"},
		{Name: "access_time"},
		{Name: "access_time_format", Default: "%Y%m%d%H%M.%S"},
		{Name: "modification_time"},
		{Name: "modification_time_format", Default: "%Y%m%d%H%M.%S"},
	},
}

// fileTask is one run of the file module.
type fileTask struct {
	*kit.Task
	path    string
	was     kit.Info
	times   times
	change  kit.Change
	changed bool
}

func runFile(t *kit.Task) (kit.Result, error) {
	path, state, src := t.Str("path"), t.Str("state"), t.Str("src")
	if state != "link" && state != "absent" && src != "" && python.IsDir(path) {
		path = kit.Within(path, filepath.Base(src))
	}
	t.Manage(path)
	was, _ := kit.Lstat(path)
	switch {
	case state != "":
	case was.Kind != kit.Absent:
		state = was.State()
	case t.Bool("recurse"):
		state = "directory"
	default:
		state = "file"
	}
	switch {
	case path == "" && state != "absent":
		return nil, kit.Result{"path": path}.Fail("The path is empty. Is a variable in it set to nothing?")
	case t.Bool("recurse") && state != "directory":
		return nil, kit.Result{"path": path}.Fail("recurse option requires state to be 'directory'")
	case src != "" && state != "link" && state != "hard":
		return nil, kit.Result{"path": path}.Fail("src option requires state to be 'link' or 'hard'")
	case t.Bool("follow") && was.Kind == kit.Link && (state == "file" || state == "directory"):
		path = python.RealPath(path)
		was, _ = kit.Lstat(path)
	}
	wanted, err := timesOf(t.Args, state == "touch")
	if err != nil {
		return nil, err
	}
	f := &fileTask{Task: t, path: path, was: was, times: wanted, change: kit.NewChange()}
	f.change.Note("path", path, path)
	if was.State() != state {
		f.change.Note("state", was.State(), state)
	}
	var result kit.Result
	switch state {
	case "absent":
		return f.remove()
	case "directory":
		result, err = f.directory()
	case "file":
		result, err = f.regular()
	case "touch":
		result, err = f.touch()
	case "link":
		result, err = f.symlink(src)
	default:
		result, err = f.hardLink(src)
	}
	if err != nil {
		return nil, err
	}
	return f.report(result), nil
}

func (f *fileTask) report(result kit.Result) kit.Result {
	result["changed"] = f.changed
	if f.Diff {
		result["diff"] = f.change.Result()
	}
	return result
}

// settle gives a path the task's attributes and times.
func (f *fileTask) settle(path string, change kit.Change) error {
	changed, err := f.SetAttributes(path, f.Args, change)
	if err != nil {
		return err
	}
	touched, err := f.times.apply(path, f.Check, change)
	f.changed = f.changed || changed || touched
	return err
}

// followed is the file whose attributes the task sets.
func (f *fileTask) followed() string {
	if f.Bool("follow") && python.IsLink(f.path) {
		return python.RealPath(f.path)
	}
	return f.path
}

func (f *fileTask) remove() (kit.Result, error) {
	result := kit.Result{"path": f.path, "state": "absent"}
	if f.was.Kind == kit.Absent {
		return result, nil
	}
	if f.was.Kind == kit.Directory && f.Diff {
		directories, others := []string{}, []string{}
		_ = Walk(f.path, false, func(dir string, entries []fs.DirEntry) error {
			for _, entry := range entries {
				if path := kit.Within(dir, entry.Name()); python.IsDir(path) {
					directories = append(directories, path)
				} else {
					others = append(others, path)
				}
			}
			return nil
		})
		f.change.Before["path_content"] = kit.Result{"directories": directories, "files": others}
	}
	if !f.Check {
		if err := os.RemoveAll(f.path); err != nil && f.was.Kind == kit.Directory {
			return nil, kit.Fail("rmtree failed: %s", kit.Describe(err))
		} else if err != nil {
			return nil, kit.Result{"path": f.path}.Because(err).Fail("Unlinking failed.")
		}
	}
	f.changed = true
	return f.report(result), nil
}

func (f *fileTask) regular() (kit.Result, error) {
	result := kit.Result{"path": f.path}
	if state := f.was.State(); state != "file" && state != "hard" {
		return nil, result.With(kit.Result{"state": state}).Fail("file (%s) is %s, cannot continue", f.path, state)
	}
	return result, f.settle(f.path, f.change)
}

func (f *fileTask) touch() (kit.Result, error) {
	result := kit.Result{"dest": f.path}
	if f.was.Kind == kit.Absent {
		f.changed = true
		if f.Check {
			return result, nil
		}
		if err := os.WriteFile(f.path, nil, 0o666); err != nil {
			return nil, kit.Result{"path": f.path}.Because(err).Fail("Error, could not touch target.")
		}
	}
	err := f.settle(f.followed(), f.change)
	if err != nil && f.was.Kind == kit.Absent {
		_ = os.Remove(f.path)
	}
	return result, err
}

func (f *fileTask) directory() (kit.Result, error) {
	result := kit.Result{"path": f.path}
	switch f.was.Kind {
	case kit.Absent:
		f.changed = true
		if f.Check {
			return result, nil
		}
		return result, makeDirectories(f.path, func(dir string) error { return f.settle(dir, f.change) })
	case kit.Directory:
		if err := f.settle(f.path, f.change); err != nil || !f.Bool("recurse") {
			return result, err
		}
		return result, f.settleTree(f.path, map[string]bool{})
	}
	return nil, result.Fail("%s already exists as a %s", f.path, f.was.State())
}

func (f *fileTask) settleTree(root string, seen map[string]bool) error {
	seen[python.RealPath(root)] = true
	return Walk(root, false, func(dir string, entries []fs.DirEntry) error {
		for _, entry := range entries {
			path := kit.Within(dir, entry.Name())
			if err := f.settle(path, kit.Change{}); err != nil {
				return err
			}
			if entry.Type() != fs.ModeSymlink || !f.Bool("follow") || !python.Exists(path) {
				continue
			}
			target := python.RealPath(path)
			if python.IsDir(target) && !seen[target] {
				if err := f.settleTree(target, seen); err != nil {
					return err
				}
			}
			if err := f.settle(target, kit.Change{}); err != nil {
				return err
			}
		}
		return f.Context.Err()
	})
}

// makeDirectories makes a folder and its parents, and calls created for each new one, from the top.
func makeDirectories(path string, created func(dir string) error) error {
	for end := 1; end <= len(path); end++ {
		dir := path[:end]
		if end < len(path) && path[end] != '/' || strings.HasSuffix(dir, "/") || python.Exists(dir) {
			continue
		}
		// Another host on the same machine may have just made it.
		if err := os.Mkdir(dir, 0o777); err != nil && !python.IsDir(dir) {
			return kit.Result{"path": path}.Fail("There was an issue creating %s as requested: %s", dir, kit.Describe(err))
		}
		if err := created(dir); err != nil {
			return err
		}
	}
	return nil
}
