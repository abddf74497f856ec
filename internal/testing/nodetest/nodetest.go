// Package nodetest helps tests run on real nodes, on each runtime.
package nodetest

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"labctl/grader"
	"labctl/internal/node/image"
	"labctl/internal/testing/need"
	"labctl/labs"
	"labctl/runner"
)

// Each runs a test once on the sandbox and once on Docker. Where the sandbox works, the repeat on
// Docker is for a thorough run.
func Each(t *testing.T, test func(t *testing.T, runtime string)) {
	t.Helper()
	for _, runtime := range []string{"sandbox", "docker"} {
		t.Run(runtime, func(t *testing.T) {
			if runtime == "docker" && os.Getenv("LABCTL_TEST_RUNTIME") == "" && try(t, "sandbox") == nil {
				need.Thorough(t)
			}
			Need(t, runtime)
			test(t, runtime)
		})
	}
}

var trials sync.Map // of func() error, by runtime

// Need ends a test unless the runtime can start a node with a user of its own.
func Need(t testing.TB, runtime string) {
	t.Helper()
	if only := os.Getenv("LABCTL_TEST_RUNTIME"); only != "" && only != runtime {
		t.Skipf("LABCTL_TEST_RUNTIME is %s", only)
	}
	if err := try(t, runtime); err != nil {
		need.Missing(t, "needs the %s runtime: %v", runtime, err)
	}
}

// NeedImages ends a test of a lab with images, packages or servers, unless it is a thorough run with
// LABCTL_IMAGE set: the first one fetches packages, which takes a minute.
func NeedImages(t testing.TB, runtime string, lab *labs.Lab) {
	t.Helper()
	if !runner.NeedsImages(lab) {
		return
	}
	need.Thorough(t)
	if os.Getenv("LABCTL_IMAGE") == "" {
		need.Missing(t, "needs an image: set LABCTL_IMAGE, as to debian:bookworm-slim")
	}
	if err := runner.Check(t.Context(), lab, runner.Options{Runtime: runtime}); err != nil {
		need.Missing(t, "%v", err)
	}
}

// KeepImages lets tests that move the user's cache go on using the images in it. Call it before the move.
func KeepImages() {
	if dir, err := image.CacheDir(""); err == nil && os.Getenv("LABCTL_TEST_THOROUGH") != "" {
		_ = os.Setenv("LABCTL_CACHE", dir)
	}
}

func try(t testing.TB, runtime string) error {
	lab := Lab(t, "[nodes.web]\nusers = ['guest']\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	trial, _ := trials.LoadOrStore(runtime, sync.OnceValue(func() error {
		r, err := runner.New(context.Background(), lab, runner.Options{Runtime: runtime})
		if err != nil {
			return err
		}
		return r.Close()
	}))
	return trial.(func() error)()
}

// Lab loads a lab from the text of its lab.toml, less format and title, and pairs of path and content.
func Lab(t testing.TB, text string, files ...string) *labs.Lab {
	t.Helper()
	folder := fstest.MapFS{labs.FileName: {Data: []byte("format = 1\ntitle = 'Test'\n" + text)}}
	for path, file := range Files(files...) {
		folder[path] = &fstest.MapFile{Data: file.Data}
	}
	lab, err := labs.Load(folder, "test", labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// Files makes a submission from pairs of path and content.
func Files(pairs ...string) labs.Files {
	files := labs.Files{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = labs.File{Data: []byte(pairs[i+1])}
	}
	return files
}

// Grader returns a grader that is closed when the test ends.
func Grader(t testing.TB, runtime string, lab *labs.Lab) *grader.Grader {
	t.Helper()
	NeedImages(t, runtime, lab)
	g, err := grader.New(t.Context(), lab, runner.Options{Runtime: runtime})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Close() })
	return g
}

// Grade replays one submission.
func Grade(t testing.TB, runtime string, lab *labs.Lab, files labs.Files) grader.Result {
	t.Helper()
	return Grader(t, runtime, lab).Grade(t.Context(), grader.Submission{Name: "test", Files: files})
}

// Expect holds every check of a result to its own title, by which a test's lab states what must happen:
// "fails: TEXT" or "passes: TEXT" for that status and a message with TEXT, and anything else for a pass.
func Expect(t testing.TB, result grader.Result) {
	t.Helper()
	for _, step := range result.Steps {
		for i, check := range step.Checks {
			want, text := grader.Passed, ""
			for prefix, status := range map[string]grader.Status{"passes: ": grader.Passed, "fails: ": grader.Failed, "error: ": grader.Error, "blocked: ": grader.Blocked} {
				if rest, found := strings.CutPrefix(check.Title, prefix); found {
					want, text = status, rest
				}
			}
			if check.Status != want || !strings.Contains(check.Message, text) {
				t.Errorf("step %s, check %d (%s): %s with %q; want %s with %q\noutput:\n%.2000s",
					step.ID, i+1, check.Type, check.Status, check.Message, want, text, step.Output)
			}
		}
	}
}
