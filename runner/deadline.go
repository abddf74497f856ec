package runner

import (
	"context"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// StarvedError means that a command ran out of time on a machine too busy to run it. It says nothing of the work.
type StarvedError struct{ Limit time.Duration }

func (e *StarvedError) Error() string { return e.Worded().String() }

// Worded gives the error in a form that can be translated.
func (e *StarvedError) Worded() labs.Message {
	return message.New("replay.starved").With("Limit", e.Limit.String())
}

// stopwatch times a command, less the time that it waited for a processor: a grade must not depend on the load.
type stopwatch struct {
	limit   time.Duration
	elapsed time.Duration
	used    time.Duration // of the processors
	wanted  time.Duration // in which some process was running, or ready to
	stalled time.Duration // in which labctl itself was held up, with nothing else seen to be ready

	// The clock's readings when half of the limit had been spent.
	halfElapsed, halfWaited time.Duration
}

func (w *stopwatch) waited() time.Duration { return max(w.wanted-w.used, 0) }

// advance adds one sample, which stands for the interval that led up to it. It gives the cause that ends
// the command, once there is one.
func (w *stopwatch) advance(interval, delay time.Duration, use wire.ProcessorUse) error {
	w.elapsed, w.used = w.elapsed+interval, use.Used
	if use.Runnable {
		w.wanted += interval
	} else {
		w.stalled += delay
	}
	spent := w.elapsed - w.waited() - w.stalled
	if spent < w.limit/2 {
		w.halfElapsed, w.halfWaited = w.elapsed, w.waited()
	}
	// A command that has kept a processor busy for its time has had that time. For any other, the
	// samples are too coarse to fail it while the machine is crowded.
	crowded := w.waited()-w.halfWaited > (w.elapsed-w.halfElapsed)/4
	switch longest := max(4*w.limit, w.limit+20*time.Second); {
	case spent < w.limit && w.elapsed < longest:
		return nil
	case spent < w.limit || crowded && w.used < w.limit*3/4:
		return &StarvedError{w.limit}
	}
	return limitError{check.ReasonTimeLimit, message.New("replay.time-limit").With("Limit", w.limit.String())}
}

// enforce stops a command at its time limit. It returns when ctx is done.
func (s *Session) enforce(ctx context.Context, limit time.Duration, stop context.CancelCauseFunc) {
	// Most commands end before the first sample, and so cost nothing to time.
	pause := min(limit/10, time.Second)
	watch, last := stopwatch{limit: limit}, time.Now()
	var before, use wire.ProcessorUse
	for first := true; ; first = false {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if now, answered := s.processorUse(ctx); answered && first {
			before = now
		} else if answered {
			use = wire.ProcessorUse{Used: max(now.Used-before.Used, use.Used), Runnable: now.Runnable}
		}
		const usualDelay = 25 * time.Millisecond
		interval := time.Since(last)
		last = last.Add(interval)
		if cause := watch.advance(interval, max(interval-pause-usualDelay, 0), use); cause != nil {
			stop(cause)
			return
		}
		pause = min(max(limit/100, 10*time.Millisecond), 100*time.Millisecond)
	}
}

// processorUse adds up all nodes.
func (s *Session) processorUse(ctx context.Context) (total wire.ProcessorUse, answered bool) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, node := range s.nodes {
		use, err := remote.Ask(ctx, node, wire.Load, wire.None{})
		if err != nil {
			return total, false
		}
		total.Used, total.Runnable = total.Used+use.Used, total.Runnable || use.Runnable
	}
	return total, true
}
