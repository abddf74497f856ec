// Package atomicfile writes a file so that a reader, or a crash, sees the old content or the new, never a part.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data. A link at path is replaced, not followed.
func Write(path string, data []byte, mode fs.FileMode) error {
	return Stream(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Swap is Write without the wait for the disk: safe against a killed process, but not against a power cut.
func Swap(path string, data []byte, mode fs.FileMode) error {
	return replace(path, mode, false, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is Write for content that is made as it goes. If write fails, the file stays as it was.
func Stream(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return replace(path, mode, true, write)
}

func replace(path string, mode fs.FileMode, sync bool, write func(io.Writer) error) error {
	// The name is not made from the file's own, which may be as long as a name can be.
	temp, err := os.CreateTemp(filepath.Dir(path), ".labctl.tmp*")
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	err = errors.Join(write(temp), temp.Chmod(mode))
	if sync {
		err = errors.Join(err, temp.Sync())
	}
	err = errors.Join(err, temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
