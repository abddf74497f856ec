package files

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

func runCopy(t *kit.Task) (kit.Result, error) {
	if t.Bool("remote_src") {
		return copyOnNode(t)
	}
	dest, name := t.Str("dest"), t.Str(argName)
	intoFolder := strings.HasSuffix(dest, "/") || python.IsDir(dest)
	if python.IsLink(dest) && !t.Bool("follow") {
		// Ansible sees only the link until it writes, so content lands in a linked folder under its temporary name.
		intoFolder = intoFolder && t.Bool("force")
		name = cmp.Or(name, "."+randomName())
	}
	if intoFolder && name == "" {
		return nil, kit.Fail("can not use content with a dir as dest")
	} else if intoFolder {
		dest = kit.Within(dest, name)
	}
	t.Manage(dest)
	if t.Has(argFolder) || t.Has(argLink) {
		return copyEntry(t, dest)
	}
	if t.Bool("follow") && python.IsLink(dest) {
		dest = python.RealPath(dest)
	}
	old, err := kit.Lstat(dest)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, kit.Fail("Destination %s lies under a file, not under a directory", dest)
	}
	if old.Kind != kit.Absent && !t.Bool("force") {
		return kit.Result{"dest": dest, "src": t.Str(argOrigin)}.Bare(), nil
	}
	checksum := kit.Sum("sha1", t.Data)
	if holds(dest, old, t.Data) {
		change := kit.NewChange()
		change.Note("path", dest, dest)
		changed, err := t.SetAttributes(dest, t.Args, change)
		return kit.Result{"changed": changed, "path": dest, "dest": dest, "checksum": checksum, "diff": change.Result()}, err
	}
	result := kit.Result{"changed": true, "diff": []kit.Result{}}
	if t.Diff {
		result["diff"] = []kit.Result{contentDiff(dest, cmp.Or(t.Str(argOrigin), dest), t.Data, t.DiffLimit)}
	}
	if t.Check {
		return result, nil
	}
	if intoFolder {
		if err := makeParents(t, dest); err != nil {
			return nil, err
		}
	}
	installed, err := install(t, dest, t.Data, true)
	if err != nil {
		return nil, err
	}
	return result.With(installed).With(kit.Result{"src": cmp.Or(t.Str(argOrigin), dest)}), nil
}

// holds reports whether a path is a regular file with that content.
func holds(path string, info kit.Info, content []byte) bool {
	if info.Kind != kit.Regular || info.Size != int64(len(content)) {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, content)
}

// folderArgs are the attributes of the folders that a copy makes.
func folderArgs(t *kit.Task) kit.Args {
	if t.Has("directory_mode") {
		return t.With("mode", t.Str("directory_mode"))
	}
	return t.Without("mode")
}

func makeParents(t *kit.Task, dest string) error {
	return makeDirectories(kit.Parent(dest), func(dir string) error {
		_, err := t.SetAttributes(dir, folderArgs(t), kit.Change{})
		return err
	})
}

// copyEntry makes an empty folder or a link of a tree.
func copyEntry(t *kit.Task, dest string) (kit.Result, error) {
	entry := *t
	entry.Args = folderArgs(t).Without("src").With("path", dest).With("state", "directory")
	if t.Has(argLink) {
		entry.Args = entry.Without("mode").With("state", "link").With("src", t.Str(argLink)).With("force", "true")
		if !t.Check {
			if err := makeParents(t, dest); err != nil {
				return nil, err
			}
		}
	}
	return runFile(&entry)
}

// install backs up, validates and, if write is set, writes a file; then it sets its attributes.
func install(t *kit.Task, dest string, content []byte, write bool) (kit.Result, error) {
	checksum := kit.Sum("sha1", content)
	result := kit.Result{"changed": write, "dest": dest, "checksum": checksum, "md5sum": kit.Sum("md5", content)}
	if name, bare := bareName(t, dest); bare {
		result["dest"] = t.Locate("./" + name)
	}
	if want := t.Str("checksum"); want != "" && want != checksum {
		return nil, kit.Result{"checksum": checksum, "expected_checksum": want}.
			Fail("Copied file does not match the expected checksum. Transfer failed.")
	}
	if write {
		if err := checkParent(t, dest); err != nil {
			return nil, err
		}
		if t.Bool("backup") && python.Exists(dest) {
			backup, err := kit.Backup(dest)
			if err != nil {
				return nil, err
			}
			result["backup_file"] = backup
		}
		if out, err := t.Validate(dest, content); err != nil {
			return nil, err
		} else if out != nil {
			return nil, kit.Result{"exit_status": out.Code, "stdout": out.Stdout, "stderr": out.Stderr, "checksum": checksum}.
				Fail("failed to validate")
		}
		if err := t.Replace(dest, content); err != nil {
			return nil, err
		}
	}
	changed, err := t.SetAttributes(dest, t.Args, kit.Change{})
	return result.With(kit.Result{"changed": write || changed}), err
}

// bareName gives a path as the user wrote it, and reports whether it names no folder.
func bareName(t *kit.Task, path string) (string, bool) {
	name, _ := t.Shown(path).(string)
	return name, !strings.Contains(name, "/")
}

func checkParent(t *kit.Task, dest string) error {
	parent := kit.Parent(dest)
	switch _, err := os.Stat(parent); {
	case os.IsPermission(err):
		return kit.Fail("Destination directory %s is not accessible", parent)
	case err != nil:
		return kit.Fail("Destination directory %s does not exist", parent)
	case !kit.Permits(parent, 2) && !t.Bool("unsafe_writes"):
		return kit.Fail("Destination %s not writable", parent)
	}
	return nil
}

