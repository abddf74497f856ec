package wire

import (
	"bytes"
	"io"
	"testing"
)

// recording is a stream that reads given bytes, and keeps what is written to it.
type recording struct {
	io.Reader
	written bytes.Buffer
}

func (r *recording) Write(data []byte) (int, error) { return r.written.Write(data) }
func (r *recording) Close() error                   { return nil }

func playBack(data []byte) (*Conn, *recording) {
	stream := &recording{Reader: bytes.NewReader(data)}
	return NewConn(stream), stream
}

func FuzzRelayPassesOnWholeFrames(f *testing.F) {
	f.Add([]byte("\x05\x00\x00\x00\x02hi\x02\x00\x00\x00\x02{}"))
	f.Add([]byte("\x05\x00\x00\x00\x09cut"))
	f.Add([]byte("\x03\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		from, _ := playBack(data)
		to, relayed := playBack(nil)
		Relay(to, from)
		if !bytes.HasPrefix(data, relayed.written.Bytes()) {
			t.Fatalf("%q was relayed as %q", data, relayed.written.Bytes())
		}
		rest, _ := playBack(data[relayed.written.Len():])
		if _, _, err := rest.Receive(); err == nil {
			t.Fatalf("a whole frame of %q was left behind", data)
		}
	})
}

func FuzzEveryRequestIsAnswered(f *testing.F) {
	const echo Op[Command, Command] = "echo"
	f.Add([]byte("echo\n{}"))
	f.Add([]byte("echo\n[1"))
	f.Add([]byte("other"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		caller, sent := playBack(nil)
		if err := caller.Send(Request, payload); err != nil {
			t.Fatal(err)
		}
		server, answered := playBack(sent.written.Bytes())
		Serve(server, echo.Handle(func(_ *Conn, request Command) (Command, error) { return request, nil }))
		caller, _ = playBack(answered.written.Bytes())
		_, err := echo.Await(caller, nil)
		if _, isFault := err.(*Fault); err != nil && !isFault { //nolint:errorlint // Await wraps nothing
			t.Fatalf("%q got neither a reply nor a fault: %v", payload, err)
		}
	})
}
