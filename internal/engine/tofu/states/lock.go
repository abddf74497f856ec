package states

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"time"

	"labctl/internal/base/filelock"
	"labctl/internal/engine/tofu/plugin"
)

// Lock keeps other commands from the state until unlock is called. While one holds it, Lock tries again until
// the timeout, and then returns a *plugin.LockedError. A file's lock also ends with the process, however that ends.
func (s *Store) Lock(ctx context.Context, operation string, timeout time.Duration) (unlock func() error, err error) {
	info := plugin.LockInfo{ID: NewID(), Operation: operation, Who: who(), Version: s.Dialect.Version, Created: time.Now().UTC()}
	deadline := time.Now().Add(timeout)
	for {
		if s.Remote != nil {
			unlock, err = func() error { return s.Remote.Unlock(s.Workspace, info.ID) }, s.Remote.Lock(s.Workspace, info)
		} else {
			unlock, err = s.lockLocal(info)
		}
		if _, held := errors.AsType[*plugin.LockedError](err); !held || ctx.Err() != nil || !time.Now().Before(deadline) {
			return unlock, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// lockLocal locks a file beside the state, since each write replaces the state file itself.
func (s *Store) lockLocal(info plugin.LockInfo) (unlock func() error, err error) {
	path := filepath.Join(filepath.Dir(s.Path), "."+filepath.Base(s.Path)+".lock.info")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	// The note in the file only informs: the lock holds without it.
	file, err := filelock.Lock(path)
	if errors.Is(err, filelock.ErrLocked) {
		held := &plugin.LockedError{Reason: err.Error()}
		if data, err := os.ReadFile(path); err == nil {
			_ = json.Unmarshal(data, &held.Holder)
		}
		return nil, held
	}
	if err != nil {
		return nil, err
	}
	info.Path = s.Path
	note, _ := json.Marshal(info)
	// Cut after writing, not before: ext4 writes out a file that was cut to nothing as it is closed.
	written, _ := file.Write(append(note, '\n'))
	_ = file.Truncate(int64(written))
	return func() error {
		filelock.Unlock(file)
		return nil
	}, nil
}

// who returns USER@HOST, as far as they can be found.
func who() string {
	name := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return name + "@" + host
}
