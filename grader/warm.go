package grader

import "context"

// Warm starts the next replay's nodes ahead of time. A replay that begins meanwhile waits for them.
func (g *Grader) Warm(ctx context.Context) { g.runner.Warm(ctx) }
