// Package picture gathers what the workbench draws of a replay. It never changes the nodes, and tells
// nothing that only a hidden check asked for.
package picture

import (
	"context"
	"slices"
	"strings"

	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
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
	// Checks holds the types of the step's checks, which say what the step is about.
	Checks []string `json:"checks,omitempty"`
}

// Recorder follows one replay, since a picture may hold something of an earlier step.
type Recorder struct {
	variables []string
	playbooks map[string]playbook // the last run of each, by its first play
	tofu      tofuHistory
}

// NewRecorder begins the pictures of a replay.
func NewRecorder(lab *labs.Lab) *Recorder {
	recorder := &Recorder{playbooks: map[string]playbook{}}
	for _, step := range lab.Steps {
		for _, c := range step.Checks {
			if watcher, watches := c.Spec.(check.Watcher); watches && !c.Base().Hidden {
				recorder.variables = append(recorder.variables, watcher.Watches()...)
			}
		}
	}
	return recorder
}

// Draw draws the step that has just been graded, while the nodes are as it left them.
func (r *Recorder) Draw(ctx context.Context, nodes check.Nodes, step *labs.Step, seen *event.Transcript) Set {
	set := Set{Ladders: ladders(seen.Runs, r.variables), Inventories: inventories(seen.Runs)}
	again, hides := seen.Again, false
	for _, c := range step.Checks {
		if !c.Base().Hidden {
			set.Checks = append(set.Checks, c.Base().Type)
		} else if check.ChangesNodes(c.Spec) {
			again, hides = nil, true
		}
	}
	set.Tasks = r.grid(step.ID, seen, again)
	r.tofu.follow(step.ID, seen.Runs)
	if seen.Command != "" && r.tofu.dir != "" {
		set.Graph = r.tofu.graph()
		if !hides {
			set.State = r.tofu.state(ctx, nodes)
		}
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
