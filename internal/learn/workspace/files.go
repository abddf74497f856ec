package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"labctl/internal/base/atomicfile"
	"labctl/labs"
)

// IsEditorFile reports whether a path is an editor's swap, lock or backup file.
func IsEditorFile(name string) bool {
	base := path.Base(name)
	hidden, extension := strings.HasPrefix(base, "."), path.Ext(base)
	return strings.HasSuffix(base, "~") || strings.HasPrefix(base, ".#") || base == "4913" || // Vim's test file
		hidden && (len(extension) == 4 && strings.HasPrefix(extension, ".sw") || strings.HasPrefix(extension, ".tmp")) ||
		strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#")
}

// Path is where a file of the submission is on disk. The name, with slashes, may be untrusted: one that
// leaves the folder, passes through a link, or is no part of a submission, as .git is, is refused.
func (f *Folder) Path(name string) (string, error) {
	for part := range strings.SplitSeq(name, "/") {
		// Some file systems take all of these for one name.
		part = strings.ToLower(strings.TrimRight(part, ". "))
		if part == ".git" || part == OwnDir || strings.HasPrefix(part, "git~") || strings.HasPrefix(part, "labctl~") {
			return "", fmt.Errorf("%s is not one of the lab's files", name)
		}
	}
	if f.Lab.Ignores(name) {
		return "", fmt.Errorf("%s is generated, and is never kept in the folder", name)
	}
	return f.resolve(name)
}

func (f *Folder) resolve(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil || name == "." {
		return "", fmt.Errorf("%q is not a name within the folder", name)
	}
	at := f.Dir
	for part := range strings.SplitSeq(local, string(filepath.Separator)) {
		at = filepath.Join(at, part)
		if info, err := os.Lstat(at); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is a link or a special file, which labctl never goes through", at)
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
	if info, err := os.Lstat(at); err == nil {
		mode = info.Mode().Perm()
	} else if (labs.File{Data: data}).Executable() {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(at), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(at, data, mode)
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

// Keep copies a version of a file to .labctl/kept before it is overwritten, and returns the copy's name.
func (f *Folder) Keep(name string, data []byte) (string, error) {
	sum := sha256.Sum256(data)
	kept := fmt.Sprintf("%s/kept/%s.%x", OwnDir, strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", "_"), sum[:3])
	return kept, f.write(kept, data)
}
