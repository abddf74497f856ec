package labs

import "labctl/internal/base/message"

// Message is a text that can be worded in any language that labctl or the lab has it in.
type Message = message.Message

// Lang is the language that the lab was loaded in, or "".
func (l *Lab) Lang() string { return l.options.Lang }

// At is the top of the lab file, from which the translations of its texts can be read.
func (l *Lab) At() At { return l.at }

// Refusal is a RefusedError that can be worded in the learner's language.
func Refusal(why Message) *RefusedError { return &RefusedError{Reason: why.String(), wording: &why} }

// Worded gives Reason as a message.
func (e *RefusedError) Worded() Message {
	if e.wording == nil {
		return message.Verbatim(e.Reason)
	}
	return *e.wording
}
