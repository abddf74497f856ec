// Package files reads the files that a configuration names, without hanging on one that never ends.
package files

import (
	"errors"
	"io/fs"
	"os"
)

const maxSize = 256 << 20

// Read returns the content of a regular file of a sane size.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && path != os.DevNull {
		if !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
		}
		if info.Size() > maxSize {
			return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("larger than 256 MiB")}
		}
	}
	return os.ReadFile(path)
}
