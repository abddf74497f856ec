package labs

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

const smallLab = `format = 1
title = "Small"
seed = "s"
[parameters]
port = { min = 1000, max = 9000 }
[[steps]]
id = "one"
run = "true"
checks = [{ type = "file", path = "a" }]
`

func courseFolder(text string) fstest.MapFS {
	return fstest.MapFS{
		"course.toml": {Data: []byte(text)}, "web/lab.toml": {Data: []byte(smallLab)}, "web/solution/a": {Data: []byte("secret")},
		".git/lab.toml":    {Data: []byte(smallLab)},
		"old/Web/lab.toml": {Data: []byte(smallLab)}, "broken/lab.toml": {Data: []byte("format = 1\ntitel = 1\n")},
	}
}

func TestCourseFaults(t *testing.T) {
	const head = "format = 1\ntitle = \"T\"\n[[labs]]\n"
	for text, want := range map[string]string{
		"":                                 `term/course.toml:1: "labs" is missing`,
		"format = 2\nnew = 1":              "term/course.toml:1: this course has format 2",
		head + `lab = "destroy-ordr"`:      `:4: "destroy-ordr" is neither a built-in lab nor a folder with a lab.toml. Did you mean "destroy-order"?`,
		head + `lab = "../web"`:            `:4: "../web" is not within the course's folder`,
		head + `lab = "./.git"`:            `:4: a lab of a course cannot be named ".git"`,
		head + `lab = "./broken"`:          "term/broken/lab.toml:2: unknown key",
		head + "lab = 'web'\nweigth = 2":   `:5: unknown key "weigth". Did you mean "weight"?`,
		head + "lab = 'web'\nweight = -1":  ":5: weight must be a number",
		head + "lab = 'web'\nweight = nan": ":5: weight must be a number",
		head + "lab = 'web'\nweight = '2'": ":5: weight must be a number",
		head + "lab = 'web'\nweight = 0":   "every weight is 0",
		head + "lab = 'web'\ndue = 'soon'": ":5: due needs a date",

		head + "lab = 'web'\ndue = 2027-03-04":          "as in due = 2027-03-04T23:59:00+09:00",
		head + "lab = 'web'\ndue = 2027-03-04T10:00:00": "as in due = 2027-03-04T10:00:00+09:00",
		head + "lab = 'web'\n[[labs]]\nlab = 'old/Web'": `:6: the lab on line 4 is named "Web" too`,
	} {
		if _, err := LoadCourse(courseFolder(text), "term", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestACourseAndItsCopy(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, courseFolder("")); err != nil {
		t.Fatal(err)
	}
	text := "\ufeffformat = 1\r\ntitle = 'Term'\r\ntitle_ja = '春'\r\n# the exam\r\n[[labs]]\r\nlab = '..\\web'\r\nweight = 1.5\r\n" +
		"[[labs]]\r\nlab = 'destroy-order'\r\ndue = 2027-02-01T23:59:00+09:00\r\n"
	if err := os.WriteFile(filepath.Join(dir, "old", CourseFileName), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	if IsCourse(filepath.Join(dir, "web")) || !IsCourse(filepath.Join(dir, "old")) || IsCourse("idempotence") || !IsCourse("opentofu") {
		t.Error("IsCourse takes a lab for a course, or a course for a lab")
	}
	course, err := FindCourse(filepath.Join(dir, "old"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	files, err := course.Export()
	if err != nil {
		t.Fatal(err)
	}
	folder := fstest.MapFS{}
	for name, file := range files {
		if strings.Contains(name, "/solution") || strings.Contains(string(file.Data), "the exam") {
			t.Errorf("the copy has the instructor's %s", name)
		}
		if !file.Dir {
			folder[name] = &fstest.MapFile{Data: file.Data}
		}
	}
	copied, err := LoadCourse(folder, "copy", Options{Lang: "ja"})
	if err != nil {
		t.Fatal(err)
	}
	web, builtin := copied.Lab("web"), copied.Lab("destroy-order")
	if copied.Title != "春" || web.Weight != 1.5 || !web.Due.IsZero() || builtin.Weight != 1 || builtin.Location != "./destroy-order" ||
		builtin.Due.Format(time.RFC3339) != "2027-02-01T23:59:00+09:00" {
		t.Errorf("got %+v", copied)
	}
	if ada, _ := web.Lab.For("ada"); !maps.Equal(ada.Values(), web.Lab.ValuesFor("Ada")) {
		t.Errorf("ValuesFor gives %v, and For %v", web.Lab.ValuesFor("Ada"), ada.Values())
	}
}

func TestEveryBuiltinLabIsInOneCourse(t *testing.T) {
	courses, err := BuiltinCourses(Options{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, course := range courses {
		if slices.Contains(BuiltinNames(), course.Name) {
			t.Errorf("%s names both a lab and a course", course.Name)
		}
		for _, entry := range course.Labs {
			names = append(names, entry.Lab.Name)
			if entry.Lab.Course != course.Title || entry.Lab.Order != len(names) {
				t.Errorf("%s is number %d, in the course %q", entry.Lab.Name, entry.Lab.Order, entry.Lab.Course)
			}
		}
	}
	slices.Sort(names)
	if !slices.Equal(names, BuiltinNames()) {
		t.Errorf("content/*.course.toml list %q, and the labs are %q", names, BuiltinNames())
	}
}
