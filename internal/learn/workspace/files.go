package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"labctl/internal/base/atomicfile"
	"labctl/internal/base/message"
	"labctl/labs"
)

// IsEditorFile reports whether a path is an editor's swap, lock or backup file.
func IsEditorFile(name string) bool {
	base := path.Base(name)
	hidden, extension := strings.HasPrefix(base, "."), path.Ext(base)
	isSwap := len(extension) == 4 && strings.HasPrefix(extension, ".sw")
	isTemporary := strings.TrimRight(extension, "0123456789") == ".tmp"
	return strings.HasSuffix(base, "~") || strings.HasPrefix(base, ".#") || base == "4913" || // Vim's test file
		hidden && (isSwap || isTemporary) ||
		strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#")
}

// Path is where a file of the submission is on disk. The name, with slashes, may be untrusted: one that
// leaves the folder, passes through a link, or is no part of a submission, as .git is, is refused.
func (f *Folder) Path(name string) (string, error) {
	if isReserved(name) {
		return "", message.New("folder.reserved-name").With("Name", name)
	}
	if f.Lab.Ignores(name) {
		return "", message.New("folder.generated").With("Name", name)
	}
	return f.resolve(name)
}

func isReserved(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		// Some file systems take all of these for one name.
		part = strings.ToLower(strings.TrimRight(part, ". "))
		if part == ".git" || part == OwnDir || strings.HasPrefix(part, "git~") || strings.HasPrefix(part, "labctl~") {
			return true
		}
	}
	return false
}

func (f *Folder) resolve(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil || name == "." {
		return "", message.New("folder.bad-name").With("Name", name)
	}
	at := f.Dir
	for part := range strings.SplitSeq(local, string(filepath.Separator)) {
		at = filepath.Join(at, part)
		if info, err := os.Lstat(at); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return "", message.New("folder.link").With("Name", at)
		}
	}
	return at, nil
}

// Read returns a file of the submission.
func (f *Folder) Read(name string) ([]byte, error) {
	at, err := f.Path(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(at)
}

// Write replaces or makes a file of the submission, atomically, and the folders above it.
func (f *Folder) Write(name string, data []byte) error {
	if _, err := f.Path(name); err != nil {
		return err
	}
	return f.write(name, data)
}

func (f *Folder) write(name string, data []byte) error {
	at, err := f.resolve(name)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	switch info, err := os.Lstat(at); {
	case err == nil && info.IsDir():
		return message.New("folder.is-a-folder").With("Name", name)
	case err == nil:
		mode = info.Mode().Perm()
	case labs.File{Data: data}.Executable():
		mode = 0o755
	}
	if err := f.makeFolders(path.Dir(name)); err != nil {
		return err
	}
	return plainly(name, atomicfile.Write(at, data, mode))
}

// makeFolders makes a folder and those above it. The name has been resolved.
func (f *Folder) makeFolders(name string) error {
	for above := name; above != "."; above = path.Dir(above) {
		if info, err := os.Lstat(filepath.Join(f.Dir, above)); err == nil && !info.IsDir() {
			return message.New("folder.is-a-file").With("Name", above)
		}
	}
	return plainly(name, os.MkdirAll(filepath.Join(f.Dir, name), 0o755))
}

// plainly words the errors of the file system that a learner can mend.
func plainly(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return worded{message.New("folder.no-permission").With("Name", name), fs.ErrPermission}
	case errors.Is(err, fs.ErrNotExist):
		return worded{message.New("folder.missing").With("Name", name), fs.ErrNotExist}
	case errors.Is(err, syscall.ENAMETOOLONG):
		return message.New("folder.name-too-long")
	case errors.Is(err, syscall.ENOSPC):
		return message.New("folder.disk-full").With("Name", name)
	}
	return err
}

// ErrExists means that a new name is taken.
var ErrExists = errors.New("it exists already")

// Exists is the error for a name that is taken.
func Exists(name string) error {
	return worded{message.New("folder.exists").With("Name", name), ErrExists}
}

// MakeFolder makes a new, empty folder, and those above it.
func (f *Folder) MakeFolder(name string) error {
	at, err := f.Path(name)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(at); err == nil {
		return Exists(name)
	}
	return f.makeFolders(name)
}

// Rename moves a file or a folder, with its mode, to a name that is free.
func (f *Folder) Rename(from, to string) error {
	source, err := f.Path(from)
	if err != nil {
		return err
	}
	target, err := f.Path(to)
	if err != nil {
		return err
	}
	info, err := os.Lstat(source)
	if err != nil {
		return plainly(from, err)
	}
	// Where the file system ignores case, a name in other letters is the file itself.
	if other, err := os.Lstat(target); err == nil && (!strings.EqualFold(from, to) || !os.SameFile(info, other)) {
		return Exists(to)
	}
	if info.IsDir() && strings.HasPrefix(to, from+"/") {
		return message.New("folder.into-itself").With("Name", from)
	}
	if err := f.makeFolders(path.Dir(to)); err != nil {
		return err
	}
	return plainly(to, os.Rename(source, target))
}

// Remove deletes a file of the submission, if it is there, and the folders that this leaves empty.
func (f *Folder) Remove(name string) error {
	at, err := f.Path(name)
	if err != nil {
		return err
	}
	if err := os.Remove(at); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := filepath.Dir(at); dir != f.Dir && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}
