package labs

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const withHidden = `# The port differs.
[parameters]
port = { min = 1, max = 9 }   # stays

[nodes.web]
files = "nodes/web"

[[steps]]
id = "one"
run = """
true
# part of a command"""
# SECRET reason
[[steps.checks]]
type = "file"   # SECRET
path = "SECRET"
hidden = true
points = 2
# SECRET afterthought

# This one is shown.
[[steps.checks]]
type = "exit"

[[steps.checks]]
type = "answer"
id = "count"
question = "How many on @@port@@?"
question_ja = "いくつ"
hidden = true
[steps.checks.measure]
run = "SECRET"

[[steps]]
id = "two"
checks = [
  # SECRET
  { type = "file", path = "SECRET", hidden = true }, # SECRET
  { type = "file", path = "shown" },
  { type = "answer", id = "why", question = "Why?", hidden = true, choices = [{ text = "a \"b\"", correct = true, explanation = "SECRET" }, { text = "c" }] }
]

[[steps]]
id = "three"
checks = [{ type = "file", path = "SECRET", hidden = true }, { type = "file", path = "a" }, { type = "file", path = "SECRET", hidden = true }]

# SECRET traps
[mistakes]
SECRET = "one"
`

const exported = `format = 1
hidden_points = 7
title = 't'
# The port differs.
[parameters]
port = { min = 1, max = 9 }   # stays

[nodes.web]
files = "nodes/web"

[[steps]]
id = "one"
run = """
true
# part of a command"""
# This one is shown.
[[steps.checks]]
type = "exit"

[[steps.checks]]
type = "answer"
id = "count"
kind = "withheld"
points = 0
question = "How many on @@port@@?"
question_ja = "いくつ"

[[steps]]
id = "two"
checks = [
  { type = "file", path = "shown" },
  { type = "answer", id = "why", kind = "withheld", points = 0, question = "Why?", choices = [{ text = "a \"b\"" }, { text = "c" }] },
]

[[steps]]
id = "three"
checks = [{ type = "file", path = "a" }, ]
`

func TestExport(t *testing.T) {
	lab := mustLoad(t, Options{}, withHidden,
		"guide.md", "![](img/a.png) [no](solution/a)", "guide.ja.md", "", "guide-notes.md", "SECRET", "img/a.png", "", "img/b.png", "SECRET",
		"LICENSE", "", "starter/a", "@@port@@", "nodes/web/etc/a", "", "solution/a", "SECRET", "mistakes/SECRET/a", "")
	files, err := lab.Export()
	if err != nil {
		t.Fatal(err)
	}
	if got := string(files[FileName].Data); got != exported {
		t.Errorf("lab.toml is\n%s", got)
	}
	names := slices.DeleteFunc(files.Paths(), func(name string) bool { return files[name].Dir })
	if got, want := strings.Join(names, " "), "LICENSE guide.ja.md guide.md img/a.png lab.toml nodes/web/etc/a starter/a"; got != want {
		t.Errorf("the copy has %s, want %s", got, want)
	}
	if got := string(files["starter/a"].Data); got != "@@port@@" {
		t.Errorf("a parameter was drawn: %q", got)
	}
	copied, err := Load(folder(FileName, exported, "nodes/web/a", ""), "copy", Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []*Lab{lab, copied} {
		if note := form.HiddenNote(); !strings.Contains(note, "worth 7 of this lab's 10 points") {
			t.Errorf("%s: %q", form.Name, note)
		}
	}
	if again, err := copied.Export(); err != nil || string(again[FileName].Data) != exported {
		t.Errorf("a copy of the copy differs: %v\n%s", err, again[FileName].Data)
	}
}

func TestExportWhenAllIsHidden(t *testing.T) {
	files, err := mustLoad(t, Options{}, "mistakes.m = 'a'\n[[steps]]\nid = 'a'\n[[steps.checks]]\ntype = 'file'\npath = 'a'\nhidden = true").Export()
	if got, want := string(files[FileName].Data), "format = 1\nhidden_points = 1\ntitle = 't'\n[[steps]]\nid = 'a'\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExportTakesOnlyWholeLinks(t *testing.T) {
	const guide = "![](keyboard.png) [a](./a%20b.txt#top) [b](<c d.txt> 'title') [c][ref] <img src=\"e.png\">\n\n[ref]: f(1).txt\n"
	files, err := mustLoad(t, Options{}, "[[steps]]\nid = 'a'\nchecks = [{ type = 'file', path = 'a' }]",
		"guide.md", guide, "key", "SECRET", "keyboard.png", "", "a b.txt", "", "c d.txt", "", "e.png", "", "f(1).txt", "").Export()
	if got, want := strings.Join(files.Paths(), ", "), "a b.txt, c d.txt, e.png, f(1).txt, guide.md, keyboard.png, lab.toml"; err != nil || got != want {
		t.Errorf("the copy has %s, with %v", got, err)
	}
}

const oneStep = "format = 1\ntitle = 't'\nsteps = [{ id = 'a', checks = [{ type = 'file', path = 'a' }] }]\n"

func TestExportCopiesWhatLabsShare(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	lab, err := Load(fstest.MapFS{
		FileName: {Data: []byte(oneStep + "nodes.web.files = 'web'\n")}, "web": link("shared/web"), "guide.md": link("shared/guide.md"),
		"shared/web/etc/a": {Data: []byte("a")}, "shared/guide.md": {Data: []byte("\xff\xfe[\x00]\x00(\x00p\x00)\x00")}, "p": {},
	}, "lab", Options{})
	if err != nil {
		t.Fatal(err)
	}
	files, err := lab.Export()
	if got, want := strings.Join(files.Paths(), " "), "guide.md lab.toml p web web/etc web/etc/a"; err != nil || got != want || files["guide.md"].Link+files["web"].Link != "" {
		t.Errorf("the copy is %+v, with %v", files, err)
	}
}

func TestAStarterWritesNothingOfGits(t *testing.T) {
	lab, err := Load(folder(FileName, oneStep, "starter/.GIT/config", "", "starter/a", ""), "lab", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if files, err := lab.Starter(); err != nil || !slices.Equal(files.Paths(), []string{"a"}) {
		t.Errorf("the starter has %q, with %v", files.Paths(), err)
	}
	lab, err = Load(folder(FileName, oneStep+"parameters.p.choices = ['.git', '.labctl']\n", "starter/@@p@@/config", ""), "lab", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if files, err := lab.Starter(); err == nil {
		t.Errorf("the starter has %q", files.Paths())
	}
}
