package runner

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

const (
	probeTimeout = 30 * time.Second
	// longestScript is what Linux takes as one argument.
	longestScript = 127 << 10
)

// Lay copies files over /workspace, as the learner's. If the learner's own doing is in the way, as a
// full disk is, the error is a *labs.RefusedError.
func (s *Session) Lay(ctx context.Context, files labs.Files) error {
	return s.lay(ctx, filesOf(files))
}

func (s *Session) lay(ctx context.Context, files []wire.File) error {
	err := s.nodes[wire.Control].Put(ctx, wire.Upload{Dir: wire.Workspace, Owner: wire.Learner, Files: files})
	if fault := new(wire.Fault); errors.As(err, &fault) && fault.Content {
		return labs.Refusal(message.New("replay.cannot-lay").With("Why", fault.Message))
	}
	return err
}

func filesOf(files labs.Files) []wire.File {
	var converted []wire.File
	for _, name := range files.Paths() {
		file := files[name]
		next := wire.File{Path: name, Kind: wire.Regular, Mode: 0o644, Data: file.Data}
		switch {
		case file.Dir:
			next.Kind, next.Mode = wire.Directory, 0o755
		case file.Link != "":
			next.Kind, next.Target = wire.Link, file.Link
		case file.Executable():
			next.Mode = 0o755
		}
		converted = append(converted, next)
	}
	return converted
}

// Enter sets the scene for a step: it lays the step's folder of the submission over /workspace, and
// runs its before commands.
func (s *Session) Enter(ctx context.Context, step *labs.Step, submission labs.Files) error {
	if step.Files != "" {
		var removed, laid []wire.File
		for _, file := range filesOf(submission.Under(step.Files)) {
			if gone, isMarker := strings.CutSuffix(file.Path, labs.DeletedSuffix); isMarker && path.Base(file.Path) != labs.DeletedSuffix {
				removed = append(removed, wire.File{Path: gone, Kind: wire.Absent})
			} else {
				laid = append(laid, file)
			}
		}
		if err := s.lay(ctx, append(removed, laid...)); err != nil {
			return err
		}
	}
	for _, action := range step.Before {
		if _, err := s.record(ctx, action.Node, labCommand(action.Node, action.Run), time.Duration(step.Timeout)); err != nil {
			return err
		}
	}
	if len(step.Before) > 0 {
		return s.settle(ctx)
	}
	return nil
}

// labCommand runs as root on a node, and as the learner on control.
func labCommand(node, text string) bashScript {
	if node == wire.Control {
		return bashScript{text, "bash", wire.Command{Dir: wire.Workspace}}
	}
	return bashScript{text, "bash", wire.Command{User: "root", Dir: "/"}}
}

// Probe runs a check's command: as root on a node, or as the learner on control.
func (s *Session) Probe(ctx context.Context, node, script string) (*event.Transcript, error) {
	command := labCommand(node, script)
	command.Alone = true
	return s.record(ctx, node, command, probeTimeout)
}

// Perform runs a step's command or script. An error is labctl's own failure: what is the learner's,
// a limit included, is in the transcript.
func (s *Session) Perform(ctx context.Context, step *labs.Step) (*event.Transcript, error) {
	text, name := step.Run, "bash"
	if step.Script != "" {
		script, unfit, err := s.readScript(ctx, step.Script)
		if !unfit.IsZero() || err != nil {
			notRun := &event.Transcript{}
			notRun.Stop(check.ReasonNoScript, unfit.With("Script", step.Script))
			return notRun, err
		}
		text, name = script, step.Script
	}
	transcript := &event.Transcript{}
	if text != "" {
		var err error
		command := bashScript{text, name, wire.Command{Dir: wire.Workspace, Merge: true, Alone: true}}
		if transcript, err = s.record(ctx, wire.Control, command, time.Duration(step.Timeout)); err != nil {
			return nil, err
		}
		// A process left on control could act in a later step's name.
		if _, err := remote.Ask(ctx, s.nodes[wire.Control], wire.KillAll, wire.None{}); err != nil {
			return nil, err
		}
		if err := s.settle(ctx); err != nil {
			return nil, err
		}
		transcript.Command = text
	}
	err := s.takeTripped()
	if limit, isLimit := errors.AsType[limitError](err); isLimit {
		transcript.Stop(limit.reason, limit.wording)
		err = nil
	}
	if err != nil {
		return nil, err
	}
	return transcript, nil
}

// readScript returns a learner's script, or else why it cannot be run.
func (s *Session) readScript(ctx context.Context, name string) (text string, unfit message.Message, err error) {
	file, err := remote.Ask(ctx, s.nodes[wire.Control], wire.Stat, wire.Lookup{Path: path.Join(wire.Workspace, name), Follow: true, Read: longestScript})
	text = plaintext.Decode(file.Data)
	switch {
	case err != nil:
		return "", unfit, err
	case file.Kind != wire.Regular:
		return "", message.New("replay.no-script"), nil
	case file.Cut || len(text) > longestScript:
		return "", message.New("replay.long-script").WithInt("Kilobytes", longestScript>>10), nil
	case strings.ContainsRune(text, 0):
		return "", message.New("replay.binary-script"), nil
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return text, unfit, nil
		}
	}
	return "", message.New("replay.empty-script"), nil
}
