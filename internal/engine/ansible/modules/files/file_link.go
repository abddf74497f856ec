package files

import (
	"fmt"
	"math/rand/v2"
	"os"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

func (f *fileTask) symlink(src string) (kit.Result, error) {
	old, _ := os.Readlink(f.path)
	given := src != ""
	if !given {
		src = old
	}
	base := kit.Parent(f.path)
	if f.was.Kind == kit.Directory {
		base = f.path
	}
	failure := kit.Result{"path": f.path}
	entries, _ := os.ReadDir(f.path)
	switch target := kit.Within(base, src); {
	case given && !f.Bool("force") && !python.Exists(target):
		return nil, failure.With(kit.Result{"src": src}).
			Fail("src file does not exist, use 'force=yes' if you really want to create the link: %s", target)
	case f.was.Kind != kit.Absent && f.was.Kind != kit.Link && !f.Bool("force"):
		return nil, failure.Fail("refusing to convert from %s to symlink for %s", f.was.State(), f.path)
	case f.was.Kind == kit.Directory && len(entries) > 0:
		return nil, failure.Fail("the directory %s is not empty, refusing to convert it", f.path)
	case src == "":
		return nil, kit.Fail("src is required for creating new symlinks")
	}
	f.changed = old != src
	if f.changed && f.was.Kind == kit.Link {
		f.change.Note("src", old, src)
	}
	if f.changed && !f.Check {
		if err := f.relink(os.Symlink, src); err != nil {
			return nil, err
		}
	}
	result := kit.Result{"dest": f.path, "src": src}
	switch {
	case f.Check && !python.Exists(f.path):
		return result, nil
	case f.Bool("follow") && !python.Exists(f.path):
		f.Warn("Cannot set attributes on a link's target that does not exist. Set follow to false to avoid this.")
		return result, nil
	}
	return result, f.settle(f.followed(), f.change)
}

func (f *fileTask) hardLink(src string) (kit.Result, error) {
	result := kit.Result{"dest": f.path, "src": kit.Optional(src)}
	source, err := kit.Stat(f.Locate(src))
	switch {
	case src == "" && f.was.State() == "hard":
	case src == "":
		return nil, kit.Fail("src is required for creating new hardlinks")
	case err != nil:
		return nil, result.Fail("src does not exist")
	case f.was.Kind == kit.Link:
		old, _ := os.Readlink(f.path)
		f.changed = old != src
		if f.changed {
			f.change.Note("src", old, src)
		}
	case f.was.State() == "hard" && f.was.SameFile(source):
	case f.was.State() == "hard" && !f.Bool("force"):
		return nil, result.Fail("Cannot link, different hard link exists at destination")
	case f.was.Kind != kit.Absent && !f.Bool("force"):
		return nil, result.Fail("Cannot link, %s exists at destination", f.was.State())
	default:
		f.changed = true
	}
	if f.changed && !f.Check {
		if err := f.relink(os.Link, f.Locate(src)); err != nil {
			return nil, err
		}
	}
	if f.Check && !python.Exists(f.path) {
		return result, nil
	}
	return result, f.settle(f.followed(), f.change)
}

// relink makes a link at the path. What was there is replaced in one step.
func (f *fileTask) relink(link func(src, path string) error, src string) error {
	failure := kit.Result{"path": f.path}
	if f.was.Kind == kit.Absent {
		if err := link(src, f.path); err != nil {
			return failure.Because(err).Fail("Error while linking.")
		}
		return nil
	}
	temporary := kit.Within(kit.Parent(f.path), fmt.Sprintf(".%d.tmp", rand.Uint64()))
	defer func() { _ = os.Remove(temporary) }()
	err := link(src, temporary)
	if err == nil && f.was.Kind == kit.Directory {
		err = os.Remove(f.path)
	}
	if err == nil {
		err = os.Rename(temporary, f.path)
	}
	if err != nil {
		return failure.Because(err).Fail("Error while replacing.")
	}
	return nil
}
