package workspace

import (
	"os"
	"path/filepath"

	"labctl/grader"
	"labctl/internal/base/atomicfile"
	"labctl/labs"
)

const progressName = "progress.json"

// Progress is the last grade of a folder, kept for display. No grade ever rests on it.
type Progress struct {
	Format   int    `json:"format"`
	Dir      string `json:"-"`
	Score    int    `json:"score"`
	MaxScore int    `json:"max_score"` // 0 until the folder has been graded
	Passed   int    `json:"passed"`    // steps
	Next     string `json:"next"`      // the first unfinished step; empty once all pass
	Digest   string `json:"digest"`    // of the submission and the lab that were graded
}

// Done reports whether every step passed.
func (p Progress) Done() bool { return p.Passed > 0 && p.Next == "" }

// Record remembers a result. A result of only the first steps is kept if it passes more of them than the last.
// Progress is a convenience, so failing to write it is no error.
func (f *Folder) Record(result grader.Result) {
	p := Progress{Format: Format, Dir: f.Dir, Score: result.Score, MaxScore: result.MaxScore, Digest: result.SubmissionDigest + result.LabDigest}
	for _, step := range result.Steps {
		if step.Status == grader.Passed {
			p.Passed++
		} else if p.Next == "" {
			p.Next = step.ID
		}
	}
	old, partial := f.Progress(), len(result.Steps) < len(f.Lab.Steps)
	if partial && p.Next == "" {
		p.Next, p.Digest = f.Lab.Steps[len(result.Steps)].ID, ""
	}
	if result.Status != grader.Error && old != p && (!partial || p.Passed > old.Passed) {
		_ = Store(f, progressName, p)
		f.register()
	}
}

// Progress is what Record last remembered.
func (f *Folder) Progress() Progress { return progressIn(f.Dir) }

func progressIn(dir string) Progress {
	var p Progress
	if load(dir, progressName, &p) != nil {
		p = Progress{}
	}
	p.Dir = dir
	return p
}

// Unfinished is the first step that does not pass, or nil if all do. It is known only if the files are
// as they were when last graded.
func (f *Folder) Unfinished() (step *labs.Step, known bool) {
	p := f.Progress()
	submission, err := f.Submission()
	digest, _ := f.Lab.Digest()
	return f.Lab.Step(p.Next), err == nil && p.Digest == submission.Files.Digest()+digest
}

// userFile is a file of labctl's in the user's cache.
func userFile(name ...string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "labctl", filepath.Join(name...)), err
}

func writeUserFile(data []byte, name ...string) {
	if at, err := userFile(name...); err == nil && os.MkdirAll(filepath.Dir(at), 0o755) == nil {
		_ = atomicfile.Write(at, data, 0o644)
	}
}

// register notes this as the folder in which its lab was last worked on.
func (f *Folder) register() { writeUserFile([]byte(f.Dir), "folders", f.Lab.Name) }

// Known finds started folders, by their labs' names: the one in which each lab was last worked on,
// unless there is one for it at or just below near.
func Known(near string) map[string]Progress {
	var dirs []string
	if index, err := userFile("folders"); err == nil {
		entries, _ := os.ReadDir(index)
		for _, entry := range entries {
			if dir, err := os.ReadFile(filepath.Join(index, entry.Name())); err == nil {
				dirs = append(dirs, string(dir))
			}
		}
	}
	near, _ = filepath.Abs(near)
	entries, _ := os.ReadDir(near)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(near, entry.Name()))
		}
	}
	known := map[string]Progress{}
	for _, dir := range append(dirs, near) {
		if m := (marker{}); load(dir, markerName, &m) == nil {
			known[filepath.Base(m.Lab)] = progressIn(dir)
		}
	}
	return known
}

// Hints lists the step's hints that have been shown so far.
func (f *Folder) Hints(step *labs.Step) []string {
	var m marker
	_ = Load(f, markerName, &m)
	return step.Hints[:max(0, min(m.Hints[step.ID], len(step.Hints)))]
}

// NextHint shows one more of the step's hints, if one is left, and lists all that have been shown.
func (f *Folder) NextHint(step *labs.Step) ([]string, error) {
	defer lockChanges(f.Dir)()
	var m marker
	if err := Load(f, markerName, &m); err != nil {
		return nil, err
	}
	shown := len(f.Hints(step))
	if shown == len(step.Hints) {
		return step.Hints, nil
	}
	if m.Hints == nil {
		m.Hints = map[string]int{}
	}
	m.Hints[step.ID] = shown + 1
	return step.Hints[:shown+1], Store(f, markerName, m)
}
