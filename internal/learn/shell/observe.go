package shell

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"labctl/internal/lab/explain"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

const (
	mostRuns     = 16 // of those typed on one set of nodes, the last are remembered
	probeTimeout = 30 * time.Second
)

// observations are the runs of the engines that the learner has started on a stage.
type observations struct {
	probing sync.Mutex // one probe at a time

	mu       sync.Mutex
	runs     []event.Run
	commands int
	probe    string         // the script of the probe that is running
	probed   chan event.Run // takes its run
}

// ObserveRun implements runner.RunObserver.
func (s *stage) ObserveRun(started event.Run) func(event.Run) {
	o := &s.observations
	o.mu.Lock()
	defer o.mu.Unlock()
	// A probe writes nothing, so it must not make the learner's edits pass for a tool's.
	if probed := o.probed; probed != nil && strings.Contains(o.probe, "/"+started.Tool+" "+strings.Join(started.Args, " ")+" >") {
		o.probed = nil
		return func(run event.Run) { probed <- run }
	}
	ended := s.EngineRuns()
	return func(run event.Run) {
		ended()
		o.mu.Lock()
		o.runs = append(o.runs[max(len(o.runs)+1-mostRuns, 0):], run)
		o.mu.Unlock()
		s.live.changed()
	}
}

func (s *stage) noteCommand() {
	s.observations.mu.Lock()
	s.observations.commands++
	s.observations.mu.Unlock()
	s.live.changed()
}

// Observed is what has happened on the nodes that a Live is on.
type Observed struct {
	Step     *labs.Step          // before which they were started; nil after the last
	Earlier  []*event.Transcript // of the steps before it
	Runs     []event.Run         // that the learner has started since
	Commands int                 // how many lines they have entered on the control node

	stage *stage
}

// Observed returns what has happened on the present nodes.
func (l *Live) Observed() Observed { return l.current().observed() }

func (s *stage) observed() Observed {
	s.observations.mu.Lock()
	defer s.observations.mu.Unlock()
	observed := Observed{Step: s.step, Runs: slices.Clone(s.observations.runs), Commands: s.observations.commands, stage: s}
	for _, step := range s.earlier.Steps {
		observed.Earlier = append(observed.Earlier, s.replay.Transcript(step.ID))
	}
	return observed
}

// Node returns one of the nodes.
func (o Observed) Node(name string) *remote.Node { return o.stage.replay.Session().Node(name) }

// Probe runs a script that starts one engine by its full path, with its output redirected, and changes
// nothing. Unlike a session's own probe, it may run while the learner's commands do.
func (o Observed) Probe(ctx context.Context, node, script string) (*event.Transcript, error) {
	all, probed := &o.stage.observations, make(chan event.Run, 1)
	all.probing.Lock()
	defer all.probing.Unlock()
	expect := func(probed chan event.Run) {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.probe, all.probed = script, probed
	}
	expect(probed)
	defer expect(nil)
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	exit, err := o.Node(node).Exec(ctx, wire.Command{Argv: []string{"bash", "-c", script}, Dir: wire.Workspace, Alone: true}, remote.Streams{})
	if err != nil || exit.Code != 0 {
		return &event.Transcript{Code: exit.Code}, err
	}
	select {
	case run := <-probed:
		return &event.Transcript{Runs: []event.Run{run}}, nil
	case <-time.After(time.Second): // a real tool reports nothing
		return nil, errors.New("no engine ran")
	}
}

const lastRunHook = "__last-run"

// LastRun is what `labctl explain` learns from the shell that it is typed in.
type LastRun struct {
	Lang string
	Runs []event.Run // empty if no Ansible command has been typed
}

// AskLastRun asks the shell that this process runs in for the last Ansible command that was typed there,
// with what it says of a variable, if one is named. Outside a shell the answer is empty.
func AskLastRun(ctx context.Context, variable string, wantRuns bool) (last LastRun, err error) {
	if os.Getenv(wire.ShellVariable) == "" {
		return last, nil
	}
	question, _ := json.Marshal(lastRunQuestion{variable, wantRuns})
	ask := exec.CommandContext(ctx, "labctl", lastRunHook, string(question))
	ask.Stderr = os.Stderr
	reply, err := ask.Output()
	if err != nil {
		return last, err
	}
	return last, json.Unmarshal(reply, &last)
}

type lastRunQuestion struct {
	Variable string
	WantRuns bool
}

func (v *invocation) lastRun(argument string) error {
	var question lastRunQuestion
	if err := json.Unmarshal([]byte(argument), &question); err != nil {
		return err
	}
	last := LastRun{Lang: v.Folder.Lang}
	for _, run := range slices.Backward(v.observed().Runs) {
		if !question.WantRuns || explain.LastInventory(run) == nil {
			continue
		}
		last.Runs = []event.Run{run}
		reported := slices.ContainsFunc(run.Events, func(e event.Event) bool { return e.Variable != nil && e.Variable.Name == question.Variable })
		if question.Variable != "" && !reported {
			again, err := v.rerun(run, question.Variable)
			if err != nil {
				return err
			}
			last.Runs = again
		}
		break
	}
	return json.NewEncoder(v.Out).Encode(last)
}

// rerun repeats a run with a variable watched. It does so on other nodes, so that the learner's stay as they are.
func (v *invocation) rerun(run event.Run, variable string) ([]event.Run, error) {
	submission, err := v.Folder.Submission()
	if err != nil {
		return nil, err
	}
	replay, err := v.live.replay(v.ctx, submission, v.Folder.Index(v.step), variable)
	if err != nil {
		return nil, err
	}
	defer v.live.currentChecker().Discard(v.stage.ctx, replay)
	if step := replay.Next(); step != nil {
		if err := replay.Session().Enter(v.ctx, step, replay.Files().Files); err != nil {
			return nil, err
		}
	}
	script := "cd " + Quote(run.Dir) + " && " + Quote(run.Tool)
	for _, arg := range run.Args {
		script += " " + Quote(arg)
	}
	seen, err := replay.Session().Probe(v.ctx, wire.Control, script)
	if err != nil {
		return nil, err
	}
	return seen.Runs, nil
}
