package grader

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/labs"
)

// The reasons that programs most often tell apart. docs/result-formats.md lists them all.
const (
	ReasonUnanswered  = check.ReasonUnanswered
	ReasonBlocked     = check.ReasonBlocked
	ReasonWorkNotDone = check.ReasonWorkNotDone
	ReasonNoScript    = check.ReasonNoScript
	ReasonBuiltinOnly = check.ReasonBuiltinOnly
	ReasonStarved     = check.ReasonStarved
	ReasonTimeLimit   = check.ReasonTimeLimit
	ReasonHidden      = check.ReasonHidden
)

// Texts are the texts of a result, a step or a check as data, which can be worded in any language without the lab.
type Texts struct {
	Title   labs.Message   `json:"title,omitzero"`
	Message labs.Message   `json:"message,omitzero"`
	Notes   []labs.Message `json:"notes,omitempty"`
}

// Wording holds Texts. Whatever conceals a text must drop it from the Wording too.
// It keeps them as JSON, so that results stay small and == still compares two checks.
type Wording struct{ encoded string }

// Wording packs the texts.
func (t Texts) Wording() Wording {
	data, _ := json.Marshal(t) // messages hold only strings
	return Wording{string(data)}
}

// Texts unpacks the texts. A result of an older release has none.
func (w Wording) Texts() (texts Texts) {
	_ = json.Unmarshal([]byte(w.encoded), &texts) // what cannot be read is not worded again
	return texts
}

// Saying returns the wording with another message.
func (w Wording) Saying(m labs.Message) Wording {
	texts := w.Texts()
	texts.Message = m
	return texts.Wording()
}

// MarshalJSON writes the texts as an object.
func (w Wording) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(w.encoded, "{}")), nil }

// UnmarshalJSON reads what MarshalJSON writes.
func (w *Wording) UnmarshalJSON(data []byte) error {
	*w = Wording{string(data)}
	// Only escapes can differ from what Texts.Wording wrote. Packing every check again would double the time to read a class.
	if bytes.Contains(data, []byte(`\u`)) {
		*w = w.Texts().Wording()
	}
	return nil
}

// In returns a copy of the result with its titles, messages and notes in a language, such as "ja".
// A text stays as it is if it has no Wording, or no longer says what its Wording does.
func (r Result) In(lang string) Result {
	from := r.Lang
	if from == lang {
		return r
	}
	reword := func(text *string, wordings ...message.Message) {
		if i := slices.IndexFunc(wordings, func(m message.Message) bool { return m.In(from) == *text }); i >= 0 && *text != "" {
			*text = wordings[i].In(lang)
		}
	}
	rewordBoth := func(texts Texts, title, message *string) {
		reword(title, texts.Title)
		reword(message, texts.Message)
	}
	r.Lang, r.Notes, r.Steps = lang, slices.Clone(r.Notes), slices.Clone(r.Steps)
	own := r.Wording.Texts()
	rewordBoth(own, &r.Title, &r.Message)
	for i := range r.Notes {
		reword(&r.Notes[i], own.Notes...)
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		rewordBoth(step.Wording.Texts(), &step.Title, &step.Message)
		step.Checks = slices.Clone(step.Checks)
		for k := range step.Checks {
			rewordBoth(step.Checks[k].Wording.Texts(), &step.Checks[k].Title, &step.Checks[k].Message)
		}
	}
	return r
}

// authored gives a text of the lab with its translations. current is that text in the lab's language,
// which a program may have set itself.
func authored(lab *labs.Lab, at labs.At, key, current string) message.Message {
	if translated := at.Translated(key); translated.In(lab.Lang()) == current {
		return translated
	}
	return message.Verbatim(current)
}

func (r *Result) say(m message.Message) { r.Message, r.Wording = m.In(r.Lang), r.Wording.Saying(m) }

// AddNotes adds remarks that do not change the grade, in a way that In can word again.
func (r *Result) AddNotes(notes ...labs.Message) {
	if len(notes) == 0 {
		return
	}
	texts := r.Wording.Texts()
	texts.Notes = append(texts.Notes, notes...)
	r.Wording, r.Notes = texts.Wording(), slices.Clip(r.Notes)
	for _, note := range notes {
		r.Notes = append(r.Notes, note.In(r.Lang))
	}
}

func (s *StepResult) say(lang, reason string, m message.Message) {
	s.Reason, s.Message, s.Wording = reason, m.In(lang), s.Wording.Saying(m)
}

func (c *CheckResult) say(lang, reason string, m message.Message) {
	c.Reason, c.Message, c.Wording = reason, m.In(lang), c.Wording.Saying(m)
}