// contentDiff compares a file with what is to replace it, unless either is large or binary.
func contentDiff(dest, origin string, content []byte, limit int) kit.Result {
	diff := kit.Result{}
	if info, err := kit.Stat(dest); err != nil {
		diff["before"] = ""
	} else if limit > 0 && info.Size > int64(limit) {
		diff["dst_larger"] = limit
	} else if old, _ := kit.ReadFile(dest); bytes.IndexByte(old[:min(len(old), 8192)], 0) >= 0 {
		diff["dst_binary"] = 1
	} else {
		diff["before_header"], diff["before"] = dest, string(old)
	}
	switch {
	case limit > 0 && len(content) > limit:
		diff["src_larger"] = limit
	case bytes.IndexByte(content, 0) >= 0:
		diff["src_binary"] = 1
	default:
		diff["after_header"], diff["after"] = origin, string(content)
	}
	return diff
}

// copyOnNode is copy with remote_src.
func copyOnNode(t *kit.Task) (kit.Result, error) {
	src, dest := t.Str("src"), t.Str("dest")
	source, err := kit.Stat(src)
	if err != nil {
		return nil, kit.Fail("Source %s not found", src)
	} else if !kit.Permits(src, 4) {
		return nil, kit.Fail("Source %s not readable", src)
	}
	if t.Str("mode") == "preserve" {
		t.Args = t.With("mode", kit.Octal(source.Mode))
	}
	if source.Kind == kit.Directory {
		return copyTreeOnNode(t, src, dest)
	}
	if strings.HasSuffix(dest, "/") || python.IsDir(dest) {
		dest = kit.Within(dest, filepath.Base(src))
		if t.Check && !python.IsDir(kit.Parent(dest)) {
			return kit.Result{"changed": true, "src": src, "msg": "dest directory " + kit.Parent(dest) + " would be created"}, nil
		}
		if err := makeParents(t, dest); err != nil {
			return nil, err
		}
	}
	t.Manage(dest)
	if t.Bool("follow") && python.IsLink(dest) {
		dest = python.RealPath(dest)
	}
	if python.Exists(dest) && !t.Bool("force") {
		return kit.Result{"msg": "file already exists", "src": src, "dest": dest}, nil
	}
	content, err := kit.ReadFile(src)
	if err != nil {
		return nil, err
	}
	old, _ := kit.Lstat(dest)
	write := !holds(dest, old, content)
	if write && t.Check {
		return kit.Result{"changed": true}, checkParent(t, dest)
	}
	if write && old.Kind == kit.Regular && !t.Has("mode") {
		t.Args = t.With("mode", kit.Octal(source.Mode))
	}
	result, err := install(t, dest, content, write)
	if err != nil {
		return nil, err
	}
	return result.With(kit.Result{"src": src}), nil
}

func copyTreeOnNode(t *kit.Task, src, dest string) (kit.Result, error) {
	root := dest
	if !strings.HasSuffix(src, "/") {
		root = kit.Within(dest, filepath.Base(src))
	}
	t.Manage(root)
	result := kit.Result{"src": src, "dest": dest, "checksum": nil, "md5sum": nil}
	if python.IsDir(dest) {
		result["dest"] = root
		if python.Exists(root) && !t.Bool("force") {
			return result.With(kit.Result{"msg": "file already exists"}), nil
		}
	}
	// The tree is listed first, as the copy may lie inside it.
	paths := []string{src}
	_ = Walk(src, t.Bool("local_follow"), func(dir string, entries []fs.DirEntry) error {
		for _, entry := range entries {
			paths = append(paths, kit.Within(dir, entry.Name()))
		}
		return nil
	})
	changed, made := false, map[string]bool{}
	for _, path := range paths {
		target := kit.Within(root, strings.TrimPrefix(path[len(src):], "/"))
		old, _ := kit.Lstat(target)
		made[filepath.Clean(target)] = old.Kind == kit.Absent && !strings.HasSuffix(path, "/")
		if _, notLink := os.Readlink(path); notLink == nil && path != src && old.Kind == kit.Absent && !t.Has("local_follow") && !made[filepath.Dir(target)] {
			changed = true // Ansible copies such a link only with the whole of a new folder, and reports a change all the same
			continue
		}
		copied, err := mirror(t, path, target, path == src || t.Bool("local_follow"))
		if err != nil {
			return nil, err
		}
		owned, err := t.SetAttributes(target, t.Without("mode", "attributes"), kit.Change{})
		if err != nil {
			return nil, err
		}
		changed = changed || copied || owned
	}
	top, _ := result["dest"].(string)
	set, err := t.SetAttributes(top, t.Args, kit.Change{})
	return result.With(kit.Result{"changed": changed || set}), err
}

// mirror makes one file, folder or link like another, and reports whether it had to.
func mirror(t *kit.Task, src, dest string, follow bool) (bool, error) {
	source, err := kit.Stat(src)
	old, _ := kit.Lstat(dest)
	if target, notLink := os.Readlink(src); notLink == nil && (!follow || err != nil) {
		if have, _ := os.Readlink(dest); have == target || t.Check {
			return have != target, nil
		}
		_ = os.Remove(dest)
		return true, os.Symlink(target, dest)
	}
	if source.Kind == kit.Directory {
		if old.Kind != kit.Absent || t.Check {
			return old.Kind == kit.Absent, nil
		}
		err = os.MkdirAll(dest, 0o777)
	} else {
		var content []byte
		content, err = kit.ReadFile(src)
		if err != nil || holds(dest, old, content) {
			return false, err
		} else if t.Check {
			return true, nil
		}
		err = t.Replace(dest, content)
	}
	if err != nil {
		return false, err
	}
	return true, kit.Chmod(dest, source.Mode)
}
