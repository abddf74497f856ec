package suggest

import "labctl/internal/base/message"

// Worded is Hint as a sentence of the catalogue. It is empty if no candidate is near.
func Worded(name string, candidates []string) message.Message {
	if closest := Closest(name, candidates); closest != "" {
		return message.New("cure.did-you-mean").With("Near", closest)
	}
	return message.Message{}
}
