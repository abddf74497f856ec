package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// limitError is the cause with which a limit ends a command.
type limitError string

func (e limitError) Error() string { return string(e) }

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

// record runs a command within the lab's limits.
func (s *Session) record(ctx context.Context, node string, command wire.Command, timeout time.Duration) (*event.Transcript, error) {
	if s.briefing.Real != nil {
		timeout *= realSlowness
	}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(timeout, func() {
		stop(limitError(fmt.Sprintf("It was stopped at the time limit of %s. Look for a loop that never ends, or a command that waits.", timeout)))
	})
	defer timer.Stop()
	room := int(s.lab.Limits.Output)
	r := &recording{
		stop: stop, outputRoom: room, eventRoom: max(room*eventsPerOutput, 1<<20),
		overflow: limitError(fmt.Sprintf("It was stopped at the output limit of %s. Look for a loop that never ends.", s.lab.Limits.Output)),
	}
	s.setRecording(r)
	exit, err := s.nodes[node].Exec(limited, command, remote.Streams{Stdout: r.writer(&r.stdout), Stderr: r.writer(&r.stderr)})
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
		transcript.Stopped = limit.Error()
	case errors.As(err, &fault):
		// The agent lives, so the node is as the learner left it: with no bash, say, or no /workspace.
		transcript.Stopped = fmt.Sprintf("It could not start on %s: %s.", node, fault.Message)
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
		err = limitError(fmt.Sprintf("It was stopped at the memory limit of %s on %s.", labs.Size(nodeLimits(s.lab, s.briefing.Real).Memory), node))
	case wire.ProcessLimit:
		err = limitError(fmt.Sprintf("It was stopped at the limit of %d processes on %s.", limits.Processes, node))
	case wire.HostDiskFull:
		err = fmt.Errorf("the disk that holds the node %s is full: free some space, and grade again", node)
	default:
		err = limitError(fmt.Sprintf("It was stopped at the disk limit of %s on %s.", limits.Disk, node))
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
