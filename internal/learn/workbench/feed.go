package workbench

import (
	"bytes"
	"encoding/json"
	"sync"
)

// notifier wakes everyone who waits for a change. Its owner's lock guards it.
type notifier struct{ next chan struct{} }

func (b *notifier) wait() <-chan struct{} {
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *notifier) signal() {
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// parts holds JSON by name.
type parts map[string]json.RawMessage

// feed holds the latest of each thing that a lab's pages show. A slow page skips to the latest, and
// never holds anyone up.
type feed struct {
	mu      sync.Mutex
	parts   parts
	changed notifier
}

func publish[T any](f *feed, name string, value T) {
	data, _ := json.Marshal(value)
	f.mu.Lock()
	defer f.mu.Unlock()
	if !bytes.Equal(f.parts[name], data) {
		f.parts[name] = data
		f.changed.signal()
	}
}

// updates returns what differs from seen, which it brings up to date, and a channel that closes when there is more.
func (f *feed) updates(seen parts) (parts, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fresh := parts{}
	for name, data := range f.parts {
		if !bytes.Equal(seen[name], data) {
			fresh[name], seen[name] = data, data
		}
	}
	return fresh, f.changed.wait()
}
