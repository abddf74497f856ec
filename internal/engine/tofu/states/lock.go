package states

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// ErrLocked is wrapped by the error for a state that another command is using.
var ErrLocked = errors.New("the state is in use")

type lockInfo struct {
	ID, Operation, Who, Version string
	Created                     time.Time
	Path                        string
}

// Lock keeps other commands from the state until unlock is called or the process ends, however it ends.
// The lock is on a file beside the state, since each write replaces the state file itself.
func (s *Store) Lock(ctx context.Context, operation string, timeout time.Duration) (unlock func(), err error) {
	path := filepath.Join(filepath.Dir(s.Path), "."+filepath.Base(s.Path)+".lock.info")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(timeout)
	for {
		file, err := lockFile(path)
		if err == nil {
			info := lockInfo{NewID(), operation, fmt.Sprintf("process %d", os.Getpid()), s.Dialect.Version, time.Now().UTC(), s.Path}
			// The note only informs: the lock holds without it.
			_ = file.Truncate(0)
			_ = json.NewEncoder(file).Encode(info)
			return func() { unlockFile(file) }, nil
		}
		if !errors.Is(err, ErrLocked) {
			return nil, err
		}
		if ctx.Err() != nil || !time.Now().Before(deadline) {
			var holder lockInfo
			if data, readErr := os.ReadFile(path); readErr == nil && json.Unmarshal(data, &holder) == nil {
				err = fmt.Errorf("%w by %s (%s, since %s)", err, holder.Who, holder.Operation, holder.Created.Format(time.RFC3339))
			}
			return nil, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
