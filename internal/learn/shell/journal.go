package shell

import (
	"crypto/rand"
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
	Attempt string     `json:"attempt,omitempty"` // names the set of nodes that it ran on
}

// handEdit is what an editor left in a file that has no place in the folder.
type handEdit struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// journal is the commands tried at one step. It lives in the folder, so that it outlasts the nodes and
// a killed labctl, and any number may be open at once.
type journal struct {
	folder  *workspace.Folder
	step    *labs.Step // nil after the last
	attempt string

	mu    sync.Mutex
	fresh bool // files have changed since the last line that was kept
}

type journalFile struct {
	Format  int                    `json:"format"`
	Step    string                 `json:"step"` // at which a command was last tried
	Steps   map[string]stepJournal `json:"steps,omitempty"`
	History []string               `json:"history"` // of every step, for the up arrow

	// The first release kept only the last step's commands, in these.
	Script string  `json:"script,omitempty"`
	Tried  []tried `json:"tried,omitempty"`
	Saved  int     `json:"saved,omitempty"`
}

type stepJournal struct {
	Tried   []tried `json:"tried"`
	Saved   int     `json:"saved"`             // how many of them there were at the last save
	Written string  `json:"written,omitempty"` // the digest of the script that it wrote
}

func (f *journalFile) upgrade() {
	if f.Steps == nil {
		f.Steps = map[string]stepJournal{}
	}
	if len(f.Tried) > 0 {
		last := stepJournal{Tried: f.Tried, Saved: f.Saved}
		if f.Saved > 0 {
			last.Written = f.Script
		}
		f.Steps[f.Step] = last
	}
	f.Format, f.Script, f.Tried, f.Saved = workspace.Format, "", nil, 0
}

func readJournals(folder *workspace.Folder) (file journalFile) {
	if workspace.Load(folder, journalName, &file) != nil {
		file = journalFile{}
	}
	file.upgrade()
	return file
}

// newJournal opens a step's journal for one set of nodes.
func newJournal(folder *workspace.Folder, step *labs.Step) *journal {
	return &journal{folder: folder, step: step, attempt: rand.Text()[:8]}
}

func (j *journal) hasScript() bool { return j.step != nil && j.step.Script != "" }

// update fails silently: a folder that cannot be written is reported by every edit.
func (j *journal) update(change func(*journalFile, *stepJournal)) {
	_ = workspace.Update(j.folder, journalName, func(file *journalFile) {
		file.upgrade()
		if !j.hasScript() {
			change(file, new(stepJournal))
			return
		}
		own := file.Steps[j.step.ID]
		change(file, &own)
		file.Steps[j.step.ID] = own
	})
}

// scriptName is the file that the step runs, which its own folder may replace.
func (j *journal) scriptName() string {
	step := j.step
	if laid := step.Files + "/" + step.Script; step.Files != "" {
		if _, err := j.folder.Read(laid); err == nil {
			return laid
		}
	}
	return step.Script
}

func (j *journal) script() []byte {
	data, _ := j.folder.Read(j.scriptName())
	return data
}

func (j *journal) add(t tried) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fresh = j.fresh || t.Fresh
	if len(t.ByHand) == 0 && !slices.ContainsFunc(parse(t.Text), func(s statement) bool { return s.kind != interactive }) {
		return
	}
	t.Fresh, t.Attempt, j.fresh = j.fresh, j.attempt, false
	j.update(func(file *journalFile, own *stepJournal) {
		all := append(own.Tried, t)
		own.Tried = latest(all, tried.size)
		own.Saved = max(own.Saved-(len(all)-len(own.Tried)), 0)
		file.History = latest(slices.Compact(append(file.History, t.Text)), func(text string) int { return len(text) })
		if j.hasScript() {
			file.Step = j.step.ID
		}
	})
}

func (t tried) size() int {
	size := len(t.Text) + len(t.Dir) + len(t.After) + len(strings.Join(slices.Concat(t.Edited, t.Removed), ""))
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

// removedFromFolder notes that deletions were made in the folder, so that no script needs to make them.
func (j *journal) removedFromFolder(removals []removal) {
	j.update(func(_ *journalFile, own *stepJournal) {
		for i := range own.Tried {
			for _, r := range removals {
				if t := &own.Tried[i]; t.Attempt == j.attempt && slices.Contains(t.Removed, r.name) {
					t.Edited, t.Removed = append(t.Edited, r.name), slices.DeleteFunc(t.Removed, func(name string) bool { return name == r.name })
				}
			}
		}
	})
}
