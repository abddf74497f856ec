package shell

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"labctl/internal/base/message"
	"labctl/internal/lab/normalize"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// mirror keeps the learner's folder and /workspace in step. It remembers both sides as they were at the
// last sync, so it knows which one changed. They need not be equal: what commands made stays on the node.
type mirror struct {
	layout
	node *remote.Node

	engines   atomic.Int32 // how many are running
	engineRan atomic.Bool  // during the commands that are running, or since the last sync

	mu               sync.Mutex
	normalised       *normalize.Work
	files            labs.Files        // the submission, as a replay takes it
	expected         labs.Files        // /workspace as the folder would fill it
	expectedDigests  map[string]string // the digests of expected
	inFolder, onNode map[string]string // digests at the last sync: of expected, and on the node
	fromShell        map[string]bool   // the version in the folder came from the node
	overwritten      map[string]bool   // the learner's files that a tool has changed since the last command began
	outputs          []string          // new files that tools made, of which the learner has not been told
	gone             map[string]string // deletions that wait for a yes, with the new name if it is a rename
	refused          map[string]string // the digest of a version that could not be carried over
	rescued          map[string]string // the digest of a version that was kept while the folder could not be read
	running          map[string]*line  // by terminal
	keepRoom         int64             // bytes that copies may still take
	edited           bool              // since the last command began
	notices          []message.Message
}

func newMirror(ctx context.Context, node *remote.Node, l layout, normalised *normalize.Work) (*mirror, error) {
	m := &mirror{
		layout: l, node: node, keepRoom: max(int64(l.folder.Lab.Limits.Submission), 16<<20),
		fromShell: map[string]bool{}, overwritten: map[string]bool{},
		gone: map[string]string{}, refused: map[string]string{}, rescued: map[string]string{}, running: map[string]*line{},
	}
	m.take(normalised)
	m.inFolder = maps.Clone(m.expectedDigests)
	listing, err := m.scan(ctx)
	m.onNode = listing.Digests
	return m, err
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (m *mirror) take(normalised *normalize.Work) {
	m.normalised, m.files, m.expected, m.expectedDigests = normalised, normalised.Files, m.view(normalised.Files), map[string]string{}
	for name, file := range m.expected {
		m.expectedDigests[name] = digest(file.Data)
	}
}

func (m *mirror) scan(ctx context.Context) (wire.Listing, error) {
	lab := m.folder.Lab
	// Twice the limit leaves room for the layers' copies, and for outputs.
	survey := wire.Survey{Skip: append([]string{".git/"}, lab.Generated...), Files: 2 * lab.Limits.Files, Largest: int64(lab.Limits.Submission)}
	listing, err := remote.Ask(ctx, m.node, wire.Scan, survey)
	if listing.Digests == nil || len(listing.Digests) > survey.Files {
		listing = wire.Listing{Digests: map[string]string{}, Cut: true}
	}
	maps.DeleteFunc(listing.Digests, func(name, _ string) bool { return lab.Ignores(name) || workspace.IsEditorFile(name) })
	return listing, err
}

// read loads the folder as it is now.
func (m *mirror) read() error {
	submission, err := m.folder.Submission()
	if err != nil {
		return err
	}
	normalised := normalize.Submission(m.folder.Lab, submission.Files)
	for _, note := range normalised.Notes {
		if !slices.Contains(m.normalised.Notes, note) {
			m.notice(message.Verbatim(note))
		}
	}
	m.take(normalised)
	return nil
}

// savedAt is the target of a file, under the name that the learner gave it.
func (m *mirror) savedAt(name string) string {
	return m.normalised.Saved(m.layout.target(m.files, name))
}

// sync carries the changes of each side to the other. Unless readFolder is set, the folder is read only if
// the node has changed.
func (m *mirror) sync(ctx context.Context, readFolder bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.exchange(ctx, readFolder)
}

func (m *mirror) exchange(ctx context.Context, readFolder bool) error {
	idle := len(m.running) == 0 && m.engines.Load() == 0
	listing, err := m.scan(ctx)
	if err != nil {
		return err
	}
	if listing.Cut {
		m.notice(message.New("shell.too-many-files"))
		for name, known := range m.onNode {
			if listing.Digests[name] == "" {
				listing.Digests[name] = known
			}
		}
	}
	changed := differing(m.onNode, listing.Digests)
	if !readFolder && len(changed) == 0 {
		m.forgetEngine(idle)
		return m.push(ctx)
	}
	if err := m.read(); err != nil {
		m.notice(message.New("shell.folder-unreadable"), message.Of(err))
		m.rescue(ctx, changed, listing.Digests)
		return nil
	}
	// Deletions go first, so that a new file can be known for a rename.
	slices.SortStableFunc(changed, func(a, b string) int { return len(listing.Digests[a]) - len(listing.Digests[b]) })
	for _, name := range changed {
		if err := m.pull(ctx, name, listing.Digests[name]); err != nil {
			return err
		}
	}
	m.forgetEngine(idle)
	if len(changed) > 0 && m.read() != nil {
		return nil
	}
	return m.push(ctx)
}

// rescue keeps a copy of each edit that cannot reach the folder for now: the nodes may end before it can.
func (m *mirror) rescue(ctx context.Context, changed []string, digests map[string]string) {
	for _, name := range changed {
		now := digests[name]
		if _, cause := m.causeOf(name); cause == byTool || now == "" || now == wire.Unread || now == m.rescued[name] {
			continue
		}
		m.rescued[name] = now
		data, _, _ := m.fetchWorkspace(ctx, name)
		if kept := m.keep(m.savedAt(name), data); !kept.IsZero() {
			m.notice(kept)
		}
	}
}

// forgetEngine stops putting changes down to an engine, once a whole sync has passed with nothing running.
func (m *mirror) forgetEngine(wasIdle bool) {
	if wasIdle && len(m.running) == 0 && m.engines.Load() == 0 {
		m.engineRan.Store(false)
	}
}

func differing(a, b map[string]string) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return a[name] == b[name] })
}

func set(digests map[string]string, name, value string) {
	digests[name] = value
	if value == "" {
		delete(digests, name)
	}
}

// push carries the folder's changes to the node. A file that has just changed there is left to the next sync.
func (m *mirror) push(ctx context.Context) error {
	now := m.expectedDigests
	for _, name := range differing(m.inFolder, now) {
		file := wire.File{Path: name, Kind: wire.Regular, Mode: 0o644, Data: m.expected[name].Data}
		if now[name] == "" {
			file.Kind = wire.Absent
		} else if m.expected[name].Executable() {
			file.Mode = 0o755
		}
		if m.fromShell[name] && m.onNode[name] != "" {
			// The learner's own editor may have opened the file before the shell's version arrived.
			old, _, _ := m.fetchWorkspace(ctx, name)
			_ = m.keep(name, old)
		}
		swapped, err := remote.Ask(ctx, m.node, wire.Swap, wire.Replacement{File: file, Expect: m.onNode[name]})
		if fault := new(wire.Fault); errors.As(err, &fault) {
			m.notice(message.New("shell.not-pushed").With("Name", name).With("Cause", fault.Message))
			set(m.inFolder, name, now[name])
		} else if err != nil {
			return err
		} else if swapped {
			set(m.inFolder, name, now[name])
			set(m.onNode, name, now[name])
			delete(m.gone, name)
			m.fromShell[name] = false
			m.edited = m.edited || m.affectsRuns(name)
		}
	}
	return nil
}

func (m *mirror) target(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.savedAt(name)
}
