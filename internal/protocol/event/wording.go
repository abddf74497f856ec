package event

import "labctl/internal/base/message"

// NewProblem is a problem that can be worded in the learner's language.
func NewProblem(wording message.Message, at Position) *Problem {
	return &Problem{Message: wording.String(), At: at, Wording: &wording}
}

// Worded gives Message in a form that can be translated, where it has one.
func (p *Problem) Worded() message.Message { return worded(p.Wording, p.Message) }

// Worded gives Reason in a form that can be translated, where it has one.
func (f InventoryFile) Worded() message.Message { return worded(f.Wording, f.Reason) }

// Because sets the reason for which the file was read or skipped.
func (f InventoryFile) Because(reason message.Message) InventoryFile {
	f.Reason, f.Wording = reason.String(), &reason
	return f
}

func worded(wording *message.Message, english string) message.Message {
	if wording == nil {
		return message.Verbatim(english)
	}
	return *wording
}

// Stop records why the command was not run, or was cut short. The first cause stays.
func (t *Transcript) Stop(reason string, why message.Message) {
	if t.Stopped == "" {
		t.Stopped, t.StopReason, t.StopWording = why.String(), reason, why
	}
}
