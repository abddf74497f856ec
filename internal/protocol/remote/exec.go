package remote

import (
	"context"
	"io"

	"labctl/internal/protocol/wire"
)

// Streams are a command's connections. Any may be nil. A failed write does not stop the command.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Resize         <-chan wire.Size
}

// Exec runs a command to its end. When the context ends, so does all that the command started.
// A read of Stdin may still be pending when it returns.
func (n *Node) Exec(ctx context.Context, command wire.Command, streams Streams) (wire.Exit, error) {
	command.Stdin = streams.Stdin != nil
	ended := make(chan struct{})
	defer close(ended)
	return converse(ctx, n, wire.Exec, command, func(c *wire.Conn) { streams.Feed(c, ended) }, streams.Show)
}

// Feed sends input and size changes until ended is closed.
func (s Streams) Feed(c *wire.Conn, ended <-chan struct{}) {
	if s.Stdin != nil {
		go func() {
			_, _ = io.Copy(c.Writer(wire.Stdin), s.Stdin)
			_ = c.Send(wire.Stdin, nil)
		}()
	}
	for {
		select {
		case size, open := <-s.Resize:
			if !open {
				return
			}
			_ = wire.SendJSON(c, wire.Resize, size)
		case <-ended:
			return
		}
	}
}

// Show writes a frame of output to its stream.
func (s Streams) Show(kind wire.Kind, data []byte) error {
	switch {
	case kind == wire.Stdout && s.Stdout != nil:
		_, _ = s.Stdout.Write(data)
	case kind == wire.Stderr && s.Stderr != nil:
		_, _ = s.Stderr.Write(data)
	}
	return nil
}

// Put lays files over a folder, in as many messages as they need.
func (n *Node) Put(ctx context.Context, upload wire.Upload) error {
	const batchBytes = 8 << 20
	for files := upload.Files; len(files) > 0; {
		count, size := 1, len(files[0].Data)
		for ; count < len(files) && size+len(files[count].Data) < batchBytes; count++ {
			size += len(files[count].Data)
		}
		upload.Files, files = files[:count], files[count:]
		if _, err := Ask(ctx, n, wire.Put, upload); err != nil {
			return err
		}
	}
	return nil
}
