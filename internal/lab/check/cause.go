package check

import (
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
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
		case task.Fault != nil:
			return faultInTask(task)
		case task.Outcome == event.Failed:
			return failure(ReasonTaskFailed, message.New("check-playbook.task-failed").
				With("Task", quote(task.Name)).With("Host", task.Host).With("Said", task.Message)).at(task.At)
		case task.Outcome == event.Unreachable:
			return failure(ReasonHostUnreachable, message.New("check-playbook.unreachable").With("Host", task.Host).With("Said", task.Message))
		}
	}
	return Verdict{}
}

// faultInTask points to the line of the template or variable on which a task failed.
func faultInTask(task *event.Task) Verdict {
	reason, at, sentence := ReasonTaskFailed, task.At, message.New("check-playbook.task-failed")
	if task.BadSyntax {
		reason = ReasonToolError
	}
	name, inWorkspace := strings.CutPrefix(task.Fault.At.File, wire.Workspace+"/")
	if inWorkspace && task.Fault.At.Line > 0 {
		at = task.Fault.At
	}
	if at.File != task.At.File {
		sentence = message.New("check-playbook.task-failed-in").With("File", name).WithInt("Line", at.Line)
	}
	return failure(reason, sentence.With("Task", quote(task.Name)).With("Host", task.Host).WithMessage("Said", task.Fault.Worded())).at(at)
}

// stopped is the failure of a command that was cut short, if it was.
func stopped(ran *event.Transcript, lead message.Message) Verdict {
	if ran.Stopped == "" {
		return Verdict{}
	}
	return failure(ran.StopReason, lead, ran.StopWording)
}
