// Package filelock lets one process at a time hold a file. The system frees it if the process is killed.
package filelock

import (
	"context"
	"errors"
	"os"
	"time"
)

// ErrLocked is Lock's error for a file that another process holds.
var ErrLocked = errors.New("the file is locked")

// Await is Lock, but waits for the holder until ctx is done.
func Await(ctx context.Context, path string) (*os.File, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		file, err := Lock(path)
		if !errors.Is(err, ErrLocked) {
			return file, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
