// Package filelock lets one process at a time hold a file. The system frees it if the process is killed.
package filelock

import "errors"

// ErrLocked is Lock's error for a file that another process holds.
var ErrLocked = errors.New("the file is locked")
