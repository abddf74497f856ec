package workbench

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/coder/websocket"

	"labctl/internal/learn/shell"
	"labctl/internal/protocol/wire"
)

// scrollback is how many bytes of a terminal's output are kept, at least.
const scrollback = 256 << 10

// terminal is a node's shell as it outlasts any page: what it has printed, and the way in for keys.
type terminal struct {
	start  sync.Once
	keys   chan []byte
	resize chan wire.Size

	mu      sync.Mutex
	size    wire.Size
	kept    []byte
	written int64 // in all; kept is the end of it
	changed notifier
}

func newTerminal() *terminal {
	return &terminal{keys: make(chan []byte, 1024), resize: make(chan wire.Size, 1), size: wire.Size{Rows: 24, Cols: 80}}
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept, t.written = append(t.kept, data...), t.written+int64(len(data))
	if len(t.kept) > 2*scrollback {
		t.kept = slices.Clone(t.kept[len(t.kept)-scrollback:])
	}
	t.changed.signal()
	return len(data), nil
}

// since returns what is kept of the output after an offset, the next offset, and a channel that closes when there is more.
func (t *terminal) since(offset int64) ([]byte, int64, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	unseen := min(t.written-offset, int64(len(t.kept)))
	return t.kept[int64(len(t.kept))-unseen:], t.written, t.changed.wait()
}

// leaveShell undoes the modes of a shell that is about to be ended: bracketed paste, which the page takes
// for a prompt, and an editor's own screen, mouse and hidden cursor. Then it clears the screen.
func (t *terminal) leaveShell() {
	_, _ = io.WriteString(t, "\x1b[?2004l\x1b[?1047l\x1b[?1000l\x1b[?25h\x1b[0m\x1b[2J\x1b[H")
}

func (t *terminal) press(ctx context.Context, keys []byte) {
	select {
	case t.keys <- keys:
	case <-ctx.Done():
	}
}

func (t *terminal) currentSize() wire.Size {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.size
}

func (t *terminal) setSize(size wire.Size) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.size = size
	select {
	case <-t.resize:
	default:
	}
	t.resize <- size
}

// keyboard reads a terminal's keys until one shell's context ends.
type keyboard struct {
	ctx  context.Context
	keys <-chan []byte
	rest []byte
}

func (k *keyboard) Read(into []byte) (int, error) {
	for len(k.rest) == 0 {
		select {
		case k.rest = <-k.keys:
		case <-k.ctx.Done():
			return 0, io.EOF
		}
	}
	count := copy(into, k.rest)
	k.rest = k.rest[count:]
	return count, nil
}

// serveTerminal joins a page to a terminal. Binary messages are keys one way and output the other; the first
// output is the scrollback. A text message gives the page's size, and says that it has drawn all that was
// sent: only then is more sent, so a flood never buries the page.
func (b *bench) serveTerminal(w http.ResponseWriter, r *http.Request) {
	node := r.PathValue("node")
	t := b.nodes.terminals[node]
	if t == nil {
		http.Error(w, shell.NoSuchNode(node).In(b.folder.Load().Lang), http.StatusNotFound)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(largestFile)
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	drawn := make(chan struct{}, 1)
	go func() {
		defer hangUp()
		t.send(ctx, conn, drawn)
	}()
	for {
		kind, data, err := conn.Read(ctx)
		if err != nil {
			return
		}
		if kind == websocket.MessageBinary {
			if b.noteKeys(node, data) {
				t.press(ctx, data)
			}
			continue
		}
		var message struct {
			wire.Size
			Drawn bool
		}
		if json.Unmarshal(data, &message) != nil {
			return
		}
		if message.Rows > 0 && message.Cols > 0 {
			t.setSize(message.Size)
			t.start.Do(func() { b.startShell(node, t) })
		}
		if message.Drawn && len(drawn) == 0 {
			drawn <- struct{}{}
		}
	}
}

func (t *terminal) send(ctx context.Context, conn *websocket.Conn, drawn <-chan struct{}) {
	output, offset, more := t.since(0)
	for conn.Write(ctx, websocket.MessageBinary, output) == nil {
		for _, ready := range []<-chan struct{}{drawn, more} {
			select {
			case <-ready:
			case <-ctx.Done():
				return
			}
		}
		output, offset, more = t.since(offset)
	}
}
