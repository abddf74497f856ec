// Package wire is the protocol between the runner and the agent in each node.
//
// One byte stream to a node carries many yamux streams, each holding one operation as a series of
// frames. Both ends are the same build of labctl, so the protocol has no versions. What comes from a
// node is untrusted all the same: frames are bounded, and nothing in them names a path on the host.
package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// Kind says what a frame holds.
type Kind byte

// The kinds of frame.
const (
	Request Kind = iota + 1 // an operation's name, a newline and its JSON
	Reply                   // the JSON that ends an operation
	Failure                 // a Fault that ends an operation

	Stdin // no bytes means the end of input
	Stdout
	Stderr
	Resize // a Size

	Event  // from an engine: an event.Event
	Call   // from an engine: a WorkCall
	Cancel // from an engine: the ID of a WorkCall that it no longer wants
	Return // to an engine: a WorkReturn
	Done   // from an engine: it ended by its own will
)

// Ready is the one byte that an agent writes before any stream: it has started, and can confine its children.
const Ready = 6

// MaxFrame bounds what one end can make the other allocate.
const MaxFrame = 128 << 20

// Conn sends and receives frames. Sending is safe for concurrent use; receiving is not.
type Conn struct {
	stream  io.ReadWriteCloser
	reader  *bufio.Reader
	sending sync.Mutex
}

// NewConn frames a stream.
func NewConn(stream io.ReadWriteCloser) *Conn {
	return &Conn{stream: stream, reader: bufio.NewReader(stream)}
}

// Send writes one frame.
func (c *Conn) Send(kind Kind, payload []byte) error {
	if len(payload) > MaxFrame {
		return fmt.Errorf("%d MB is more than a node takes at once (%d MB)", len(payload)>>20, MaxFrame>>20)
	}
	frame := make([]byte, 5, 5+len(payload))
	frame[0] = byte(kind)
	binary.BigEndian.PutUint32(frame[1:], uint32(len(payload)))
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.stream.Write(append(frame, payload...))
	return err
}

// SendJSON writes one frame that holds a value.
func SendJSON[T any](c *Conn, kind Kind, value T) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Send(kind, payload)
}

// Receive reads one frame.
func (c *Conn) Receive() (Kind, []byte, error) {
	var header [5]byte
	if _, err := io.ReadFull(c.reader, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxFrame {
		return 0, nil, fmt.Errorf("a frame of %d bytes is too large", size)
	}
	payload := make([]byte, size)
	_, err := io.ReadFull(c.reader, payload)
	return Kind(header[0]), payload, err
}

// Close tells the other end that nothing more will be sent. It takes that as the end of the operation.
func (c *Conn) Close() error { return c.stream.Close() }

// Discard reads to the end, so that the other end is never left blocked in a write.
func (c *Conn) Discard() { _, _ = io.Copy(io.Discard, c.reader) }

// Writer returns a writer whose every write is a frame of one kind.
func (c *Conn) Writer(kind Kind) io.Writer { return frameWriter{c, kind} }

type frameWriter struct {
	conn *Conn
	kind Kind
}

func (w frameWriter) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	return len(data), w.conn.Send(w.kind, data)
}

// Relay copies whole frames until the source ends or the destination fails.
func Relay(to, from *Conn) {
	for {
		kind, payload, err := from.Receive()
		if err != nil || to.Send(kind, payload) != nil {
			return
		}
	}
}

// Splice joins a caller to whoever serves it, until the server's side ends.
func Splice(caller, server *Conn) {
	go func() {
		Relay(server, caller)
		_ = server.Close()
	}()
	Relay(caller, server)
	_ = server.Close()
	server.Discard()
}

// Multiplex carries many streams over the one connection between the runner and an agent.
func Multiplex(conn io.ReadWriteCloser, runner bool) (*yamux.Session, error) {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	// Time limits belong to steps. A slow machine must not look like a dead node.
	config.EnableKeepAlive = false
	config.StreamOpenTimeout = 0
	config.ConnectionWriteTimeout = time.Hour
	if runner {
		return yamux.Client(gather(conn), config)
	}
	return yamux.Server(gather(conn), config)
}
