package kit

import (
	"os"
	"strconv"
	"strings"
)

// Change is the before and after of a file's attributes, as --diff shows them.
type Change struct{ Before, After Result }

// NewChange starts a change in which nothing differs yet.
func NewChange() Change { return Change{Result{}, Result{}} }

// Note records one difference. The zero Change drops it.
func (c Change) Note(name string, before, after any) {
	if c.Before != nil {
		c.Before[name], c.After[name] = before, after
	}
}

// Result gives the change as the diff of a result.
func (c Change) Result() Result { return Result{"before": c.Before, "after": c.After} }

// SetAttributes gives a path the owner, group, mode and attributes among args, and reports whether any
// differed. A link is not followed. In check mode it only compares.
func (t *Task) SetAttributes(path string, args Args, change Change) (bool, error) {
	changed := false
	for _, attribute := range []struct {
		option string
		set    func(path, want string, info Info, change Change) (bool, error)
	}{{"owner", t.setOwner}, {"group", t.setGroup}, {"mode", t.setMode}, {"attributes", t.setFlags}} {
		if !args.Has(attribute.option) {
			continue
		}
		// Looked at afresh each time, since chown clears the set-id bits.
		info, err := Lstat(path)
		if err != nil && t.Check {
			return true, nil
		} else if err != nil {
			return changed, err
		}
		differed, err := attribute.set(path, args.Str(attribute.option), info, change)
		if err != nil {
			return changed, err
		}
		changed = changed || differed
	}
	return changed, nil
}

func (t *Task) setOwner(path, owner string, info Info, change Change) (bool, error) {
	uid, err := strconv.Atoi(owner)
	if err != nil {
		user, ok := FindUser(owner)
		if !ok && t.Check {
			t.Warn("failed to look up user %s. Create user up to this point in real play", owner)
		}
		if !ok {
			return false, Result{"path": path}.Fail("chown failed: failed to look up user %s", owner)
		}
		uid = user.UID
	}
	if uid == info.UID {
		return false, nil
	}
	change.Note("owner", info.UID, uid)
	if !t.Check {
		if err := os.Lchown(path, uid, -1); err != nil {
			return false, Result{"path": path}.Fail("chown failed: %s", Describe(err))
		}
	}
	return true, nil
}

func (t *Task) setGroup(path, name string, info Info, change Change) (bool, error) {
	gid, err := strconv.Atoi(name)
	if err != nil {
		group, ok := FindGroup(name)
		if !ok && t.Check {
			t.Warn("failed to look up group %s. Create group up to this point in real play", name)
		}
		if !ok {
			return false, Result{"path": path}.Fail("chgrp failed: failed to look up group %s", name)
		}
		gid = group.GID
	}
	if gid == info.GID {
		return false, nil
	}
	change.Note("group", info.GID, gid)
	if !t.Check && os.Lchown(path, -1, gid) != nil {
		return false, Result{"path": path}.Fail("chgrp failed")
	}
	return true, nil
}

func (t *Task) setMode(path, text string, info Info, change Change) (bool, error) {
	mode, err := ApplyMode(text, info)
	if err != nil {
		return false, Result{"path": path, "details": err.Error()}.Fail("mode must be in octal or symbolic form")
	}
	if mode == info.Mode {
		return false, nil
	}
	change.Note("mode", Octal(info.Mode), Octal(mode))
	if t.Check || info.Kind == Link { // a link has no mode of its own to set
		return t.Check, nil
	}
	if err := Chmod(path, mode); err != nil {
		return false, Result{"path": path}.Fail("chmod failed: %s", Describe(err))
	}
	after, err := Lstat(path)
	return after.Mode != info.Mode, err
}

// Flags returns the version and the letters that lsattr shows for a path, or "" where it cannot.
func (t *Task) Flags(path string) (version, flags string) {
	out, err := t.Run("lsattr", "-vd", "--", path)
	if fields := strings.Fields(out.Stdout); err == nil && out.Code == 0 && len(fields) > 1 {
		return fields[0], strings.ReplaceAll(fields[1], "-", "")
	}
	return "", ""
}

func (t *Task) setFlags(path, want string, _ Info, change Change) (bool, error) {
	operator := "="
	if want != "" && strings.Contains("+-=", want[:1]) {
		operator, want = want[:1], want[1:]
	}
	_, have := t.Flags(path)
	if have == want && operator != "-" {
		return false, nil
	}
	change.Note("attributes", have, operator+want)
	if t.Check {
		return true, nil
	}
	out, err := t.Run("chattr", operator+want, path)
	if err == nil && (out.Code != 0 || out.Stderr != "") {
		err = Result{"path": path, "details": out.Stdout + out.Stderr}.Fail("chattr failed")
	}
	return true, err
}
