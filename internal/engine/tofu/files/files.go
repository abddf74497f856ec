// Package files reads and writes the files that a user names, without hanging on one that never ends or replacing a device.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"labctl/internal/base/atomicfile"
)

const maxSize = 256 << 20

var errNotRegular = errors.New("not a regular file")

// Read returns the content of a regular file of a sane size.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && path != os.DevNull {
		if !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
		}
		if info.Size() > maxSize {
			return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("larger than 256 MiB")}
		}
	}
	return os.ReadFile(path)
}

// Write replaces a file's content atomically, through any link to it. The file keeps its mode, and a new one is under the umask.
func Write(path string, data []byte) error { return WriteLike(path, path, data, atomicfile.Write) }

// WriteLike is Write with the mode of a model, if that exists, and with one of atomicfile's ways to write.
func WriteLike(model, path string, data []byte, write func(string, []byte, fs.FileMode) error) error {
	if path == os.DevNull {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return &fs.PathError{Op: "write", Path: path, Err: errNotRegular}
	}
	info, err := os.Stat(model)
	if err != nil || !info.Mode().IsRegular() {
		if info, err = touch(path); err != nil {
			return err
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return write(path, data, info.Mode().Perm())
}

// touch makes an empty file if there is none. So the system applies the umask, and follows a link that leads nowhere yet.
func touch(path string) (fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	return info, errors.Join(err, file.Close())
}
