package check

import (
	"fmt"

	"labctl/internal/protocol/event"
)

// CauseOf returns what made a tool's run fail, or nil if it did not fail or did not say.
func CauseOf(run event.Run) *event.Problem {
	if run.Code == 0 {
		return nil
	}
	for _, e := range run.Events {
		switch task := e.Task; {
		case e.Mistake != nil:
			return e.Mistake
		case task == nil || task.Ignored:
		case task.Outcome == event.Failed:
			return &event.Problem{At: task.At, Message: fmt.Sprintf("The task %q failed on %s: %s", task.Name, task.Host, task.Message)}
		case task.Outcome == event.Unreachable:
			return &event.Problem{Message: fmt.Sprintf("The host %s is unreachable: %s", task.Host, task.Message)}
		}
	}
	return nil
}
