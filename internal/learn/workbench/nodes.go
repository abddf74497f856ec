package workbench

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// nodes are the live nodes that a lab's terminals are on. Grading uses others.
type nodes struct {
	terminals map[string]*terminal // by node

	moving sync.Mutex
	live   *shell.Live
	up     chan struct{} // closed once live is set
	redraw chan struct{} // asks for new pictures of them

	mu       sync.Mutex
	view     nodesView
	edited   chan struct{} // closed to end the wait of `edit`
	replaced notifier
}

type nodesView struct {
	Step string `json:"step"` // before which they stand; empty after the last, and until they are up
	// Generation counts the sets of nodes, so that a click meant for one never runs on the next.
	Generation int    `json:"generation"`
	Up         bool   `json:"up"`
	Moving     bool   `json:"moving"`
	Used       bool   `json:"used"` // a command has been entered since they came to the step
	Problem    string `json:"problem,omitempty"`
	// Editing is the file for which `edit` waits in the control node's terminal.
	Editing string `json:"editing,omitempty"`
}

func (n *nodes) init(names []string) {
	n.terminals, n.up, n.redraw = map[string]*terminal{}, make(chan struct{}), make(chan struct{}, 1)
	for _, name := range names {
		n.terminals[name] = newTerminal()
	}
}

func (b *bench) updateNodes(change func(*nodesView)) {
	b.nodes.mu.Lock()
	defer b.nodes.mu.Unlock()
	change(&b.nodes.view)
	publish(&b.feed, "nodes", b.nodes.view)
}

// noteKeys reports whether keys are for the shell. While `edit` waits none is, and Enter or Ctrl-C ends the wait.
func (b *bench) noteKeys(node string, keys []byte) (forShell bool) {
	b.updateNodes(func(view *nodesView) {
		view.Used = view.Used || bytes.ContainsRune(keys, '\r')
		forShell = node != wire.Control || view.Editing == ""
		if !forShell && bytes.ContainsAny(keys, "\r\x03") {
			b.nodes.endEdit(view)
		}
	})
	return forShell
}

func (n *nodes) endEdit(view *nodesView) {
	if view.Editing != "" {
		view.Editing = ""
		close(n.edited)
	}
}

func (b *bench) moved(step *labs.Step) {
	b.updateNodes(func(view *nodesView) {
		view.Step, view.Up, view.Used = "", true, false
		view.Generation++
		b.nodes.replaced.signal()
		if step != nil {
			view.Step = step.ID
		}
	})
}

// moveNodes returns once the nodes stand before a step and have the folder's files. Nodes that stand
// there already are kept, unless fresh ones are asked for.
func (b *bench) moveNodes(r *http.Request) (nodesView, error) {
	step, err := b.folder.Load().Step(r.PathValue("step"))
	if err == nil {
		err = b.bringNodes(step, r.URL.Query().Has("fresh"))
	}
	b.nodes.mu.Lock()
	defer b.nodes.mu.Unlock()
	return b.nodes.view, err
}

func (b *bench) bringNodes(step *labs.Step, fresh bool) (err error) {
	n := &b.nodes
	n.moving.Lock()
	defer n.moving.Unlock()
	if b.ctx.Err() != nil {
		return b.ctx.Err()
	}
	if n.live != nil && !fresh {
		if at := n.live.Step(); at != nil && at.ID == step.ID {
			return n.live.Sync(b.ctx)
		}
	}
	b.updateNodes(func(view *nodesView) {
		view.Moving, view.Problem = true, ""
		n.endEdit(view)
	})
	if n.live != nil {
		for _, t := range n.terminals {
			t.leaveShell()
		}
		err = n.live.Goto(b.ctx, step.ID)
	} else {
		err = b.openNodes(b.folder.Load(), step)
	}
	b.updateNodes(func(view *nodesView) {
		view.Moving = false
		if err != nil {
			view.Problem = message.Of(err).In(b.folder.Load().Lang)
		}
	})
	return err
}

func (b *bench) openNodes(folder *workspace.Folder, step *labs.Step) error {
	checker, err := b.checker(folder)
	if err != nil {
		return err
	}
	live, err := shell.Open(b.ctx, checker, shell.Options{Step: step.ID, Moved: b.moved, Changed: b.nodes.askRedraw})
	if err == nil {
		b.nodes.live = live
		b.moved(live.Step())
		close(b.nodes.up)
		b.nodes.askRedraw()
	}
	return err
}

// translateNodes has the terminals go on in the folder's present language.
func (b *bench) translateNodes() {
	b.nodes.moving.Lock()
	defer b.nodes.moving.Unlock()
	if b.nodes.live == nil {
		return
	}
	if checker, err := b.checker(b.folder.Load()); err == nil {
		b.nodes.live.Translate(checker)
		b.nodes.askRedraw()
	}
}

func (b *bench) closeNodes() (notices []message.Message) {
	b.nodes.moving.Lock()
	defer b.nodes.moving.Unlock()
	if b.nodes.live == nil {
		return nil
	}
	return b.nodes.live.Close()
}

// startShell keeps a shell on a terminal for as long as the server runs.
func (b *bench) startShell(node string, t *terminal) {
	b.running.Go(func() {
		select {
		case <-b.nodes.up:
		case <-b.ctx.Done():
		}
		for b.ctx.Err() == nil {
			ended := message.New("workbench.shell-ended")
			if err := b.runShell(node, t); err != nil {
				ended = message.Of(err)
			}
			b.nodes.mu.Lock()
			replaced := b.nodes.replaced.wait()
			b.nodes.mu.Unlock()
			farewell := message.Sentences(ended, message.New("workbench.press-enter"))
			fmt.Fprintf(t, "\r\n\x1b[2m%s\x1b[0m\r\n", term.Line(farewell.In(b.folder.Load().Lang)))
			t.awaitEnter(b.ctx, replaced)
		}
	})
}

// awaitEnter returns at the Enter key, or when there are new nodes to open a shell on.
func (t *terminal) awaitEnter(ctx context.Context, replaced <-chan struct{}) {
	for keys := []byte(nil); !slices.Contains(keys, '\r'); {
		select {
		case keys = <-t.keys:
		case <-replaced:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (b *bench) runShell(node string, t *terminal) error {
	ctx, end := context.WithCancel(b.ctx)
	defer end()
	_, err := b.nodes.live.Attach(ctx, shell.Terminal{
		Node: node, In: &keyboard{ctx: ctx, keys: t.keys}, Out: t, Size: t.currentSize(), Resize: t.resize,
		Term: "xterm-256color", Quiet: true, Edit: b.openInEditor,
	})
	return err
}

func (b *bench) openInEditor(path string) error {
	name, err := filepath.Rel(b.folder.Load().Dir, path)
	if err != nil || !filepath.IsLocal(name) {
		return message.New("workbench.only-own-files")
	}
	b.changed()
	edited := make(chan struct{})
	b.updateNodes(func(view *nodesView) {
		b.nodes.endEdit(view)
		view.Editing, b.nodes.edited = filepath.ToSlash(name), edited
	})
	select {
	case <-edited:
	case <-b.ctx.Done():
	}
	return nil
}
