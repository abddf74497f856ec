package report

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"labctl/grader"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	isolate(t)
	for _, name := range []string{"CLASSROOM", "SUBMISSION_TAG", "COMMIT_URL", "RELEASE_URL"} {
		t.Setenv(name, strings.ToLower(name))
	}
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			var got strings.Builder
			section := func(title string, options Options, results ...grader.Result) {
				fmt.Fprintf(&got, "-- %s --\n%s", title, changing.ReplaceAllString(render(t, f.name, options, results...), "CHANGING"))
			}
			if f.single || slices.Contains([]string{"terminal", "markdown"}, f.name) {
				for _, result := range class() {
					section(result.Submission, Options{}, result)
				}
			}
			if !f.single {
				section("class", Options{}, class()...)
			}
			if f.check != nil {
				section("with a roster", Options{Roster: "testdata/roster.csv", Assignment: "Web (12)"}, class()...)
			}
			if f.name == "terminal" {
				section("verbose", Options{Verbose: true, ShowHidden: true}, wrong())
				t.Setenv("COLUMNS", "44")
				section("narrow", Options{}, wrong())
			}
			path := filepath.Join("testdata", f.name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != got.String() {
				t.Errorf("%v\n%s", err, udiff.Unified(path, "got", string(want), got.String()))
			}
		})
	}
}

func TestHiddenChecksStayHidden(t *testing.T) {
	isolate(t)
	for _, f := range formats {
		result := wrong()
		result.Steps = result.Steps[2:]
		result.Steps[0].Checks[0] = pass("the mode is 0755", 1)
		if f.name != "canvas" && f.name != "csv" && !strings.Contains(render(t, f.name, Options{ShowHidden: true}, result), "SECRET") {
			t.Errorf("%s: ShowHidden shows nothing", f.name)
		}
		out := render(t, f.name, Options{Verbose: true}, result)
		if !f.keepsHidden && strings.Contains(out, "SECRET") {
			t.Errorf("%s gives a hidden check away:\n%s", f.name, out)
		}
		if result.Steps[0].Checks[1].Message != "SECRET message" {
			t.Errorf("%s changed the caller's result", f.name)
		}
	}
}

func TestAHiddenChecksErrorStaysHidden(t *testing.T) {
	isolate(t)
	result := graded("ada", func(r *grader.Result) {
		step := &r.Steps[2]
		step.Checks[1].Status, step.Checks[1].Message = grader.Error, "SECRET"
		step.Status, step.Message, r.Message = grader.Error, "SECRET", "SECRET"
	})
	for _, f := range formats {
		forStaff := f.name == "json" || f.name == "html"
		if out := render(t, f.name, Options{Verbose: true}, result); strings.Contains(out, "SECRET") != forStaff {
			t.Errorf("%s:\n%s", f.name, out)
		}
	}
}

func TestWhatCouldNotBeGradedKeepsItsPlace(t *testing.T) {
	isolate(t)
	result := ungraded()
	result.Steps[1].File, result.Steps[1].Line = "site.yml", 3
	for format, want := range map[string]string{"terminal": "site.yml:3: The node", "github": "::warning file=class/sam/site.yml,line=3,"} {
		if out := render(t, format, Options{}, result); strings.Count(out, want) != 1 {
			t.Errorf("%s should say %q once:\n%s", format, want, out)
		}
	}
}

func TestGradebooksSayWhomTheyLeaveOut(t *testing.T) {
	var told []string
	render(t, "moodle", Options{Roster: "testdata/roster.csv", Notify: func(m string) { told = append(told, m) }}, class()...)
	want := []string{"Left out of the gradebook (could not be graded): Lee, Sam.", "Left out of the gradebook (no submission): Diaz, Max."}
	if !slices.Equal(told, want) {
		t.Errorf("got %q, want %q", told, want)
	}
}

func TestRefusals(t *testing.T) {
	roster := Options{Roster: "testdata/roster.csv"}
	for _, c := range []struct {
		format  string
		options Options
		names   []string
		want    string
	}{
		{"jnuit", Options{}, nil, `Did you mean "junit"?`},
		{"gradescope", Options{}, []string{"a", "b"}, "holds one submission, and there are 2"},
		{"json", Options{Assignment: "Web"}, nil, "goes with --format canvas, moodle or csv"},
		{"canvas", roster, []string{"stranger", "another"}, `no learner for "stranger"`},
	} {
		var results []grader.Result
		for _, name := range c.names {
			results = append(results, grader.Result{Lab: "web", Submission: name})
		}
		for _, err := range []error{Check(c.format, slices.Values(results), c.options), Write(io.Discard, c.format, slices.Values(results), c.options)} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s %q: got %v, want %q", c.format, c.names, err, c.want)
			}
		}
	}
}

func TestGitHubSummaryAndPaths(t *testing.T) {
	isolate(t)
	workspace := t.TempDir()
	summary := filepath.Join(workspace, "summary.md")
	t.Setenv("GITHUB_WORKSPACE", workspace)
	t.Setenv("GITHUB_STEP_SUMMARY", summary)
	result := wrong()
	result.Submission = filepath.Join(workspace, "a,b")
	if log := render(t, "github", Options{}, result); !strings.Contains(log, "\n::error file=a%2Cb/site.yml,line=12,") {
		t.Errorf("no annotation at the file:\n%s", log)
	}
	render(t, "github", Options{}, passed())
	got, _ := os.ReadFile(summary)
	if err := os.MkdirAll(filepath.Join(result.Submission, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	if log := render(t, "github", Options{}, result); !strings.Contains(log, "\n::error file=site.yml,line=12,") {
		t.Errorf("no annotation from the top of the repository:\n%s", log)
	}
	if want := render(t, "markdown", Options{}, result) + render(t, "markdown", Options{}, passed()); string(got) != want {
		t.Errorf("summary:\n%s\nwant:\n%s", got, want)
	}
}

func TestSizeLimits(t *testing.T) {
	isolate(t)
	noisy := wrong()
	noisy.Steps[1].Output, noisy.Steps[1].Checks[0].Message = strings.Repeat("\x00\"", 1<<20), strings.Repeat("<", 1<<20)
	if size := len(render(t, "prairielearn", Options{}, noisy)); size > 1e6 {
		t.Errorf("prairielearn takes %d bytes", size)
	}
	crowd := slices.Repeat([]grader.Result{wrong()}, 9000)
	if out := render(t, "markdown", Options{}, crowd...); len(out) > 1<<20 || !strings.Contains(out, "left out for its size") {
		t.Errorf("the summary takes %d bytes", len(out))
	}
	if out := render(t, "html", Options{}, crowd[:101]...); strings.Contains(out, "is a directory") || !strings.Contains(out, "the mode is 0755") {
		t.Error("a large class's page should list the checks of failed steps only")
	}
	if n := strings.Count(render(t, "github", Options{}, crowd[:30]...), "\n::error"); n != annotationsKept {
		t.Errorf("%d annotations", n)
	}
}

func TestCausesAreGrouped(t *testing.T) {
	other := wrong()
	other.Steps[1].Checks[0].Message, other.Steps[1].Checks[0].Line = `The task "mkdir" changed web1 again.`, 7
	var got []string
	class, err := survey(slices.Values([]grader.Result{unparsable(), wrong(), other, ungraded()}), "", true)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range class.Labs[0].Causes() {
		got = append(got, fmt.Sprint(c.Count, " ", c.Step))
	}
	if want := []string{"2 もう一度実行する", "2 Repair a mode", "2 Repair a mode", "1 Describe the state"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
