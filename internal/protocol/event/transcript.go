package event

import (
	"slices"

	"labctl/internal/base/message"
)

// Transcript is all that was seen of one command on a node.
type Transcript struct {
	Command string
	Code    int
	Output  string // standard error too, unless Stderr was asked for apart
	Stderr  string
	Runs    []Run // of built-in tools, in the order in which they started
	// Stopped says why the command was not run, or was cut short by a limit. Its checks all fail.
	Stopped     string
	StopReason  string          // a stable code for Stopped
	StopWording message.Message // Stopped as data
	// Again is the run that a check made of the same command afterwards, if one did.
	Again *Transcript
}

// LastPlaybook returns the last run that reached a recap. An ad hoc command counts only where no playbook
// was run: after one, it is a look at the result.
func (t *Transcript) LastPlaybook() (Run, *Recap) {
	for _, run := range slices.Backward(t.Runs) {
		if recap := run.Recap(); recap != nil && !t.IsAside(run) {
			return run, recap
		}
	}
	return Run{}, nil
}

// IsAside reports whether a run is an ad hoc command in a step that also ran a playbook to its recap.
func (t *Transcript) IsAside(run Run) bool {
	return run.Tool == "ansible" && slices.ContainsFunc(t.Runs, func(other Run) bool { return other.Tool == "ansible-playbook" && other.Recap() != nil })
}

// Recap is nil unless the run was a playbook's, and reached its end.
func (r Run) Recap() *Recap {
	for _, e := range slices.Backward(r.Events) {
		if e.Recap != nil {
			return e.Recap
		}
	}
	return nil
}

// Tasks lists the run's task outcomes, in order.
func (r Run) Tasks() []*Task {
	var tasks []*Task
	for _, e := range r.Events {
		if e.Task != nil {
			tasks = append(tasks, e.Task)
		}
	}
	return tasks
}

// Tasks lists the task outcomes of every run.
func (t *Transcript) Tasks() []*Task {
	var tasks []*Task
	for _, run := range t.Runs {
		tasks = append(tasks, run.Tasks()...)
	}
	return tasks
}

// Unsupported returns the first thing that an engine refused, or nil.
func (t *Transcript) Unsupported() *Problem {
	for _, run := range t.Runs {
		for _, e := range run.Events {
			if e.Unsupported != nil {
				return e.Unsupported
			}
		}
	}
	return nil
}
