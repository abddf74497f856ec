package shell

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/answers"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/wire"
)

// cause is what changed a file on the node, which decides whether it is the learner's work.
type cause int

const (
	byHand     cause = iota // a command such as sed -i or echo >
	byEditor                // in a way that no script could repeat
	byTool                  // an output: the replay makes it again
	byRedirect              // an output that the learner named: it goes to the folder, and its command stays in the script
)

// longestByHand is the largest edited file that is written out in a script.
const longestByHand = 32 << 10

// line is a command line that is running, or has just run.
type line struct {
	tried
	statements []statement
	opened     map[string]string // the digests of the files that its editor was given, by absolute path
}

func (l *line) edited(name string) {
	if l != nil && !slices.Contains(l.Edited, name) {
		l.Edited = append(l.Edited, name)
	}
}

func (l *line) removed(name string) {
	if l != nil {
		l.Removed = append(l.Removed, name)
	}
}

// outputChanged notes that an output was changed. If an editor did it, only the new content can say how.
func (l *line) outputChanged(name string, byEditor bool) {
	name = path.Join(wire.Workspace, name)
	if l != nil && byEditor && l.opened[name] == "" {
		l.opened[name] = wire.Unread
	}
}

// causeOf tells a learner's edit from a command's output, by the command lines that are running.
func (m *mirror) causeOf(name string) (*line, cause) {
	lines := slices.Collect(maps.Values(m.running))
	_, mine := m.expected[name]
	for _, l := range lines {
		for _, s := range l.statements {
			switch {
			case !standsFor(s.writes, l.Dir, name):
			case s.kind == editor:
				return l, byEditor
			case s.kind != tool && !m.readsOutput(s, l.Dir, name), s.appends && (mine || !m.scripted):
				return l, byHand
			case s.appends: // a replay would add to the folder's copy again
				return nil, byTool
			default:
				return l, byRedirect
			}
		}
	}
	has := func(k kind) int {
		return slices.IndexFunc(lines, func(l *line) bool {
			return slices.ContainsFunc(l.statements, func(s statement) bool { return s.kind == k })
		})
	}
	ran := m.engineRan.Load()
	switch {
	case has(editor) >= 0 && (!ran || mine && len(lines[has(editor)].statements) == 1):
		return lines[has(editor)], byEditor
	case has(editingTool) >= 0 && has(tool) < 0:
		return lines[has(editingTool)], byHand
	case has(editingTool) >= 0 && mine && m.onNode[name] == m.inFolder[name] && strings.HasSuffix(name, ".tf"): // tofu fmt && tofu plan
		return lines[has(editingTool)], byHand
	case ran || has(tool) >= 0:
		return nil, byTool
	case len(lines) > 0:
		return lines[0], byHand
	}
	return nil, byHand
}

// readsOutput reports whether a statement writes a file from another that the replay makes, as a copy of the state does.
func (m *mirror) readsOutput(s statement, dir, written string) bool {
	return slices.ContainsFunc(s.words, func(word string) bool {
		name, inside := relative(dir, word)
		return inside && name != written && (m.folder.Lab.Ignores(name) || m.onNode[name] != "" && m.onNode[name] != m.inFolder[name])
	})
}

// affectsRuns reports whether a command that ran before an edit of a file may be out of date.
func (m *mirror) affectsRuns(name string) bool {
	return name != answers.FileName && name != workspace.GuideName && m.folder.Owner(name) == nil
}

func absolute(dir, word string) string {
	if path.IsAbs(word) {
		return path.Clean(word)
	}
	return path.Join(dir, word)
}

func relative(dir, word string) (name string, inside bool) {
	return strings.CutPrefix(absolute(dir, word), wire.Workspace+"/")
}

// standsFor reports whether one of a command's words stands for a file of the workspace, or a folder above it.
func standsFor(words []string, dir, name string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		pattern, _ := relative(dir, word)
		matched, _ := path.Match(pattern, name)
		// The last is for a line that changes its folder on the way.
		return matched || strings.HasPrefix(name, pattern+"/") || strings.HasSuffix("/"+name, "/"+word)
	})
}

func (m *mirror) engineRuns() func() {
	m.engines.Add(1)
	m.engineRan.Store(true)
	return func() {
		m.engineRan.Store(true)
		m.engines.Add(-1)
	}
}

// begin brings the node up to date for a command line, and counts later changes as that line's.
func (m *mirror) begin(ctx context.Context, terminal, text, dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.exchange(ctx, true); err != nil {
		return err
	}
	l := &line{tried: tried{Text: text, Dir: dir, After: dir, Fresh: m.edited}, statements: parse(text), opened: map[string]string{}}
	for _, s := range l.statements {
		for _, word := range s.writes {
			if s.kind == editor && len(l.opened) < 16 {
				data, _, _ := m.fetch(ctx, absolute(dir, word), longestByHand)
				l.opened[absolute(dir, word)] = digest(data)
			}
		}
	}
	m.running[terminal], m.edited = l, false
	clear(m.overwritten)
	return nil
}

// end fetches what a command line edited. It returns nil if none was running.
func (m *mirror) end(ctx context.Context, terminal string, code int, dir string) (*tried, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.exchange(ctx, true)
	l := m.running[terminal]
	delete(m.running, terminal)
	if l == nil {
		return nil, err
	}
	l.Code, l.After = code, dir
	m.collectHandEdits(ctx, l)
	return &l.tried, err
}

// collectHandEdits takes the edits of files that have no place in the folder, so that a script can repeat them.
func (m *mirror) collectHandEdits(ctx context.Context, l *line) {
	for _, name := range slices.Sorted(maps.Keys(l.opened)) {
		short, _ := relative("/", name)
		data, whole, err := m.fetch(ctx, name, longestByHand)
		if _, mine := m.expected[short]; err != nil || whole && digest(data) == l.opened[name] || mine && m.onNode[short] == m.inFolder[short] || m.refused[short] != "" {
			continue
		}
		if whole {
			l.ByHand = append(l.ByHand, handEdit{short, string(data)})
		} else {
			data, _, _ = m.fetch(ctx, name, int64(m.folder.Lab.Limits.Submission))
		}
		m.notice(message.New("shell.not-your-file").With("Name", short), m.keep(short, data))
	}
}

// takeRunning returns the command lines that were still running when their shell ended.
func (m *mirror) takeRunning(ctx context.Context) []tried {
	m.mu.Lock()
	defer m.mu.Unlock()
	var cut []tried
	for terminal, l := range m.running {
		m.collectHandEdits(ctx, l)
		l.Code = interrupted
		cut = append(cut, l.tried)
		delete(m.running, terminal)
	}
	return cut
}
