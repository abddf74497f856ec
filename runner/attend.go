package runner

import (
	"errors"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

// Attendant serves a person who types on a session's nodes.
type Attendant interface {
	// Command serves labctl, typed on the control node. The call is untrusted.
	Command(*wire.Conn, wire.ShellCall) (wire.Exit, error)
	// EngineRuns is told that an engine has started, and returns what to call when it has ended.
	EngineRuns() (ended func())
}

// RunObserver is an Attendant that also wants what the engines report.
type RunObserver interface {
	// ObserveRun is called in place of EngineRuns, with a run that has no events yet. It returns what to
	// call with the whole run once that has ended.
	ObserveRun(event.Run) (ended func(event.Run))
}

// observedBytes bounds the events of one run that an observer is given.
const observedBytes = 4 << 20

// Attend makes the session an interactive one.
func (s *Session) Attend(attendant Attendant) { s.attendant.Store(&attendant) }

func (s *Session) serveShell(c *wire.Conn, call wire.ShellCall) (wire.Exit, error) {
	if attendant := s.attendant.Load(); attendant != nil {
		return (*attendant).Command(c, call)
	}
	return wire.Exit{}, errors.New("this command works in `labctl shell`, and not in a step")
}

// beginRun tells the attendant of a run. It returns where to record the run, if anywhere, and what to call at its end.
func (s *Session) beginRun(run *event.Run) (_ *recording, ended func()) {
	current, attendant := s.currentRecording(), s.attendant.Load()
	if attendant == nil {
		return current, func() {}
	}
	observer, observes := (*attendant).(RunObserver)
	if !observes || current != nil {
		return current, (*attendant).EngineRuns()
	}
	observed := observer.ObserveRun(*run)
	return &recording{stop: func(error) {}, eventRoom: observedBytes}, func() { observed(*run) }
}
