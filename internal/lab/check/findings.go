package check

import (
	"slices"

	"labctl/internal/base/message"
)

// findings are the ways in which one thing, the subject, is not as a check describes it.
type findings struct {
	subject message.Message
	secret  bool
	verdict Verdict
}

// add notes a sentence about the subject.
func (f *findings) add(reason string, sentence message.Message) {
	f.include(failure(reason, sentence.WithMessage("Subject", f.subject)))
}

func (f *findings) include(v Verdict) { f.verdict = allFailures(f.verdict, v) }

// compare holds a value against those that would do. With none, or an empty one, any value does.
func (f *findings) compare(reason string, property message.Message, got string, wanted ...string) {
	switch {
	case len(wanted) == 0 || wanted[0] == "" || slices.Contains(wanted, got):
	case f.secret:
		f.add(reason, message.New("check-text.property-secret").WithMessage("Property", property).With("Got", got))
	default:
		f.add(reason, message.New("check-text.property").WithMessage("Property", property).
			With("Got", got).WithMessage("Wanted", message.Or(message.Names(wanted...)...)))
	}
}

// either chooses between two messages.
func either(first bool, a, b message.Message) message.Message {
	if first {
		return a
	}
	return b
}
