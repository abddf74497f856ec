package runner

import (
	"errors"

	"labctl/internal/protocol/wire"
)

// Attendant serves a person who types on a session's nodes.
type Attendant interface {
	// Command serves labctl, typed on the control node. The call is untrusted.
	Command(*wire.Conn, wire.ShellCall) (wire.Exit, error)
	// EngineRuns is told that an engine has started, and returns what to call when it has ended.
	EngineRuns() (ended func())
}

// Attend makes the session an interactive one.
func (s *Session) Attend(attendant Attendant) { s.attendant.Store(&attendant) }

func (s *Session) serveShell(c *wire.Conn, call wire.ShellCall) (wire.Exit, error) {
	if attendant := s.attendant.Load(); attendant != nil {
		return (*attendant).Command(c, call)
	}
	return wire.Exit{}, errors.New("this command works in `labctl shell`, and not in a step")
}

func (s *Session) engineRuns() (ended func()) {
	if attendant := s.attendant.Load(); attendant != nil {
		return (*attendant).EngineRuns()
	}
	return func() {}
}
