package runner

import "context"

// Warm starts the machines that the next session will take, unless some are waiting already. If they
// fail to start, that session starts its own and reports why.
func (r *Runner) Warm(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spare == nil {
		r.spare, _ = r.startMachines(ctx)
	}
}
