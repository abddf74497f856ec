package workbench

import (
	"labctl/internal/learn/workbench/picture"
)

// liveView is the pictures of the nodes that the terminals are on.
type liveView struct {
	Step       string      `json:"step"`
	Generation int         `json:"generation"` // as in nodesView
	Commands   int         `json:"commands"`   // entered on these nodes
	Pictures   picture.Set `json:"pictures"`
}

func (n *nodes) askRedraw() {
	select {
	case n.redraw <- struct{}{}:
	default:
	}
}

// drawLive redraws the terminals' nodes after each command and each edit, for as long as the server runs.
func (b *bench) drawLive() {
	select {
	case <-b.nodes.up:
	case <-b.ctx.Done():
		return
	}
	for {
		select {
		case <-b.nodes.redraw:
			publish(&b.feed, "live", b.liveView())
		case <-b.ctx.Done():
			return
		}
	}
}

func (b *bench) liveView() liveView {
	// Read first: pictures of newer nodes under an older number are only left unshown, until the redraw that follows each move.
	b.nodes.mu.Lock()
	view := liveView{Generation: b.nodes.view.Generation}
	b.nodes.mu.Unlock()
	folder, observed := b.folder.Load(), b.nodes.live.Observed()
	if observed.Step == nil {
		return view
	}
	recorder := picture.NewRecorder(folder.Lab, folder.Lang)
	for i, seen := range observed.Earlier {
		recorder.Follow(&folder.Lab.Steps[i], seen)
	}
	view.Step, view.Commands = observed.Step.ID, observed.Commands
	view.Pictures = recorder.DrawLive(b.ctx, observed, observed.Step, observed.Runs)
	return view
}
