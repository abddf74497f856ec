package workbench

import (
	"bytes"
	"encoding/json"
	"sync"
)

// beacon wakes everyone who waits for a change. Its owner's lock guards it.
type beacon struct{ next chan struct{} }

func (b *beacon) wait() <-chan struct{} {
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *beacon) signal() {
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// parts holds JSON by name.
type parts map[string]json.RawMessage

// board holds the latest of each thing that a lab's pages show. A slow page skips to the latest, and
// never holds anyone up.
type board struct {
	mu      sync.Mutex
	parts   parts
	changed beacon
}

func post[T any](b *board, name string, value T) {
	data, _ := json.Marshal(value)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !bytes.Equal(b.parts[name], data) {
		b.parts[name] = data
		b.changed.signal()
	}
}

// news returns what differs from seen, which it brings up to date, and a channel that closes when there is more.
func (b *board) news(seen parts) (parts, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	fresh := parts{}
	for name, data := range b.parts {
		if !bytes.Equal(seen[name], data) {
			fresh[name], seen[name] = data, data
		}
	}
	return fresh, b.changed.wait()
}
