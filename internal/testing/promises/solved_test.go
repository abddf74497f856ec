package promises

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"labctl/grader"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

// Each archive is a solved folder of a built-in lab. Its first line is the grade that 4ee6f07 gave it.
func TestFoldersSolvedWithTheReleaseKeepFullMarks(t *testing.T) {
	paths, _ := filepath.Glob("testdata/4ee6f07-solved/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no solved folders")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.TrimSpace(string(archive.Comment))
			name, _, _ := strings.Cut(want, ":")
			lab, err := labs.Find(name, labs.Options{})
			if err != nil {
				t.Fatal(err)
			}
			runtime := cmp.Or(lab.Runtime, "sandbox")
			if runtime == "docker" {
				need.Thorough(t)
			}
			nodetest.Need(t, runtime)
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			files, err := lab.ReadSubmission(os.DirFS(dir))
			if err != nil {
				t.Fatal(err)
			}
			result := nodetest.Grade(t, runtime, lab, files)
			got := fmt.Sprintf("%s: %d points in %s", name, result.Score, strings.Join(lab.StepIDs(), " "))
			if got != want || result.Status != grader.Passed {
				t.Errorf("the folder is %s\n got %s\nwant %s", result.Status, got, want)
			}
		})
	}
}
