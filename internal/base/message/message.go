// Package message holds what labctl says to learners as data, so that it can be worded in their language.
//
// The message "check.file-missing" is the entry [file-missing] of catalogue/check.toml:
//
//	[file-missing]
//	en = "«.Path» does not exist on «.Node»."
//	ja = "«.Node» に «.Path» がありません。"
//
//	[hints-left]
//	en_one = "One hint is left."
//	en = "«.Count» hints are left."
//	ja = "ヒントは残り «.Count» 個です。"
//
// Values stand in «guillemets», so that a message can show Jinja's braces. In code:
//
//	message.New("check.file-missing").With("Path", path).With("Node", node).In(lang)
//
// A Message is also an error, and survives JSON. Write each id as one string literal: a test finds
// them in the source, and fails on one that is missing, unused or untranslated.
package message

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Message is a sentence of the catalogue with its values, a list of messages, or text that is the
// same in every language. The zero Message is empty.
type Message struct {
	ID     string             `json:"id,omitempty"`
	Values map[string]Message `json:"values,omitempty"`
	Items  []Message          `json:"items,omitempty"` // of a list, whose ID names how they are joined
	Text   string             `json:"text,omitempty"`  // where there is no ID
	// Translations replace Text in their languages. They are a lab's own, such as title_ja.
	Translations map[string]string `json:"translations,omitempty"`
}

// countName is the value that chooses between singular and plural.
const countName = "Count"

// New returns the catalogue's message with that id.
func New(id string) Message { return Message{ID: id} }

// Verbatim is text that is not translated: the learner's, a real tool's, or the lab's own.
func Verbatim(text string) Message { return Message{Text: text} }

// Translated adds a translation of verbatim text.
func (m Message) Translated(lang, text string) Message {
	translations := map[string]string{lang: text}
	maps.Insert(translations, maps.All(m.Translations))
	m.Translations = translations
	return m
}

// Versions lists verbatim text and its translations.
func (m Message) Versions() []string {
	versions := []string{m.Text}
	for _, lang := range slices.Sorted(maps.Keys(m.Translations)) {
		versions = append(versions, m.Translations[lang])
	}
	return versions
}

// With adds a value.
func (m Message) With(name, text string) Message { return m.WithMessage(name, Verbatim(text)) }

// WithInt adds a number.
func (m Message) WithInt(name string, n int) Message { return m.With(name, strconv.Itoa(n)) }

// Count adds the value Count, which also chooses between singular and plural.
func (m Message) Count(n int) Message { return m.WithInt(countName, n) }

// WithMessage adds a value that is itself translated.
func (m Message) WithMessage(name string, value Message) Message {
	values := make(map[string]Message, len(m.Values)+1)
	maps.Copy(values, m.Values)
	values[name] = value
	m.Values = values
	return m
}

// Sentences puts whole sentences one after another, less the empty ones.
func Sentences(sentences ...Message) Message { return list("list.sentences", sentences) }

// And lists things as "a, b and c".
func And(items ...Message) Message { return list("list.and", items) }

// Or lists things as "a, b or c".
func Or(items ...Message) Message { return list("list.or", items) }

// Names makes the items of a list from text that is not translated.
func Names(names ...string) []Message {
	items := make([]Message, len(names))
	for i, name := range names {
		items[i] = Verbatim(name)
	}
	return items
}

func list(id string, items []Message) Message {
	items = slices.DeleteFunc(slices.Clone(items), Message.IsZero)
	switch len(items) {
	case 0:
		return Message{}
	case 1:
		return items[0]
	}
	return Message{ID: id, Items: items}
}

// IsZero reports whether the message is empty.
func (m Message) IsZero() bool { return m.ID == "" && m.Text == "" && len(m.Translations) == 0 }

// In words the message in a language, such as "ja". English stands in for one that the catalogue lacks.
func (m Message) In(lang string) string {
	if m.ID == "" {
		return cmp.Or(m.Translations[lang], m.Text)
	}
	if len(m.Items) > 0 {
		return m.join(lang)
	}
	values := make(map[string]string, len(m.Values))
	for name, value := range m.Values {
		values[name] = value.In(lang)
	}
	return word(m.ID, lang, values)
}

func (m Message) join(lang string) string {
	text := m.Items[0].In(lang)
	for i := 1; i < len(m.Items); i++ {
		id := m.ID
		switch {
		case id == "list.sentences" && strings.HasSuffix(text, "。"):
			id = "list.unspaced"
		case id != "list.sentences" && i < len(m.Items)-1:
			id = "list.comma"
		}
		text = word(id, lang, map[string]string{"First": text, "Next": m.Items[i].In(lang)})
	}
	return text
}

// String words the message in English.
func (m Message) String() string { return m.In(English) }

func (m Message) Error() string { return m.String() }

// Worded is an error of another type that has a message.
type Worded interface {
	error
	Worded() Message
}

// Of returns an error's message. Text that was wrapped around one, such as a file's name, is kept.
func Of(err error) Message {
	switch err := err.(type) { //nolint:errorlint // each wrapper is visited, to keep its text
	case nil:
		return Message{}
	case Message:
		return err
	case Worded:
		return err.Worded()
	case interface {
		error
		Unwrap() error
	}:
		if inner := err.Unwrap(); inner != nil {
			cause := Of(inner)
			if before, after, found := strings.Cut(err.Error(), inner.Error()); found && cause.ID != "" {
				return surround(before, cause, after)
			}
		}
	case interface {
		error
		Unwrap() []error
	}:
		if causes := err.Unwrap(); len(causes) > 0 && errors.Join(causes...).Error() == err.Error() {
			return ofJoined(causes)
		}
	}
	return Verbatim(err.Error())
}

// ofJoined puts each error on a line of its own, as errors.Join does.
func ofJoined(causes []error) Message {
	all := Of(causes[0])
	for _, cause := range causes[1:] {
		all = New("list.lines").WithMessage("First", all).WithMessage("Next", Of(cause))
	}
	return all
}

func surround(before string, m Message, after string) Message {
	if before+after == "" {
		return m
	}
	return New("list.surrounded").With("Before", before).WithMessage("Message", m).With("After", after)
}

// fields is a Message without its methods.
type fields Message

// MarshalJSON writes verbatim text as a plain string, which most values are.
func (m Message) MarshalJSON() ([]byte, error) {
	if m.ID == "" && len(m.Translations) == 0 {
		return json.Marshal(m.Text)
	}
	return json.Marshal(fields(m))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (m *Message) UnmarshalJSON(data []byte) error {
	*m = Message{}
	if data[0] == '"' {
		return json.Unmarshal(data, &m.Text)
	}
	return json.Unmarshal(data, (*fields)(m))
}
