package check

import (
	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// CauseOf returns what made a tool's run fail. Its Reason is empty if the run did not fail, or did not say why.
func CauseOf(run event.Run) Verdict {
	if run.Code == 0 {
		return Verdict{}
	}
	for _, e := range run.Events {
		switch task := e.Task; {
		case e.Mistake != nil:
			return failure(ReasonToolError, e.Mistake.Worded()).at(e.Mistake.At)
		case task == nil || task.Ignored:
		case task.Outcome == event.Failed:
			return failure(ReasonTaskFailed, message.New("check-playbook.task-failed").
				With("Task", quote(task.Name)).With("Host", task.Host).With("Said", task.Message)).at(task.At)
		case task.Outcome == event.Unreachable:
			return failure(ReasonHostUnreachable, message.New("check-playbook.unreachable").With("Host", task.Host).With("Said", task.Message))
		}
	}
	return Verdict{}
}

// stopped is the failure of a command that was cut short, if it was.
func stopped(ran *event.Transcript, lead message.Message) Verdict {
	if ran.Stopped == "" {
		return Verdict{}
	}
	return failure(ran.StopReason, lead, ran.StopWording)
}
