package batch

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"labctl/grader"
)

// fake grades by name, and remembers what it was asked.
type fake struct {
	mutex   sync.Mutex
	graded  []string
	changed string
	output  string
	during  func(path string)
}

func (f *fake) Grade(_ context.Context, path string) grader.Result {
	f.mutex.Lock()
	f.graded = append(f.graded, path)
	f.mutex.Unlock()
	if f.during != nil {
		f.during(path)
	}
	result := grader.Result{Format: 1, Lab: "web", Status: grader.Passed, Score: 1, MaxScore: 1, Steps: []grader.StepResult{{Output: f.output}}}
	if strings.HasPrefix(path, "wrong") {
		result.Status, result.Score = grader.Failed, 0
	}
	return result
}

func (f *fake) Ungraded(_, why string) grader.Result {
	return grader.Result{Format: 1, Lab: "web", Status: grader.Error, MaxScore: 1, Message: why}
}

func (f *fake) Current(path string, earlier grader.Result) (grader.Result, bool) {
	return earlier, path != f.changed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(ctx context.Context, class Class, path string, resume bool) Outcome {
	class.Journal = must(OpenJournal(path, resume))
	defer class.Journal.Close()
	outcome := must(class.Run(ctx))
	return must(outcome, class.Journal.Finish(outcome.Results))
}

func statuses(results *Results) string {
	var all []string
	for result := range results.All() {
		all = append(all, result.Submission+":"+string(result.Status))
	}
	return strings.Join(all, " ")
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoredAtOnceAndReportedInOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.jsonl")
	var stream bytes.Buffer
	third := make(chan struct{})
	g := &fake{during: func(name string) {
		switch name {
		case "slow":
			<-third
		case "bug":
			expect(t, strings.Count(string(must(os.ReadFile(path))), `"submission":"wrong"`), 1)
			close(third)
			panic("oops")
		}
	}}
	outcome := run(t.Context(), Class{Paths: []string{"slow", "wrong", "bug"}, Grader: g, Jobs: 2, Stream: &stream}, path, false)
	expect(t, statuses(outcome.Results), "slow:passed wrong:failed bug:error")
	expect(t, outcome.Status(), grader.Error)
	expect(t, stream.String(), string(must(os.ReadFile(path))))
}

func TestInterruptAndResume(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.jsonl")
	paths := []string{"a", "wrong1", "wrong2", "d"}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	g := &fake{during: func(name string) {
		if name == "wrong2" {
			interrupt()
		}
	}}
	expect(t, statuses(run(ctx, Class{Paths: paths, Grader: g}, path, true).Results), "a:passed wrong1:failed wrong2:error d:error")
	// Interrupted again at once, it must keep what it had.
	expect(t, statuses(run(ctx, Class{Paths: paths, Grader: g}, path, true).Results), "a:passed wrong1:failed wrong2:error d:error")

	g = &fake{changed: "a"}
	outcome := run(t.Context(), Class{Paths: paths, Grader: g}, path, true)
	expect(t, strings.Join(g.graded, " "), "a wrong2 d")
	expect(t, outcome.Reused, 1)
	merged, gaps, err := Merge([]string{path})
	expect(t, statuses(must(merged, err)), "a:passed wrong1:failed wrong2:failed d:passed")
	expect(t, len(gaps), 0)
	expect(t, run(t.Context(), Class{Paths: paths[:1], Grader: g}, path, true).Dropped, 3)
}

func TestResumeFromEveryTear(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.jsonl")
	class := Class{Paths: []string{"a", "b"}, Grader: &fake{output: "設定\n"}}
	run(t.Context(), class, path, false)
	whole := must(os.ReadFile(path))
	for cut := range whole {
		for _, zeros := range []string{"", "\x00\x00"} {
			s, err := scan(strings.NewReader(string(whole[:cut])+zeros), path, true)
			if want := bytes.Count(whole[:cut+1], []byte("\n")); err != nil || len(s.entries) != want {
				t.Fatalf("cut at %d: %d results, want %d; %v", cut, len(s.entries), want, err)
			}
		}
	}
	must(0, os.WriteFile(path, whole[:len(whole)-9], 0o644))
	expect(t, run(t.Context(), class, path, true).Reused, 1)
	expect(t, string(must(os.ReadFile(path))), string(whole))
}

func TestResumeLeavesOtherFilesAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	for _, text := range []string{"my notes", `{"name":"x"}`, `{"format":1,}`, `{"format":2,"steps":7}`} {
		must(0, os.WriteFile(path, []byte(text), 0o644))
		if _, err := OpenJournal(path, true); err == nil || string(must(os.ReadFile(path))) != text {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAJournalThatCannotBeWrittenStillGivesAReport(t *testing.T) {
	journal := ScratchJournal()
	defer journal.Close()
	defer journal.file.Close()
	g := &fake{during: func(name string) {
		if name == "b" {
			journal.file = must(os.Open(os.DevNull)) // only for reading
		}
	}}
	outcome := must(Class{Paths: []string{"a", "b", "c"}, Grader: g, Journal: journal}.Run(t.Context()))
	expect(t, statuses(outcome.Results), "a:passed b:passed c:passed")
}

func TestMerge(t *testing.T) {
	t.Chdir(t.TempDir())
	class := []string{"e", "d", "c", "b", "a"}
	shard := func(file, which string, paths []string) string {
		mine, mark, err := Split(paths, which)
		run(t.Context(), Class{Paths: must(mine, err), Shard: mark, Grader: &fake{}}, file, false)
		return string(must(os.ReadFile(file)))
	}
	one, two := shard("1", "1/2", class), shard("2", "2/2", class)
	shard("third", "2/3", class)
	shard("other", "2/2", class[1:])
	shard("lone1", "1/2", class[:1])
	shard("lone2", "2/2", class[:1])
	for name, text := range map[string]string{
		"torn": one[:len(one)-5], "bom": "\ufeff" + strings.ReplaceAll(two, "\n", "\r\n"), "pretty": strings.ReplaceAll(two, ",", ",\n  "),
		"newer": `{"format":2,"score":"A"}`, "lab": strings.ReplaceAll(two, "web", "db"), "junk": one[:20] + "\n" + one, "regraded": one + one,
		"edited": strings.ReplaceAll(two, `"lab"`, `"lab_digest":"x","lab"`), "moved": strings.ReplaceAll(two, `"submission":"`, `"submission":"x/`),
	} {
		must(0, os.WriteFile(name, []byte(text), 0o644))
	}
	const all = "a:passed b:passed c:passed d:passed e:passed []"
	for files, want := range map[string]string{
		"2 1": all, "1 bom": all, "1 pretty": all,
		"lone1":       "e:passed []",
		"lone1 lone2": "e:passed []",
		"lone2":       "There are no results",
		"1":           "Shard 2/2 is missing, with 2 of the 5",
		"torn 2":      "Shard 1/2 is missing 1 of its 3 results",
		"1 2 2":       "Shard 2/2 is doubled",
		"1 2 moved":   "Shard 2/2 is doubled",
		"1 third":     "Split the class the same way",
		"1 other":     "different lists of submissions",
		"1 lab":       "web: Shard 2/2 is missing",
		"1 edited":    "different copies of the lab",
		"regraded 2":  "finish it with labctl grade --resume",
		"newer":       "upgrade labctl",
		"junk":        "entry 1 is not a result",
	} {
		results, gaps, err := Merge(strings.Fields(files))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(statuses(results), " ", gaps)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}

func TestShardsCoverTheClassOnce(t *testing.T) {
	class := strings.Split("gfedcba", "")
	for of := 1; of <= 9; of++ {
		var all []string
		for index := 1; index <= of; index++ {
			mine, mark, err := Split(class, fmt.Sprintf("%d/%d", index, of))
			expect(t, len(must(mine, err)), share(*mark, index))
			all = append(all, mine...)
		}
		slices.Sort(all)
		expect(t, strings.Join(all, ""), "abcdefg")
	}
	for _, bad := range []string{"0/2", "3/2", "2", "a/b", "1/2/3"} {
		if _, _, err := Split(class, bad); err == nil {
			t.Errorf("--shard %s was taken", bad)
		}
	}
}

func TestTranscriptsStayOnDisk(t *testing.T) {
	paths := make([]string, 200)
	for i := range paths {
		paths[i] = fmt.Sprint(i)
	}
	outcome := run(t.Context(), Class{Paths: paths, Grader: &fake{output: strings.Repeat("x", 50<<10)}, Jobs: 2}, filepath.Join(t.TempDir(), "r"), false)
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > 5<<20 {
		t.Errorf("%d bytes are held for 10 MB of results", memory.HeapAlloc)
	}
	expect(t, len(outcome.entries), 200)
}

func TestBar(t *testing.T) {
	t.Setenv("COLUMNS", "36")
	t.Setenv("NO_COLOR", "1")
	var screen strings.Builder
	bar := NewBar(&screen, 4)
	bar.Add(grader.Passed, true)
	screen.Reset()
	bar.Add(grader.Error, true)
	expect(t, screen.String(), "\r██████░░░░░░ 2/4  ✓ 1  ✗ 0  ? 1\x1b[K")
}
