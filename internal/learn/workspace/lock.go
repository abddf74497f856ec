package workspace

import (
	"context"
	"sync"
	"time"

	"labctl/internal/base/filelock"
)

// changing orders this process's own changes, also where files cannot be locked.
var changing sync.Mutex

// lockChanges is held from reading a file to writing it back.
func lockChanges(dir string) (unlock func()) {
	changing.Lock()
	unlockFile := lock(dir, "change.lock")
	return func() {
		unlockFile()
		changing.Unlock()
	}
}

// lockStart is held while labs are brought in. Its holder may call lockChanges.
func lockStart(dir string) (unlock func()) { return lock(dir, "start.lock") }

// lock keeps other processes out until unlock is called. It goes on without the lock where none can be had,
// as on some network drives, or if the holder has been stopped, as by Ctrl-Z.
func lock(dir, name string) (unlock func()) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	at, err := (&Folder{Dir: dir}).resolve(OwnDir + "/" + name)
	if err != nil {
		return func() {}
	}
	file, err := filelock.Await(ctx, at)
	if err != nil {
		return func() {}
	}
	return func() { filelock.Unlock(file) }
}
