package shell

import (
	"reflect"
	"slices"
	"strings"

	"labctl/internal/base/message"
)

// mostNotices bounds what waits to be told at the next prompt.
const mostNotices = 20

// notice has sentences told at the next prompt, once. The caller holds the lock.
func (m *mirror) notice(sentences ...message.Message) {
	notice := message.Sentences(sentences...)
	switch {
	case len(m.notices) > mostNotices:
	case slices.ContainsFunc(m.notices, func(other message.Message) bool { return reflect.DeepEqual(other, notice) }):
	case len(m.notices) < mostNotices:
		m.notices = append(m.notices, notice)
	default:
		m.notices = append(m.notices, message.New("shell.and-more"))
	}
}

func (m *mirror) tell(notices ...message.Message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, notice := range notices {
		m.notice(notice)
	}
}

func (m *mirror) takeNotices() []message.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	notices := m.notices
	outputs := slices.DeleteFunc(m.outputs, func(name string) bool { return m.onNode[name] == "" })
	if len(outputs) > 0 {
		const mostNamed = 5
		if len(outputs) > mostNamed {
			outputs = append(outputs[:mostNamed], "…")
		}
		notices = append(notices, message.New("shell.outputs").With("Names", strings.Join(outputs, ", ")))
	}
	m.notices, m.outputs = nil, nil
	return notices
}
