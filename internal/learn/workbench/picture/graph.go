package picture

import (
	"path"
	"strings"

	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tofuargs"
	"labctl/labs"
)

// Graph is the resources' dependencies, and the order in which they were last created and destroyed.
type Graph struct {
	Edges     map[string][]string `json:"edges"` // from each block to those that it needs
	Created   Order               `json:"created,omitzero"`
	Destroyed Order               `json:"destroyed,omitzero"`
}

// Order is what one command did to objects, in the order in which it finished.
type Order struct {
	Step       string                `json:"step"`
	Operations []event.TofuOperation `json:"operations"`
}

// tofuHistory is what the OpenTofu engine has reported so far.
type tofuHistory struct {
	dir       string // the root module
	statePath string
	latest    Graph
}

func (h *tofuHistory) follow(step *labs.Step, runs []event.Run) {
	// What the lab itself applies before a step is in no transcript, and leaves the earlier orders out of date.
	for _, action := range step.Before {
		if strings.Contains(action.Run, "tofu") || strings.Contains(action.Run, "terraform") {
			h.latest.Created, h.latest.Destroyed = Order{}, Order{}
		}
	}
	for _, run := range runs {
		done := map[string][]event.TofuOperation{}
		for _, e := range run.Events {
			switch tofu := e.Tofu; {
			case tofu == nil:
			case tofu.State != nil && check.InBucket(tofu.State.Path):
				h.statePath, h.dir = tofu.State.Path, rootModule(run)
			case tofu.State != nil && !tofu.State.Backup && path.Base(tofu.State.Path) == stateName:
				h.statePath = tofu.State.Path
				h.dir, _, _ = strings.Cut(path.Dir(h.statePath), "/"+stateName+".d/")
			case tofu.Plan != nil && len(tofu.Plan.Edges) > 0:
				h.latest.Edges = tofu.Plan.Edges
				if h.dir == "" {
					h.dir, h.statePath = run.Dir, path.Join(run.Dir, stateName)
				}
			case tofu.Operation != nil && !tofu.Operation.Failed:
				done[tofu.Operation.Action] = append(done[tofu.Operation.Action], *tofu.Operation)
			}
		}
		if created := done["create"]; created != nil {
			h.latest.Created, h.latest.Destroyed = Order{step.ID, created}, Order{}
		}
		if destroyed := done["delete"]; destroyed != nil {
			h.latest.Destroyed = Order{step.ID, destroyed}
		}
	}
}

// rootModule is the folder in which a run worked.
func rootModule(run event.Run) string {
	for _, option := range tofuargs.Parse(run.Args).Global {
		if option.Name == "chdir" && path.IsAbs(option.Value) {
			return option.Value
		} else if option.Name == "chdir" {
			return path.Join(run.Dir, option.Value)
		}
	}
	return run.Dir
}

func (h *tofuHistory) graph() *Graph {
	const mostBlocks = 100
	if graph := h.latest; len(graph.Edges) > 0 && len(graph.Edges) <= mostBlocks {
		return &graph
	}
	return nil
}
