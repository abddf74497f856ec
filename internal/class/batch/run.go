package batch

import (
	"context"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"labctl/grader"
)

// Grader grades the submissions of one lab. Its methods are called from several goroutines.
type Grader interface {
	Grade(ctx context.Context, path string) grader.Result
	// Ungraded returns a result with the status error, for this reason.
	Ungraded(path, why string) grader.Result
	// Current reports whether an earlier result still holds: the files, the lab and labctl are the same.
	// It brings the result up to date in what needs no replay, such as the lab's weight.
	Current(path string, earlier grader.Result) (grader.Result, bool)
}

// Class is a run over many submissions.
type Class struct {
	// Lab is set if the journal holds the results of a whole course.
	Lab string
	// Owners, by path, finds a course's earlier results too: a learner's path changes with each week's download.
	Owners  map[string]string
	Paths   []string
	Grader  Grader
	Journal *Journal
	Jobs    int
	Shard   *grader.Shard
	// Stream, if set, gets each result in the json format once those before it are in.
	Stream io.Writer
	// Progress, if set, is told of each result as it comes in, one at a time. Work that is missing is Blocked.
	Progress func(status grader.Status, reused bool)
}

// Outcome is what a run came to.
type Outcome struct {
	*Results     // one for each path, in order
	Reused   int // earlier results that still held
	Dropped  int // earlier results of submissions that are not in this run
}

const interrupted = "Grading was interrupted before this submission was done."

// Run grades the class. Once ctx is done, those not yet graded get the status error, so the list is whole all the same.
func (c Class) Run(ctx context.Context) (Outcome, error) {
	outcome := Outcome{Results: &Results{entries: make([]entry, len(c.Paths))}, Dropped: len(c.Journal.earlier)}
	var (
		mutex    sync.Mutex
		machine  sync.RWMutex
		streamed int
	)
	// Once the stream is closed, as by `| head`, nobody waits for the rest.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(c.Jobs, 1))
	for i, path := range c.Paths {
		group.Go(func() (err error) {
			e, known := c.Journal.earlier[journalKey{c.Lab, Label(path)}]
			if !known {
				e, known = c.Journal.byOwner[journalKey{c.Lab, c.Owners[path]}]
			}
			result, reused := c.reuse(path, e)
			if !reused {
				result = c.gradeFairly(ctx, path, &machine)
			}
			result.Submission, result.Shard = Label(path), c.Shard

			mutex.Lock()
			defer mutex.Unlock()
			if !reused || !e.holds(result) {
				if e, err = c.Journal.add(result); err != nil {
					return err
				}
			}
			outcome.entries[i] = e
			if known {
				outcome.Dropped--
			}
			if reused {
				outcome.Reused++
			}
			if c.Progress != nil {
				c.Progress(e.outcome(), reused)
			}
			for ; c.Stream != nil && streamed < len(c.Paths) && outcome.entries[streamed].size > 0; streamed++ {
				line, err := outcome.entries[streamed].read()
				if err == nil {
					_, err = c.Stream.Write(line)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return outcome, err
}

func (c Class) reuse(path string, e entry) (grader.Result, bool) {
	if e.size == 0 || e.outline.Status == grader.Error {
		return grader.Result{}, false
	}
	earlier, err := e.result()
	if err != nil {
		return earlier, false
	}
	return c.Grader.Current(path, earlier)
}

// gradeFairly grades a submission beside the others. If they starved it of processor time, it waits for
// them to end, and grades it again with the machine to itself.
func (c Class) gradeFairly(ctx context.Context, path string, machine *sync.RWMutex) grader.Result {
	machine.RLock()
	result := c.grade(ctx, path)
	machine.RUnlock()
	if !result.Starved() {
		return result
	}
	machine.Lock()
	defer machine.Unlock()
	return c.grade(ctx, path)
}

func (c Class) grade(ctx context.Context, path string) (result grader.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = c.Grader.Ungraded(path, fmt.Sprintf("labctl met a bug of its own: %v", cause))
		}
	}()
	if ctx.Err() == nil {
		result = c.Grader.Grade(ctx, path)
	}
	// Ctrl-C reaches the nodes too, so a failure from that moment may not be the learner's.
	if ctx.Err() != nil && result.Status != grader.Passed {
		return c.Grader.Ungraded(path, interrupted)
	}
	return result
}
