// Package remote is the runner's end of the connection to a node's agent.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hashicorp/yamux"

	"labctl/internal/protocol/wire"
)

// Node is a running node. It is safe for concurrent use.
type Node struct {
	Name    string
	session *yamux.Session
}

// LostError means that a node stopped answering: labctl's failure, never the learner's.
type LostError struct {
	Node  string
	Cause error
}

func (e *LostError) Error() string {
	return fmt.Sprintf("the node %s stopped answering (%v)", e.Node, e.Cause)
}

// Connect starts talking to an agent. The handlers serve what the agent asks of the runner.
func Connect(name string, conn io.ReadWriteCloser, handlers ...wire.Handler) (*Node, error) {
	session, err := wire.Multiplex(conn, true)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			stream, err := session.AcceptStream()
			if err != nil {
				return
			}
			go wire.Serve(wire.NewConn(stream), handlers...)
		}
	}()
	return &Node{Name: name, session: session}, nil
}

// Close ends the connection, and with it the node.
func (n *Node) Close() error { return n.session.Close() }

// Lost returns a *LostError once the connection has ended.
func (n *Node) Lost() error {
	if n.session.IsClosed() {
		return &LostError{n.Name, io.EOF}
	}
	return nil
}

// Open starts an operation whose frames the caller handles.
func Open[In, Out any](n *Node, op wire.Op[In, Out], request In) (*wire.Conn, error) {
	stream, err := n.session.OpenStream()
	if err != nil {
		return nil, &LostError{n.Name, err}
	}
	conn := wire.NewConn(stream)
	return conn, op.Begin(conn, request)
}

// Ask runs one operation. The error is the context's cause, a *wire.Fault or a *LostError.
func Ask[In, Out any](ctx context.Context, n *Node, op wire.Op[In, Out], request In) (Out, error) {
	return converse(ctx, n, op, request, nil, nil)
}

// Download is Ask for an operation that answers in Stdout frames.
func Download[In any](ctx context.Context, n *Node, op wire.Op[In, wire.None], request In, to io.Writer) error {
	_, err := converse(ctx, n, op, request, nil, func(_ wire.Kind, data []byte) error {
		_, err := to.Write(data)
		return err
	})
	return err
}

// converse is Ask for an operation with frames of its own: feed sends them, and each receives them.
func converse[In, Out any](ctx context.Context, n *Node, op wire.Op[In, Out], request In,
	feed func(*wire.Conn), each func(wire.Kind, []byte) error,
) (reply Out, err error) {
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	stream, err := n.session.OpenStream()
	if err != nil {
		return reply, &LostError{n.Name, err}
	}
	conn := wire.NewConn(stream)
	defer conn.Close()
	// Closing asks the agent to stop. It answers once it has, so that nothing of this operation
	// overlaps the next; the deadline is for an agent that never does.
	defer context.AfterFunc(ctx, func() {
		_ = stream.SetDeadline(time.Now().Add(10 * time.Second))
		_ = conn.Close()
	})()
	if err = op.Begin(conn, request); err == nil {
		if feed != nil {
			go feed(conn)
		}
		reply, err = op.Await(conn, each)
	}
	var fault *wire.Fault
	switch {
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case err == nil, errors.As(err, &fault):
		return reply, err
	}
	return reply, &LostError{n.Name, err}
}
