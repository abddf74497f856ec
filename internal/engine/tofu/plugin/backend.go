package plugin

import (
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/protocol/tool"
)

// Backend is a kind of place for states other than local files, such as "s3". Making one must cost nothing.
type Backend interface {
	// Config is the schema of the backend block. The engine checks Required once -backend-config is laid over it.
	Config() *Block
	// Open checks the settings, which are wholly known, and gives the place that they name.
	Open(ctx context.Context, call tool.Call, config cty.Value) (States, Problems)
}

// States keeps the bytes of one state for each workspace. The default workspace is named "default".
type States interface {
	// Workspaces lists "default", and then the others that have a state, by name.
	Workspaces() ([]string, error)
	// Path names a workspace's state in messages and events, such as s3://bucket/key.
	Path(workspace string) string
	// Get returns no bytes, and no error, if the workspace has no state.
	Get(workspace string) ([]byte, error)
	Put(workspace string, state []byte) error
	Delete(workspace string) error
	// Lock returns a *LockedError at once if the lock is held. The engine fills in all of info but Path,
	// and does the waiting. Without a setting for locks, Lock and Unlock do nothing.
	Lock(workspace string, info LockInfo) error
	// Unlock fails unless the lock has that ID. It serves force-unlock too.
	Unlock(workspace, id string) error
}

// LockInfo is the note that a lock holds, in the real tools' JSON.
type LockInfo struct {
	ID        string
	Operation string // such as OperationTypeApply
	Info      string
	Who       string
	Version   string
	Created   time.Time
	Path      string
}

// LockedError is the error for a lock that someone else holds.
type LockedError struct {
	Holder LockInfo // zero if its note cannot be read
	Reason string   // why the place refused
}

func (e *LockedError) Error() string { return e.Reason }
