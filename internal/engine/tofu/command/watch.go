package command

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
)

// An expression cannot be interrupted, so the command is abandoned when one passes these bounds.
// Nothing is lost by that: the state on disk is always whole.
const (
	maxHeap           = 768 << 20
	maxExpressionTime = 10 * time.Second
	watchInterval     = 25 * time.Millisecond
)

// watch runs a command, and ends it with an error if it runs away or panics.
func (s *session) watch(run func() int) int {
	done := make(chan int, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- s.fail(diag.As(diag.Lacking, diag.Error(s.busy.Load(), "Internal error in labctl", "Please report this, with your files: %v\n\n%s", cause, debug.Stack())))
			}
		}()
		status := run()
		s.flush()
		done <- status
	}()
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var memory runtime.MemStats
	var last *hcl.Range
	var spent time.Duration
	for {
		select {
		case status := <-done:
			return status
		case <-ticker.C:
		}
		at := s.busy.Load()
		spent += watchInterval
		if at != last || at == nil {
			last, spent = at, 0
		}
		runtime.ReadMemStats(&memory)
		if memory.HeapAlloc > maxHeap || spent > maxExpressionTime {
			d := diag.Error(at, "Expression too costly", "The work here passed %d MiB or %s. Look for nested for expressions, or a value that keeps doubling.", maxHeap>>20, maxExpressionTime)[0]
			fmt.Fprint(s.call.Stderr, s.style.Diagnostic(d, s.loader.Files))
			s.emitProblem(d)
			return 1
		}
	}
}
