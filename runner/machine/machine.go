// Package machine is what a runtime must do: start an empty machine whose first process is the agent.
package machine

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"labctl/internal/base/message"
	"labctl/internal/node/image"
	"labctl/internal/protocol/wire"
)

// Runtime starts machines. It is safe for concurrent use.
type Runtime interface {
	// Check says why this machine could not start such a node, where that can be told without its image.
	Check(ctx context.Context, spec Spec) error
	// Start returns once the machine's agent is ready. An error names its cure.
	Start(ctx context.Context, spec Spec) (Machine, error)
	// Uncapped names the limits that the kernel will not hold a node to here, so that the agent only watches them.
	Uncapped(ctx context.Context) []string
	// Differences are the ways in which a node with no image is unlike the default image here, each with its cure.
	Differences() []message.Message
	// Close releases what the runtime holds, after its machines are closed.
	Close() error
}

// Abilities say what a runtime can do, on a machine where it works at all.
type Abilities struct {
	// Isolate is set if nodes are kept from the host and from each other. Without it the runtime is
	// used only when it is asked for by name, and its sessions take turns.
	Isolate      bool
	Images       bool // a node can have an image, and so packages
	DefaultImage bool // a node that names no image has one all the same, and not the host's programs
	Servers      bool // Spec.Server
	Network      bool // Spec.Network
	Mounts       bool // Spec.Mounts
}

// Spec describes one machine.
type Spec struct {
	Name  string
	Image string // empty means the runtime's default
	// Cached is that image, with the node's packages. If it is nil, only a runtime with DefaultImage can have an Image.
	Cached  *image.Image
	Server  bool // it boots systemd
	Limits  wire.Limits
	Network bool     // the agent must be able to make a network interface
	Mounts  []string // paths of the host, to be read-only at the same paths
	// AllPrograms shows a node with no image every program of the host, as the real tools need.
	AllPrograms bool
	// SecondUser is set on every machine of a lab in which any node needs more than one user id.
	SecondUser bool
}

// MemoryCap is where the kernel's bound on memory lies: beyond the limit, which the agent enforces by name.
func (s Spec) MemoryCap() int64 { return 2*s.Limits.Memory + 128<<20 }

// Machine is the connection to a running agent. Closing it returns once nothing of the machine is left.
type Machine interface {
	io.ReadWriteCloser
	// Origin tells machines apart that would be set up differently by the same commands.
	Origin() string
}

// AwaitReady reads the agent's first byte.
func AwaitReady(agent io.Reader) error {
	first := make([]byte, 1)
	if _, err := io.ReadFull(agent, first); err != nil {
		return err
	}
	if first[0] != wire.Ready {
		return errors.New("something other than labctl's agent answered")
	}
	return nil
}

// Log keeps the start of what an agent writes to standard error.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, data[:min(len(data), 2048-len(l.text))]...)
	return len(data), nil
}

// Or returns what was written, as an error, or else the fallback.
func (l *Log) Or(fallback error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if text := strings.TrimSpace(string(l.text)); text != "" {
		return errors.New(text)
	}
	return fallback
}
