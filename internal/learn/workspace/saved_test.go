package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAnswerGoesOnTheSheetThatIsGraded(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	f, _, err := Start("idempotence", t.TempDir(), Options{})
	must(t, err)
	// As a Japanese Notepad saves it, beside the starter's blank sheet.
	must(t, f.Write("answers.txt.txt", []byte("attribute: \x83\x82\x81\x5b\x83\x68\r\n")))
	must(t, f.Answer("lines", "二行"))
	if saved, _ := f.Read("answers.txt.txt"); string(saved) != "attribute: モード\nlines: 二行\n" {
		t.Errorf("the sheet is %q", saved)
	}
	if sheet := f.Answers(); sheet["attribute"].Text != "モード" || sheet["lines"].Text != "二行" {
		t.Errorf("the answers are %v", sheet)
	}
}

func TestASolutionIsHeldAgainstTheFileThatIsGraded(t *testing.T) {
	f := started(t)
	must(t, os.Rename(filepath.Join(f.Dir, "site.yml"), filepath.Join(f.Dir, "site.yaml")))
	solution, err := f.Lab.Solution()
	must(t, err)
	must(t, f.Write("site.yaml", append([]byte("# mine\n"), solution["site.yml"].Data...)))
	differences, err := f.Solution(&f.Lab.Steps[0])
	must(t, err)
	var diff string
	for _, difference := range differences {
		if strings.HasPrefix(difference.Path, "site.") {
			diff += difference.Diff
		}
	}
	if !strings.HasPrefix(diff, "--- a/site.yaml\n+++ b/site.yaml\n") || !strings.Contains(diff, "\n-# mine\n") || strings.Count(diff, "\n+") != 1 {
		t.Errorf("the diff is\n%s", diff)
	}
}

func TestALabMayMoveToAFolderOfAnotherName(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	before, after, work := filepath.Join(t.TempDir(), "web"), filepath.Join(t.TempDir(), "web (1)"), t.TempDir()
	must(t, os.CopyFS(before, os.DirFS("../../../examples/web-config")))
	f, _, err := Start(before, work, Options{})
	must(t, err)
	must(t, f.Write("site.yml", []byte("mine")))
	must(t, os.Rename(before, after))
	if _, _, err := Start("idempotence", work, Options{}); err == nil {
		t.Error("a built-in lab moved in")
	}
	_, _, err = Start(after, work, Options{})
	must(t, err)
	f, err = Open(work, "")
	must(t, err)
	if kept, _ := f.Read("site.yml"); string(kept) != "mine" || f.Lab.Name != "web (1)" {
		t.Errorf("site.yml is %q, in the lab %s", kept, f.Lab.Name)
	}
}
