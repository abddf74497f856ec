package labs

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/runner/machine"
)

func folder(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

// Each line that is at fault says, after "#!", what it must be told.
const faulty = `format = 1
titel = "x"                        #! unknown key "titel". Did you mean "title"?
title = "x"
minutes = "5"                      #! minutes must be a whole number, not the string "5": leave out the quotes
runtime = "dokcer"                 #! Did you mean "docker"?
ansible = 2.17                     #! write ansible = "2.17"
[limits]
memory = "lots"                    #! is not a size
[nodes.web]
aliases = ["a b", "control"]       #! neither a host name nor an address #! already names the node control
users = "deploy"                   #! write users = ["deploy"]
files = "nowhere"                  #! no folder "nowhere"
[[steps]]
id = "one"
run = "true"
script = "../x.sh"                 #! run or script, not both #! must be a path within the folder
timeout = 30                       #! write timeout = "30"
needs = ["two"]                    #! unknown step "two"
[[steps.checks]]
type = "file"
path = "/x"
mode = "0644"
[[steps]]
id = "one"                         #! an earlier step has the id
hints_ja = "x"                     #! hints_ja must be a list
[[steps.before]]                   #! "run" is missing
node = "wbe"                       #! unknown node "wbe": the lab has control, web. Did you mean "web"?
[[steps.checks]]
type = "file"
node = "web"
path = "x"                         #! must start with /
mode = 755                         #! as in mode = "0755"
matches = "(?=a)"                  #! bad regexp
[[steps.checks]]
type = "recpa"                     #! Did you mean "recap"?
[[steps.checks]]                   #! give the step a run or a script
type = "exit"
[[steps.checks]]
type = "http"
url = "http://example.invalid/"    #! a request cannot leave the lab
[[steps.checks]]
type = "http"
url = "http://web:70000/"          #! bad port #! give the lab network = true
[[steps.checks]]
type = "http"
url = "https://localhost/"         #! There is no https
[[steps.checks]]
type = "service"
name = "app"
running = false
user = "app"                       #! cannot be checked of a service that must not be there
since = "one"                      #! since needs restarted
[[steps.checks]]                   #! "equals" is missing
type = "json"
path = "x"
query = ".a |"                     #! bad jq query
[[steps.checks]]                   #! one has correct = true
type = "answer"
id = "q"
question = "?"
choices = [
  { text = "a" },
  { text = "b", corect = true },   #! Did you mean "correct"?
]
[mistakes]
m = "three"                        #! unknown step "three"
`

func TestEveryProblemIsReportedAtItsLine(t *testing.T) {
	for name, text := range map[string]string{"clean": faulty, "windows": "\ufeff" + strings.ReplaceAll(faulty, "\n", "\r\n")} {
		_, err := Load(folder(FileName, text), "lab", Options{})
		var broken *BrokenError
		if !errors.As(err, &broken) {
			t.Fatalf("%s: got %v", name, err)
		}
		left := broken.Problems
		for i, line := range strings.Split(faulty, "\n") {
			for _, want := range strings.Split(line, "#! ")[1:] {
				found := slices.IndexFunc(left, func(p Problem) bool { return p.Line == i+1 && strings.Contains(p.Message, strings.TrimSpace(want)) })
				if found < 0 {
					t.Errorf("%s: line %d is not told %q", name, i+1, want)
					continue
				}
				left = slices.Delete(left, found, found+1)
			}
		}
		if len(left) > 0 {
			t.Errorf("%s: also reported: %v", name, left)
		}
	}
}

func TestUnreadableLabs(t *testing.T) {
	for text, want := range map[string]string{
		"format = 2\nnew = true":       "lab/lab.toml:1: this lab has format 2, and this labctl reads up to 1: upgrade labctl.",
		"format = 1\ntitle = \"open\n": "lab/lab.toml:2: this is not TOML",
		"":                             `"format" is missing`,
		"format = 1\ntitle = 'x'\n[steps]\nid = 'a'":   "double brackets",
		"format = 1\ntitle = 'x'\n[[steps]]\nid = 'a'": "nothing to grade",
	} {
		if _, err := Load(folder(FileName, text), "lab", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const small = `format = 1
title = "Plain"
title_ja = "日本語"
[[steps]]
id = "one"
hints = ["plain"]
checks = [{type = "answer", id = "q", question = "Why?", choices = [{text = "So", correct = true}, {text = "No"}]}]
[mistakes]
zebra = "one"
apple = "one"
`

func load(t *testing.T, lang string, pairs ...string) *Lab {
	t.Helper()
	lab, err := Load(folder(append(pairs, FileName, small)...), "lab", Options{Lang: lang})
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func TestLanguageAndGuide(t *testing.T) {
	guides := []string{"guide.ja.md", "序\n## one\n本文", "guide.md", "Intro\n## Story\n## one\n```\n## one\n```\n<!-- question: q -->\nWhy.\n## Glossary\nWords"}
	japanese := load(t, "ja", guides...)
	if guide, _ := japanese.Guide(); japanese.Title != "日本語" || japanese.Steps[0].Hints[0] != "plain" || guide.Sections["one"] != "本文" {
		t.Errorf("in Japanese: %q, %q, %+v", japanese.Title, japanese.Steps[0].Hints, guide)
	}
	french := load(t, "fr", guides...)
	guide, _ := french.Guide()
	if french.Title != "Plain" || guide.Intro != "Intro\n## Story" || guide.Closing != "## Glossary\nWords" {
		t.Errorf("with no translation: %q, %+v", french.Title, guide)
	}
	if got, want := guide.Text(&french.Steps[0]), "```\n## one\n```\n> **`q`** (answers.txt): Why?\n> \n> - a) So\n> - b) No\nWhy."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLayers(t *testing.T) {
	lab := load(t, "", "starter/a", "1", "starter/old/x", "", "solution/a", "2", "solution/old.deleted", "", "solution/step/a.deleted", "",
		"solution/answers.txt", "q: a", "mistakes/zebra/answers.txt", "q: b")
	if starter, _ := lab.Starter(); string(starter["answers.txt"].Data) != "# [one] Why?\n#   a) So\n#   b) No\nq:\n" {
		t.Errorf("the starter's sheet is %q", starter["answers.txt"].Data)
	}
	mistake, err := lab.Mistake("zebra")
	if got := mistake.Paths(); err != nil || !slices.Equal(got, []string{"a", "answers.txt", "step", "step/a.deleted"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if a, sheet := string(mistake["a"].Data), string(mistake["answers.txt"].Data); a != "2" || sheet != "q: a\nq: b" {
		t.Errorf("got %q and %q", a, sheet)
	}
	if _, err := lab.Mistake("apple"); err == nil {
		t.Error("a mistake with no files was laid out")
	}
	if got := lab.MistakeNames(); !slices.Equal(got, []string{"zebra", "apple"}) {
		t.Errorf("the mistakes come as %q", got)
	}
}

func TestTheManualListsTheCommandsOfANode(t *testing.T) {
	manual, err := os.ReadFile("../docs/lab-format.md")
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.Join(machine.Commands(), " "); !strings.Contains(strings.Join(strings.Fields(string(manual)), " "), "```text "+want+" ```") {
		t.Errorf("docs/lab-format.md should list:\n%s", want)
	}
}
