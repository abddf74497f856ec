package decode

import "labctl/internal/base/message"

// Translated gives a text of this table together with its translations, such as title and title_ja.
// It is empty if the table has no such key.
func (at At) Translated(key string) message.Message {
	if at.document == nil {
		return message.Message{}
	}
	var translated message.Message
	for name, raw := range at.Table() {
		text, _ := raw.(string)
		if written, rewritten := at.document.rewritten[at.Key(name).path]; rewritten {
			text = written
		}
		if name == key {
			translated.Text = text
		} else if isTranslation(name, key) {
			translated = translated.Translated(name[len(key)+1:], text)
		}
	}
	return translated
}
