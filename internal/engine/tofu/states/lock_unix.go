//go:build unix

package states

import (
	"errors"
	"os"
	"syscall"
)

func lockFile(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			_ = file.Close()
			if errors.Is(err, syscall.EWOULDBLOCK) {
				err = errLocked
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

func unlockFile(file *os.File) {
	_ = os.Remove(file.Name())
	_ = file.Close()
}
