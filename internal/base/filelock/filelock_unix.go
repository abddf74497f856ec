//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

// Lock makes the file if need be and takes it, without waiting. Others can still read it.
func Lock(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			_ = file.Close()
			if errors.Is(err, syscall.EWOULDBLOCK) {
				err = ErrLocked
			}
			return nil, err
		}
		// The last holder may have removed the file after we opened it.
		held, heldErr := file.Stat()
		named, namedErr := os.Stat(path)
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return file, nil
		}
		_ = file.Close()
	}
}

// Unlock removes the file and frees it.
func Unlock(file *os.File) {
	_ = os.Remove(file.Name())
	_ = file.Close()
}
