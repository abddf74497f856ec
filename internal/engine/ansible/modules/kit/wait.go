package kit

import (
	"context"
	"time"
)

// Sleep waits, and returns an error if the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Poll tries at least once, and then until the try succeeds, the time is up or the context ends.
func Poll(ctx context.Context, limit time.Duration, try func() bool) bool {
	const pause = 200 * time.Millisecond
	for deadline := time.Now().Add(limit); !try(); {
		if time.Now().After(deadline) || Sleep(ctx, pause) != nil {
			return false
		}
	}
	return true
}
