package runner

import (
	"context"

	"labctl/labs"
)

// Warm sets up nodes ahead of time, for the next Start with this form of the lab and no variables of its
// own to watch. A Start that comes meanwhile waits for them. If they fail, it starts its own and reports why.
func (r *Runner) Warm(ctx context.Context, lab *labs.Lab) {
	r.warming.Lock()
	defer r.warming.Unlock()
	if r.warm == nil && r.turn == nil {
		r.warm, _ = r.start(ctx, lab, nil, true)
	}
}

// takeWarm returns the session that Warm left, if it suits and is still alive. It ends any other.
func (r *Runner) takeWarm(lab *labs.Lab) *Session {
	r.warming.Lock()
	warm := r.warm
	r.warm = nil
	r.warming.Unlock()
	if warm != nil && (warm.lab != lab || warm.lost() != nil) {
		warm.Close()
		return nil
	}
	return warm
}
