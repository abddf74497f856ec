package runner

import (
	"errors"
	"testing"
	"time"

	"labctl/internal/protocol/wire"
)

func TestTheTimeLimitLeavesOutWaitingForAProcessor(t *testing.T) {
	t.Parallel()
	const limit, interval = 10 * time.Second, 100 * time.Millisecond
	for _, c := range []struct {
		name     string
		runnable func(sample int) bool
		share    float64 // of a processor, while it is runnable
		delay    time.Duration
		endsAt   time.Duration
		starved  bool
	}{
		{"a busy loop", always, 1, 0, limit, false},
		{"several busy loops", always, 2, 0, limit, false},
		{"a sleep", func(int) bool { return false }, 0, 0, limit, false},
		{"a sleep after a slow start", func(i int) bool { return i < 40 }, 0.25, 0, 13 * time.Second, false},
		{"a busy loop in a crowd", always, 0.5, 0, 2 * limit, false},
		{"work in a great crowd", always, 0.1, 0, 4 * limit, true},
		{"work and waiting in a crowd", func(i int) bool { return i%3 > 0 }, 0.25, 0, 2 * limit, true},
		{"a wait for a labctl that is held up", func(int) bool { return false }, 0, interval * 9 / 10, 4 * limit, true},
	} {
		watch, use := stopwatch{limit: limit}, wire.ProcessorUse{}
		var cause error
		for i := 0; cause == nil; i++ {
			use.Runnable = c.runnable(i)
			if use.Runnable {
				use.Used += time.Duration(c.share * float64(interval))
			}
			cause = watch.advance(interval, c.delay, use)
		}
		if _, starved := errors.AsType[*StarvedError](cause); starved != c.starved || (watch.elapsed-c.endsAt).Abs() > 2*interval {
			t.Errorf("%s: ended at %s with %v", c.name, watch.elapsed, cause)
		}
	}
}

func always(int) bool { return true }
