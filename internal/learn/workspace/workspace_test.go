package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/grader"
)

func started(t *testing.T) *Folder {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	f, _, err := Start("../../../examples/web-config", t.TempDir(), Options{Learner: "ada"})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteStaysInTheSubmission(t *testing.T) {
	f, outside := started(t), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(f.Dir, "out")))
	must(t, os.Symlink("site.yml", filepath.Join(f.Dir, "alias")))
	for _, name := range []string{"", ".", "../x", "a/../../x", filepath.Join(outside, "x"), "out/x", "alias", "a\x00b", ".git/config", "a/.Git./x", ".labctl/folder.json", "x.tfstate"} {
		if f.Write(name, []byte("x")) == nil || f.Remove(name) == nil {
			t.Errorf("%q was not refused", name)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

func TestFingerprintFollowsTheSubmission(t *testing.T) {
	f := started(t)
	for name, counts := range map[string]bool{"site.yml": true, "a/new": true, ".site.yml.swp": false, "site.yml~": false, "x.tfstate": false, ".labctl/x": false} {
		before := f.Fingerprint()
		must(t, f.write(name, []byte("changed")))
		if changed := f.Fingerprint() != before; changed != counts {
			t.Errorf("writing %s: changed is %t", name, changed)
		}
	}
}

func TestMarkerAsPeopleSaveIt(t *testing.T) {
	f := started(t)
	at := filepath.Join(f.Dir, OwnDir, markerName)
	clean, err := os.ReadFile(at)
	must(t, err)
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(string(clean), "\n", "\r\n"): "",
		`{"format": 2, "lab": []}`:                                 "upgrade labctl",
		string(clean[:20]):                                         "is damaged",
		"":                                                         "is damaged",
		`{"format": 1, "lab": "/no/such/lab"}`:                     "has moved",
	} {
		must(t, os.WriteFile(at, []byte(text), 0o644))
		got, err := Open(filepath.Join(f.Dir, "steps"), "")
		if want == "" && (err != nil || got.Learner != "ada") || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestPartialProgressOnlyAdvances(t *testing.T) {
	f := started(t)
	record := func(statuses ...grader.Status) string {
		var result grader.Result
		for i, status := range statuses {
			result.Steps = append(result.Steps, grader.StepResult{ID: f.Lab.Steps[i].ID, Status: status})
		}
		f.Record(result)
		return Known(t.TempDir())["web-config"].Next
	}
	const pass, fail = grader.Passed, grader.Failed
	if got := []string{record(pass, pass), record(pass), record(fail, pass, fail, fail), record(pass, pass, pass, pass)}; strings.Join(got, ",") != "repair,repair,converge," {
		t.Errorf("the next steps were %q", got)
	}
}

func TestParseLang(t *testing.T) {
	for text, want := range map[string]string{"ja_JP.UTF-8": "ja", "JA": "ja", "en-GB": "en", "C.UTF-8": "", "POSIX": "", "../x": "", "": ""} {
		if got, _ := ParseLang(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestSolutionShowsWhatAStepChanges(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	lab := t.TempDir()
	step := "[[steps]]\nid = '%s'\nfiles = 'steps/%[1]s'\nchecks = [{type = 'file', path = 'list'}]\n"
	must(t, os.CopyFS(lab, fstest.MapFS{
		"lab.toml":                {Data: []byte("format = 1\ntitle = 'T'\n" + fmt.Sprintf(step, "one") + fmt.Sprintf(step, "two"))},
		"starter/list":            {Data: []byte("a\n")},
		"solution/steps/one/list": {Data: []byte("a\nb\n")},
		"solution/steps/two/list": {Data: []byte("a\nb\nc\n")},
	}))
	f, _, err := Start(lab, t.TempDir(), Options{})
	must(t, err)
	must(t, f.Write("steps/one/list", []byte("a\r\nb\r\n")))
	if same, err := f.Solution(f.Lab.Step("one")); len(same) > 0 || err != nil {
		t.Errorf("line endings alone give %v, %v", same, err)
	}
	got, err := f.Solution(f.Lab.Step("two"))
	must(t, err)
	if len(got) != 1 || !strings.HasSuffix(got[0].Diff, "--- a/steps/one/list\n+++ b/steps/two/list\n@@ -1,2 +1,3 @@\n a\n b\n+c\n") {
		t.Errorf("got %v", got)
	}
}
