package workspace

import (
	"context"
	"sync"

	"labctl/grader"
	"labctl/runner"
)

// Checker grades a folder again and again. It starts the next nodes and ends the last ones in the
// background, so that no grade waits for that. It is safe for concurrent use.
type Checker struct {
	Folder *Folder
	Grader *grader.Grader
	Once   bool // there will be no next grade to start nodes for

	background sync.WaitGroup
}

// Check replays the folder as it is now, and records its progress. Each step's result goes to each, if set.
func (c *Checker) Check(ctx context.Context, each func(grader.StepResult)) grader.Result {
	submission, err := c.Folder.Submission()
	if err != nil {
		return c.Grader.Ungraded(submission, err)
	}
	result := c.Try(ctx, submission, each)
	c.Folder.Record(result)
	return result
}

// Try is Check for files that need not be the folder's. It records nothing.
func (c *Checker) Try(ctx context.Context, submission grader.Submission, each func(grader.StepResult)) grader.Result {
	replay, err := c.Grader.Begin(ctx, submission)
	if err != nil {
		return c.Grader.Ungraded(submission, err)
	}
	defer c.Discard(ctx, replay)
	for _, step := range replay.Steps(ctx) {
		if each != nil {
			each(step)
		}
	}
	return replay.Result()
}

// Discard ends a replay in the background, and starts nodes for the next.
func (c *Checker) Discard(ctx context.Context, replay *grader.Replay) {
	c.background.Go(replay.Close)
	c.Warm(ctx)
}

// Warm starts nodes for the next replay, in the background.
func (c *Checker) Warm(ctx context.Context) {
	if !c.Once && ctx.Err() == nil {
		c.background.Go(func() { c.Grader.Warm(context.WithoutCancel(ctx)) })
	}
}

// Close waits for what goes on in the background, and closes the Grader.
func (c *Checker) Close() error {
	c.background.Wait()
	return c.Grader.Close()
}

// GradeOnce replays files as the folder's own would be, on nodes of their own, and records nothing.
func (f *Folder) GradeOnce(ctx context.Context, submission grader.Submission, nodes runner.Options) grader.Result {
	g, err := grader.New(ctx, f.Lab, nodes)
	if err != nil {
		return grader.Ungraded(f.Lab, submission, err)
	}
	checker := &Checker{Folder: f, Grader: g, Once: true}
	defer checker.Close()
	return checker.Try(ctx, submission, nil)
}
