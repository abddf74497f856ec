package workbench

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/learn/workspace"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
	"labctl/runner"
)

const springTerm = `format = 1
title = "Spring term"
title_ja = "春学期"
labs = [
  { lab = "state-drift", due = 2020-02-01T23:59:00+09:00 },
  { lab = "variable-precedence", due = 2999-02-01T23:59:00+09:00 },
  { lab = "./garden" },
]
`

// serveCourse serves a started course.
func serveCourse(t *testing.T, lang string) *site {
	t.Helper()
	source, dir := t.TempDir(), t.TempDir()
	if err := os.CopyFS(source, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(source, labs.CourseFileName), []byte(springTerm), 0o644); err != nil {
		t.Fatal(err)
	}
	course, err := labs.FindCourse(source, labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	handout := workspace.Handout{Course: course, Titles: map[string]string{"en": course.Title, "ja": "春学期"}}
	if _, _, err := workspace.StartCourse(handout, dir, workspace.Options{}); err != nil {
		t.Fatal(err)
	}
	return serveWith(t, Options{Dir: dir, Lang: lang, Nodes: runner.Options{Runtime: "sandbox"}})
}

func TestACoursesFolderShowsThatCourseInOrder(t *testing.T) {
	t.Parallel()
	s := serveCourse(t, "en")
	if err := os.RemoveAll(s.path("variable-precedence")); err != nil {
		t.Fatal(err)
	}
	all := decode[catalogue](t, s.call(200, "GET", "api/labs", ""))
	if len(all.Labs) != 3 || all.Title != "Spring term" || all.Next != "state-drift" {
		t.Fatalf("got %+v", all)
	}
	if late := all.Labs[0]; !late.Overdue || !late.Untouched || !strings.Contains(late.Due, "2020-02-01 23:59 +09:00") {
		t.Errorf("the first is %+v", late)
	}
	if gone := all.Labs[1]; gone.Overdue || !strings.Contains(gone.Problem, "labctl start") {
		t.Errorf("the second is %+v", gone)
	}
	if last := all.Labs[2]; last.ID != "garden" || last.Due != "" {
		t.Errorf("the third is %+v", last)
	}
}

func TestAFolderThatHoldsAnotherLabIsNotShownAsThatLab(t *testing.T) {
	t.Parallel()
	s := serveCourse(t, "en")
	if err := errors.Join(os.RemoveAll(s.path("state-drift")), os.Rename(s.path("garden"), s.path("state-drift"))); err != nil {
		t.Fatal(err)
	}
	all := decode[catalogue](t, s.call(200, "GET", "api/labs", ""))
	if first := all.Labs[0]; len(all.Labs) != 3 || first.Started || !strings.Contains(first.Problem, "was started as the lab garden") {
		t.Errorf("got %+v", all)
	}
}

// solve puts a built-in lab's solution into its folder.
func (s *site) solve(name string) *labs.Lab {
	s.Helper()
	lab, err := labs.Find(name, labs.Options{})
	if err != nil {
		s.Fatal(err)
	}
	folder, err := workspace.Open(s.path(name), "")
	solution, unread := lab.Solution()
	if err != nil || unread != nil {
		s.Fatal(err, unread)
	}
	for path, file := range solution {
		if !file.Dir {
			if err := folder.Write(path, file.Data); err != nil {
				s.Fatal(err)
			}
		}
	}
	return lab
}

// startLabForDocker adds a lab that cannot run on the sandbox.
func (s *site) startLabForDocker() {
	s.Helper()
	lab := nodetest.Lab(s, "runtime = 'docker'\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	if _, _, err := workspace.StartCopy(lab, s.path("barge"), workspace.Options{}); err != nil {
		s.Fatal(err)
	}
}

func TestEveryViewOfACourseFitsItsWindow(t *testing.T) {
	t.Parallel()
	need.Thorough(t)
	nodetest.Need(t, "sandbox")
	for lang, title := range map[string]string{"en": "Spring term", "ja": "春学期"} {
		t.Run(lang, func(t *testing.T) {
			s := serveCourse(t, lang)
			s.startLabForDocker()
			b := browseSite(s)
			view := func(name string) { b.view(lang + "-" + name) }
			pictures := func(lab string, kinds ...string) {
				steps := b.solve(lab).Steps
				b.click("[data-lab=" + lab + "] button")
				b.click("[data-step=" + steps[1].ID + "]")
				b.find(".checks.passed")
				b.click("#checks")
				view(lab)
				b.click("[data-tab=output]")
				b.find(".output")
				view(lab + "-output")
				b.click("[data-tab=pictures]")
				for _, kind := range kinds {
					b.click(".switch [data-tab=" + kind + "]")
					b.find("[data-picture=" + kind + "]")
					view(kind)
				}
				b.click(".brand")
			}
			b.see("h1", title)
			b.click("[data-lab=barge] .obstacle")
			b.see("dialog", `runtime = "docker"`)
			view("obstacle")
			b.click("dialog button")
			b.write("variable-precedence/site.yml", "- hosts: web\n  name: \"Measure\n")
			b.click("[data-lab=variable-precedence] button")
			b.click("#next")
			b.see(".check .place", "site.yml:") // although the step's predictions have not been made
			view("syntax-error")
			b.click(".brand")
			pictures("variable-precedence", "ladder", "inventory", "tasks")
			b.click("#theme")
			pictures("state-drift", "state", "graph")
			b.click("#theme")
			b.find("[data-lab=garden] button.primary")
			view("course")
			b.click("#pack")
			b.see("dialog", ".zip")
			view("packed")
			b.click("dialog button")

			b.click("[data-lab=garden] button")
			b.find("article .notice") // of the hidden check
			view("introduction")
			b.click("#next")
			b.click("#hint")
			b.click("[data-tab=versions]")
			b.find(".hint")
			if b.eval("!!document.querySelector('#solution')") != "false" {
				t.Error("a handout offers its solution")
			}
			view("handout")
			b.click("#keys")
			b.see("dialog", "F1")
			view("keys")
		})
	}
}

func TestThePagePacksWhatHasBeenBegunAndWarnsOfDrafts(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	s := serveCourse(t, "en")
	s.call(400, "POST", "api/zip", "")
	s.write("garden/steps/plant.sh", "echo tulip > bed.txt")
	s.call(200, "PATCH", garden+"/drafts", `{"file:can.txt":{"text":"full"}}`)
	packed := decode[packedView](t, s.call(200, "POST", "api/zip", ""))
	for _, want := range []string{"not begun them: state-drift, variable-precedence", "1 of 3 points", "never saved"} {
		if !strings.Contains(packed.Scores, want) {
			t.Errorf("no %q in:\n%s", want, packed.Scores)
		}
	}
	zips, _ := filepath.Glob(s.path("*.zip"))
	if len(zips) != 1 || !strings.Contains(packed.Written, zips[0]) || !strings.Contains(s.read(filepath.Base(zips[0])), "garden/steps/plant.sh") {
		t.Errorf("it said %q, and wrote %v", packed.Written, zips)
	}
}
