package check

import (
	"cmp"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

// Verdict is a check's finding. The message of a failure stands alone: where, what was expected, what was seen.
// The zero Verdict is no finding: helpers return it when they see nothing wrong.
type Verdict struct {
	Passed  bool
	Reason  string // of a failure
	Wording message.Message
	Message string         // Wording, in English
	At      event.Position // in the learner's files, where known
}

func pass() (Verdict, error) { return Verdict{Passed: true}, nil }

func fail(reason string, sentences ...message.Message) (Verdict, error) {
	return failure(reason, sentences...), nil
}

func failure(reason string, sentences ...message.Message) Verdict {
	return Verdict{Reason: reason}.saying(sentences...)
}

func (v Verdict) failed() bool { return v.Reason != "" }

// orPass turns the lack of a finding into a pass.
func (v Verdict) orPass() (Verdict, error) {
	v.Passed = !v.failed()
	return v, nil
}

func (v Verdict) at(position event.Position) Verdict {
	v.At = position
	return v
}

// saying replaces the verdict's message.
func (v Verdict) saying(sentences ...message.Message) Verdict {
	v.Wording = message.Sentences(sentences...)
	v.Message = v.Wording.String()
	return v
}

// adding puts more sentences after the verdict's own.
func (v Verdict) adding(sentences ...message.Message) Verdict {
	return v.saying(slices.Insert(sentences, 0, v.Wording)...)
}

// firstFailure returns the first of some findings that is a failure.
func firstFailure(verdicts ...Verdict) Verdict {
	if i := slices.IndexFunc(verdicts, Verdict.failed); i >= 0 {
		return verdicts[i]
	}
	return Verdict{}
}

// allFailures tells of every failure among some findings, under the reason of the first.
func allFailures(verdicts ...Verdict) Verdict {
	var all Verdict
	for _, v := range verdicts {
		if v.failed() {
			all = all.adding(v.Wording)
			all.Reason, all.At = cmp.Or(all.Reason, v.Reason), cmp.Or(all.At, v.At)
		}
	}
	return all
}

// UnsupportedError means that an engine refused what a check's own command asked of it.
type UnsupportedError struct{ Problem *event.Problem }

func (e *UnsupportedError) Error() string { return e.Problem.Message }

// Worded implements message.Worded.
func (e *UnsupportedError) Worded() message.Message { return e.Problem.Worded() }
