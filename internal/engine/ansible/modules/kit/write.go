package kit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"labctl/internal/engine/ansible/python"
)

// FileLimit is the size of the largest file that a module will hold in memory.
const FileLimit = 512 << 20

// ReadFile returns a file's content. It refuses what would never end, such as a device, or would not fit.
func ReadFile(path string) ([]byte, error) {
	switch info, err := Stat(path); {
	case err != nil || info.Kind == Directory || path == os.DevNull:
	case info.Kind != Regular:
		return nil, Fail("%s is not a regular file", path)
	case info.Size > FileLimit:
		return nil, Lack("Handling a file of more than 512 MiB (%s)", path)
	}
	return os.ReadFile(path)
}

// Replace puts content at a path in one step. A file that was there hands on its mode and owner.
func (t *Task) Replace(path string, content []byte) error {
	old, _ := Lstat(path)
	err := replace(path, content, old)
	// A container's /etc/hosts is a mount point, which a real machine's is not: write through it.
	if errors.Is(err, syscall.EBUSY) || err != nil && t.Bool("unsafe_writes") {
		err = os.WriteFile(path, content, 0o666)
	}
	if errors.Is(err, fs.ErrPermission) && !Permits(filepath.Dir(path), 2) {
		return Fail("The destination directory (%s) is not writable by the current user. Error was: [Errno 13] Permission denied",
			filepath.Dir(path))
	}
	return err
}

func replace(path string, content []byte, old Info) error {
	temporary, err := writeTemporary(filepath.Dir(path), ".ansible_tmp*", content)
	if err != nil {
		return err
	}
	mode := 0o666 &^ Umask()
	if old.Kind == Regular {
		mode = old.Mode
		_ = os.Chown(temporary, old.UID, old.GID) // only root may; anyone else comes to own the file
	}
	err = Chmod(temporary, mode)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func writeTemporary(dir, pattern string, content []byte) (string, error) {
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

// Scratch writes content to a file of that name in a private folder, which remove takes away.
func Scratch(name string, content []byte) (path string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "ansible-tmp-")
	if err != nil {
		return "", nil, err
	}
	path, remove = filepath.Join(dir, name), func() { _ = os.RemoveAll(dir) }
	if err := os.WriteFile(path, content, 0o600); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

// Validate runs the task's validate command on a copy of content, with the task's owner and mode.
// It returns nil if there is no command or it succeeds, and else the command's output.
func (t *Task) Validate(name string, content []byte) (*Output, error) {
	command := t.Str("validate")
	if command == "" {
		return nil, nil
	}
	if !strings.Contains(command, "%s") {
		return nil, Fail("validate must contain %%s: %s", command)
	}
	path, remove, err := Scratch(".source"+filepath.Ext(name), content)
	if err != nil {
		return nil, err
	}
	defer remove()
	if _, err := t.SetAttributes(path, t.Args.Without("attributes"), Change{}); err != nil {
		return nil, Fail("%s", Describe(err))
	}
	argv, err := python.Split(strings.NewReplacer("%%", "%", "%s", path).Replace(command))
	if err != nil {
		return nil, err
	}
	for i, word := range argv {
		argv[i] = t.Expand(word)
	}
	out, err := t.Start(Process{Argv: argv})
	if err != nil {
		return nil, CouldNotRun(argv, err)
	}
	if out.Code != 0 {
		return &out, nil
	}
	return nil, nil
}

// CouldNotRun is the failure of a user's command that did not start.
func CouldNotRun(argv []string, err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	return Result{"rc": int(errno), "cmd": python.Join(argv...), "stdout": "", "stderr": ""}.Because(err).
		Fail("Error executing command.")
}

// Backup copies a file to a name with the process and the time in it, and returns that name.
func Backup(path string) (string, error) {
	info, err := Stat(path)
	if err != nil {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	// One process serves many tasks, so its id alone would not keep two backups in a second apart.
	var name string
	for id := os.Getpid(); name == "" || python.Exists(name); id++ {
		name = fmt.Sprintf("%s.%d.%s~", path, id, time.Now().Format("2006-01-02@15:04:05"))
	}
	if err := replace(name, content, info); err != nil {
		return "", Fail("Could not make backup of '%s' to '%s': %s", path, name, Describe(err))
	}
	return name, os.Chtimes(name, info.Accessed, info.Modified)
}

// Remove deletes those of the files that exist, unless in check mode, and reports whether any did.
func (t *Task) Remove(paths ...string) (existed bool, err error) {
	for _, path := range paths {
		if python.Exists(path) {
			existed = true
			if !t.Check {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	return existed, err
}
