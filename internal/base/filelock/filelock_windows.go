package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// Lock makes the file if need be and takes it, without waiting. Others can still read it.
func Lock(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ, nil,
		windows.OPEN_ALWAYS, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// Unlock removes the file and frees it.
func Unlock(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
