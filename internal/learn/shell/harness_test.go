package shell

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"labctl/grader"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/wire"
	"labctl/internal/testing/nodetest"
)

// testLab has a step that makes outputs, one with a folder of its own, and one with neither folder nor command.
const testLab = `format = 1
title = "Test"
generated = ["*.state"]
limits = { submission = "64KB" }
[nodes.web]

[[steps]]
id = "make"
run = "echo made > out.txt; echo 1 > x.state"
checks = [{ type = "file", path = "notes.txt" }]

[[steps]]
id = "layer"
files = "steps/layer"
hints = ["Nudge.", "Push."]
checks = [{ type = "file", path = "notes.txt", contains = "layered" }]

[[steps]]
id = "typed"
script = "steps/typed.sh"
checks = [
  { type = "file", node = "web", path = "/tmp/done" },
  { type = "answer", id = "why", question = "Why?", accept = ["because"], explanation = "Quite so." },
]
`

func TestMain(m *testing.M) {
	nodetest.KeepImages()
	cache, err := os.MkdirTemp("", "labctl-test-")
	if err != nil || os.Setenv("XDG_CACHE_HOME", cache) != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	m.Run()
}

func writeFiles(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		at := filepath.Join(dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(at), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(at, []byte(pairs[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func startFolder(t *testing.T) *workspace.Folder {
	t.Helper()
	lab := t.TempDir()
	writeFiles(t, lab, "lab.toml", testLab, "starter/notes.txt", "first\n", "starter/other.txt", "other\n", "starter/steps/typed.sh", "# Yours.\n")
	folder, _, err := workspace.Start(lab, t.TempDir(), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// learner types in a shell, and looks at the screen and the folder.
type learner struct {
	t      *testing.T
	folder *workspace.Folder
	live   *Live
	keys   io.Writer
	hangUp func()
	editor func(path string) error

	mu     sync.Mutex
	screen strings.Builder
	read   int
}

func sitDown(t *testing.T, runtime, step string) *learner {
	t.Helper()
	t.Parallel()
	return sitDownAt(t, startFolder(t), runtime, step)
}

func sitDownAt(t *testing.T, folder *workspace.Folder, runtime, step string) *learner {
	t.Helper()
	l := &learner{t: t, folder: folder}
	checker := &workspace.Checker{Folder: l.folder, Grader: nodetest.Grader(t, runtime, l.folder.Lab), Once: true}
	var err error
	if l.live, err = Open(t.Context(), checker, Options{Step: step}); err != nil {
		t.Fatal(err)
	}
	in, keys := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	var attached sync.WaitGroup
	attached.Go(func() {
		_, _ = l.live.Attach(ctx, Terminal{In: in, Out: l, Size: wire.Size{Rows: 50, Cols: 500}, Term: "dumb", Plain: true,
			Edit: func(path string) error { return l.editor(path) }})
	})
	l.keys, l.hangUp = keys, func() { cancel(); attached.Wait() }
	t.Cleanup(func() {
		l.hangUp()
		l.live.Close()
		_, _ = keys.Close(), checker.Close()
	})
	l.await(prompt)
	return l
}

const prompt = "control:/workspace$ "

func (l *learner) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.screen.Write(data)
}

func (l *learner) until(what string, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.t.Fatalf("waited in vain for %s. The screen:\n%s", what, l.screen.String())
		}
	}
}

// await returns what the screen has shown since the last call, up to a text, with its spacing made even.
func (l *learner) await(text string) (shown string) {
	l.t.Helper()
	l.until(text, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		before, _, found := strings.Cut(l.screen.String()[l.read:], text)
		if found {
			shown, l.read = before, l.read+len(before)+len(text)
		}
		return found
	})
	return strings.Join(strings.Fields(shown), " ")
}

func (l *learner) send(line string) { _, _ = io.WriteString(l.keys, line+"\r") }

// run types a line, and requires each text in what comes before the next prompt.
func (l *learner) run(line string, want ...string) string {
	l.t.Helper()
	l.send(line)
	shown := strings.TrimPrefix(l.await(prompt), strings.Join(strings.Fields(line), " "))
	for _, text := range want {
		if !strings.Contains(shown, text) {
			l.t.Fatalf("%s showed %q, without %q", line, shown, text)
		}
	}
	return shown
}

const absent = "<absent>"

func (l *learner) file(name string) string {
	data, err := os.ReadFile(filepath.Join(l.folder.Dir, name))
	if err != nil {
		return absent
	}
	return string(data)
}

// has requires pairs of path and content in the folder.
func (l *learner) has(pairs ...string) {
	l.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := l.file(pairs[i]); got != pairs[i+1] {
			l.t.Errorf("%s holds %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func (l *learner) hasKept(content string) {
	l.t.Helper()
	entries, _ := os.ReadDir(filepath.Join(l.folder.Dir, ".labctl", "kept"))
	for _, entry := range entries {
		if l.file(".labctl/kept/"+entry.Name()) == content {
			return
		}
	}
	l.t.Errorf("no copy of %q among %v", content, entries)
}

func (l *learner) grade(submission grader.Submission) grader.Result {
	return l.live.currentChecker().Try(l.t.Context(), submission, nil)
}
