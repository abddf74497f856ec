package shell

import (
	"slices"
	"strings"
	"sync"

	"labctl/internal/learn/workspace"
	"labctl/labs"
)

const (
	journalName = "tried.json"
	mostTried   = 200
	longestLine = 32 << 10
	longestPath = 4 << 10
	mostBytes   = 1 << 20 // of the commands tried, and again of the history
	interrupted = 130     // the status of a command that Ctrl-C ended
)

// tried is a command line that was typed on the control node.
type tried struct {
	Text  string `json:"text"`
	Dir   string `json:"dir"`
	After string `json:"after"` // the folder that it left the shell in
	Code  int    `json:"code"`
	Fresh bool   `json:"fresh,omitempty"` // the learner's files have changed since the line before
	// Edited are the files whose new content it gave to the folder, and Removed those that it asked to delete there.
	Edited  []string   `json:"edited,omitempty"`
	Removed []string   `json:"removed,omitempty"`
	ByHand  []handEdit `json:"by_hand,omitempty"`
}

// handEdit is what an editor left in a file that has no place in the folder.
type handEdit struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// journal is the commands tried at one step. It is kept in the folder, so that it outlasts a killed shell.
type journal struct {
	folder *workspace.Folder
	mu     sync.Mutex
	kept   keptJournal
	fresh  bool // files have changed since the last line that was kept
}

type keptJournal struct {
	Format int    `json:"format"`
	Step   string `json:"step"`
	// Script is the digest of the script as the shell found it or last wrote it.
	Script  string   `json:"script"`
	Tried   []tried  `json:"tried"`
	Saved   int      `json:"saved"`   // how many of them there were at the last save
	History []string `json:"history"` // of every step, for the up arrow
}

func loadJournal(folder *workspace.Folder) *journal {
	j := &journal{folder: folder}
	if workspace.Load(folder, journalName, &j.kept) != nil {
		j.kept = keptJournal{}
	}
	return j
}

// newJournal starts afresh, as the nodes do. The old one stays in the folder until there is something to save.
func newJournal(folder *workspace.Folder, step *labs.Step) *journal {
	j := loadJournal(folder)
	j.kept = keptJournal{Format: workspace.Format, History: j.kept.History}
	if step != nil {
		j.kept.Step, j.kept.Script = step.ID, digest(j.script(step))
	}
	return j
}

// scriptName is the file that the step runs, which its own folder may replace.
func (j *journal) scriptName(step *labs.Step) string {
	if laid := step.Files + "/" + step.Script; step.Files != "" {
		if _, err := j.folder.Read(laid); err == nil {
			return laid
		}
	}
	return step.Script
}

func (j *journal) script(step *labs.Step) []byte {
	data, _ := j.folder.Read(j.scriptName(step))
	return data
}

func (j *journal) add(t tried) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fresh = j.fresh || t.Fresh
	if len(t.ByHand) == 0 && !slices.ContainsFunc(parse(t.Text), func(s statement) bool { return s.kind != interactive }) {
		return
	}
	t.Fresh, j.fresh = j.fresh, false
	all := append(slices.Clip(j.kept.Tried), t)
	j.kept.Tried = latest(all, tried.size)
	j.kept.Saved = max(j.kept.Saved-(len(all)-len(j.kept.Tried)), 0)
	j.kept.History = latest(slices.Compact(append(j.kept.History, t.Text)), func(text string) int { return len(text) })
	j.store()
}

func (t tried) size() int {
	size := len(t.Text) + len(t.Dir) + len(t.After) + len(strings.Join(t.Edited, "")) + len(strings.Join(t.Removed, ""))
	for _, edit := range t.ByHand {
		size += len(edit.Path) + len(edit.Content)
	}
	return size
}

// latest is as much of a list's end as the journal has room for.
func latest[T any](list []T, size func(T) int) []T {
	first, room := len(list), mostBytes
	for first > 0 && len(list)-first < mostTried {
		room -= size(list[first-1])
		if room < 0 {
			break
		}
		first--
	}
	return list[first:]
}

// store fails silently: the shell has the journal, and a folder that cannot be written is reported by every edit.
func (j *journal) store() { _ = workspace.Store(j.folder, journalName, j.kept) }

// removedFromFolder notes that deletions were made in the folder, so that no script needs to make them.
func (j *journal) removedFromFolder(removals []removal) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := range j.kept.Tried {
		for _, r := range removals {
			if t := &j.kept.Tried[i]; slices.Contains(t.Removed, r.name) {
				t.Edited, t.Removed = append(t.Edited, r.name), slices.DeleteFunc(t.Removed, func(name string) bool { return name == r.name })
				j.store()
			}
		}
	}
}

func (j *journal) history() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.kept.History)
}
