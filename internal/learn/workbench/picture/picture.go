// Package picture gathers what the workbench draws of a replay. It never changes the nodes, and tells
// nothing that only a hidden check asked for.
package picture

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// Set is the pictures of one step. All of its text is untrusted.
type Set struct {
	Ladders     []Ladder    `json:"ladder,omitempty"`
	Inventories []Inventory `json:"inventory,omitempty"`
	Tasks       *Grid       `json:"tasks,omitempty"`
	State       *State      `json:"state,omitempty"`
	Graph       *Graph      `json:"graph,omitempty"`
	Failure     *Failure    `json:"failure,omitempty"`
	// Checks holds the types of the step's checks, which say what the step is about.
	Checks []string `json:"checks,omitempty"`
}

// Failure says that the last run did not get to its end, so that the pictures show only a part.
type Failure struct {
	Command string `json:"command"`
	Code    int    `json:"code"`
	Message string `json:"message,omitempty"`
}

// Nodes is what pictures are drawn from.
type Nodes interface {
	Node(name string) *remote.Node
	Probe(ctx context.Context, node, script string) (*event.Transcript, error)
}

// Recorder follows one replay, since a picture may hold something of an earlier step.
type Recorder struct {
	lang      string
	variables []string
	playbooks map[string]playbook // the last run of each, by its first play
	tofu      tofuHistory
}

// NewRecorder begins the pictures of a replay.
func NewRecorder(lab *labs.Lab, lang string) *Recorder {
	recorder := &Recorder{lang: lang, playbooks: map[string]playbook{}}
	for _, step := range lab.Steps {
		for _, c := range step.Checks {
			if watcher, watches := c.Spec.(check.Watcher); watches && !c.Base().Hidden {
				recorder.variables = append(recorder.variables, watcher.Watches()...)
			}
		}
	}
	return recorder
}

// Follow takes in a step of which no picture is wanted.
func (r *Recorder) Follow(step *labs.Step, seen *event.Transcript) {
	r.grid(step.ID, seen, nil)
	r.tofu.follow(step, seen.Runs)
}

// DrawLive draws nodes that stand at a step, with the runs that the learner has made on them.
func (r *Recorder) DrawLive(ctx context.Context, nodes Nodes, step *labs.Step, runs []event.Run) Set {
	set := Set{Inventories: inventories(runs), Tasks: r.grid(step.ID, &event.Transcript{Runs: runs}, nil), Failure: failureOf(runs, r.lang)}
	// The files may have changed between two runs, and only the last says how they stand.
	for i := len(runs) - 1; i >= 0 && set.Ladders == nil; i-- {
		set.Ladders = ladders(runs[i:i+1], r.variables, r.lang)
	}
	for _, c := range step.Checks {
		if !c.Base().Hidden {
			set.Checks = append(set.Checks, c.Base().Type)
		}
	}
	r.tofu.follow(step, runs)
	if r.tofu.dir != "" {
		set.State = r.tofu.state(ctx, nodes)
		set.Graph = r.tofu.graph()
	}
	return set
}

func failureOf(runs []event.Run, lang string) *Failure {
	if len(runs) == 0 {
		return nil
	}
	run := runs[len(runs)-1]
	if run.Code == 0 || run.Code == 2 && slices.Contains(run.Args, "-detailed-exitcode") {
		return nil
	}
	failure := &Failure{Command: commandOf(run), Code: run.Code}
	for _, e := range run.Events {
		if problem := cmp.Or(e.Mistake, e.Unsupported); problem != nil && failure.Message == "" {
			failure.Message = brief(problem.Worded().In(lang))
		}
	}
	return failure
}

// Draw draws the step that has just been graded, while the nodes are as it left them.
func (r *Recorder) Draw(ctx context.Context, nodes Nodes, step *labs.Step, seen *event.Transcript) Set {
	set := Set{Ladders: ladders(seen.Runs, r.variables, r.lang), Inventories: inventories(seen.Runs), Failure: failureOf(seen.Runs, r.lang)}
	again, hides := seen.Again, false
	for _, c := range step.Checks {
		if !c.Base().Hidden {
			set.Checks = append(set.Checks, c.Base().Type)
		} else if check.ChangesNodes(c.Spec) {
			again, hides = nil, true
		}
	}
	set.Tasks = r.grid(step.ID, seen, again)
	r.tofu.follow(step, seen.Runs)
	if seen.Command != "" && r.tofu.dir != "" {
		if !hides {
			set.State = r.tofu.state(ctx, nodes)
		}
		set.Graph = r.tofu.graph()
	}
	return set
}

// relative gives a path as the learner sees it from /workspace.
func relative(path string) string { return strings.TrimPrefix(path, wire.Workspace+"/") }

func placeOf(at event.Position) event.Position {
	return event.Position{File: relative(at.File), Line: at.Line}
}

func commandOf(run event.Run) string {
	return brief(strings.Join(slices.Concat([]string{run.Tool}, run.Args), " "))
}

// brief keeps a value to what a picture has room for.
func brief(text string) string {
	const most = 400
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func last[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }
