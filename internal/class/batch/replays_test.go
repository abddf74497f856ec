package batch

import (
	"sync"
	"sync/atomic"
	"testing"

	"labctl/grader"
)

func TestTheSameHandInsShareOneReplay(t *testing.T) {
	t.Parallel()
	var r replays
	defer r.close()
	var graded atomic.Int32
	as := func(status grader.Status) func() grader.Result {
		return func() grader.Result { return grader.Result{Status: status, Score: int(graded.Add(1))} }
	}
	var class sync.WaitGroup
	for range 8 {
		class.Go(func() { expect(t, r.once(t.Context(), "same", as(grader.Failed)).Score, 1) })
	}
	class.Wait()
	expect(t, r.once(t.Context(), "other", as(grader.Error)).Score, 2)
	expect(t, r.once(t.Context(), "other", as(grader.Passed)).Score, 3) // an error is not shared
}
