package runner

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// limitError is the cause with which a limit ends a command.
type limitError struct {
	reason  string
	wording message.Message
}

func (e limitError) Error() string { return e.wording.String() }

// eventsPerOutput is how many times larger than its output limit a step's events may be.
const eventsPerOutput = 8

// recording gathers what one command prints and what its engines report, within the output limit.
type recording struct {
	stop     context.CancelCauseFunc
	overflow limitError

	mu                    sync.Mutex
	stdout, stderr        strings.Builder
	runs                  []*event.Run
	outputRoom, eventRoom int
}

type recordingWriter struct {
	*recording
	to *strings.Builder
}

func (w recordingWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.to.Write(data[:min(len(data), max(w.outputRoom, 0))])
	w.outputRoom -= len(data)
	if w.outputRoom < 0 {
		w.stop(w.overflow)
	}
	return len(data), nil
}

// note changes the runs, at a cost in bytes. It does nothing when no command is being recorded.
func (r *recording) note(cost int, change func()) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.eventRoom -= cost
	if r.eventRoom < 0 {
		r.stop(r.overflow)
		return
	}
	change()
}

// record runs a script within the lab's limits.
func (s *Session) record(ctx context.Context, node string, script bashScript, timeout time.Duration) (*event.Transcript, error) {
	if s.briefing.Real != nil {
		timeout *= realSlowness
	}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go s.enforce(limited, timeout, stop)
	room := int(s.lab.Limits.Output)
	r := &recording{
		stop: stop, outputRoom: room, eventRoom: max(room*eventsPerOutput, 1<<20),
		overflow: limitError{check.ReasonOutputLimit, message.New("replay.output-limit").With("Limit", s.lab.Limits.Output.String())},
	}
	s.setRecording(r)
	exit, err := script.run(limited, s.nodes[node], remote.Streams{Stdout: r.writer(&r.stdout), Stderr: r.writer(&r.stderr)})
	s.setRecording(nil)

	r.mu.Lock()
	defer r.mu.Unlock()
	transcript := &event.Transcript{Code: exit.Code, Output: r.stdout.String(), Stderr: r.stderr.String()}
	for _, run := range r.runs {
		copied := *run
		copied.Events = slices.Clone(run.Events)
		transcript.Runs = append(transcript.Runs, copied)
	}
	s.history = append(s.history, transcript.Runs...)
	var limit limitError
	var fault *wire.Fault
	switch {
	case errors.As(err, &limit):
		transcript.Stop(limit.reason, limit.wording)
	case errors.As(err, &fault):
		// The agent lives, so the node is as the learner left it: with no bash, say, or no /workspace.
		transcript.Stop(check.ReasonCannotStart, message.New("replay.cannot-start").With("Node", node).With("Why", fault.Message))
	case err != nil:
		return nil, err
	}
	return transcript, s.lost()
}

func (r *recording) writer(to *strings.Builder) io.Writer { return recordingWriter{r, to} }

func (s *Session) setRecording(r *recording) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recording = r
}

func (s *Session) currentRecording() *recording {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recording
}

// trip ends the running command for a limit that a node reports, or else holds it against the step.
func (s *Session) trip(node, limit string) {
	var err error
	switch limits := s.lab.Limits; limit {
	case wire.MemoryLimit:
		err = limitError{check.ReasonMemoryLimit, message.New("replay.memory-limit").With("Limit", labs.Size(nodeLimits(s.lab, s.briefing.Real).Memory).String()).With("Node", node)}
	case wire.ProcessLimit:
		err = limitError{check.ReasonProcessLimit, message.New("replay.process-limit").WithInt("Limit", limits.Processes).With("Node", node)}
	case wire.HostDiskFull:
		err = message.New("replay.host-disk-full").With("Node", node)
	default:
		err = limitError{check.ReasonDiskLimit, message.New("replay.disk-limit").With("Limit", limits.Disk.String()).With("Node", node)}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recording != nil {
		s.recording.stop(err)
	} else {
		s.tripped = err
	}
}

func (s *Session) takeTripped() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.tripped
	s.tripped = nil
	return err
}
