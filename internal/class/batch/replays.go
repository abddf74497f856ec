package batch

import (
	"context"
	"sync"

	"labctl/grader"
)

// replays lets hand-ins that are the same share one replay. The results are kept on disk, so that memory
// does not grow with the class.
type replays struct {
	mutex sync.Mutex
	store *Journal
	byKey map[string]*replay
}

type replay struct {
	done   chan struct{}
	stored entry // empty if the result is not one to share
}

// once returns the result for key, and calls grade only if no hand-in with that key has been graded.
// What could not be graded is not shared: the fault may not come again.
func (r *replays) once(ctx context.Context, key string, grade func() grader.Result) grader.Result {
	r.mutex.Lock()
	if r.byKey == nil {
		r.store, r.byKey = ScratchJournal(), map[string]*replay{}
	}
	earlier := r.byKey[key]
	own := &replay{done: make(chan struct{})}
	if earlier == nil {
		r.byKey[key] = own
	}
	r.mutex.Unlock()

	if earlier != nil {
		<-earlier.done
		if earlier.stored.size > 0 {
			if result, err := earlier.stored.result(); err == nil {
				return result
			}
		}
		return grade()
	}
	defer close(own.done)
	result := grade()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if result.Status == grader.Error || ctx.Err() != nil {
		delete(r.byKey, key)
	} else {
		own.stored, _ = r.store.add(result) // without it, the next one is replayed
	}
	return result
}

func (r *replays) close() {
	if r.store != nil {
		r.store.Close()
	}
}
