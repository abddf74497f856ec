package labs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// In each file, a line that is at fault says after "#!" what it must be told, and nothing else is told.
var untidyLab = []string{FileName, `format = 1                #! no alternatives/unanswered/answers.txt
title = "@@prot@@"                #! unknown parameter "prot": declare it under [parameters]. Did you mean "port"?
[parameters]
port = { min = 1, max = 9 }
idle = { token = 8 }              #! warning: nothing uses the parameter idle
flat = { min = 3, max = 3 }       #! min must be less than max
both = { token = 8, max = 3 }     #! exactly one of
half = { min = 3 }                #! go together
one = { choices = ["a"] }         #! at least two
real = { choices = [1.5, "a"] }   #! a string or a whole number
[[steps]]                         #! warning: the step "first" has no hints
id = "first"
title = "@@flat@@ @@both@@ @@half@@ @@one@@ @@real@@"
script = "steps/frist.sh"         #! no starter/steps/frist.sh
files = "steps/none"              #! no file in starter/steps/none/ or solution/steps/none/
[[steps.checks]]
type = "answer"
id = "why"
question = "?"
accept = "a"
points = "@@port@@"               #! the same for every learner
[[steps]]
id = "second"                     #! guide.ja.md has no section for this step
hints = ["h"]
files = "steps/second"            #! warning: there is no file in starter/steps/second/
checks = [{ type = "file", path = "a", mode = 755 }] #! mode must be a string
[mistakes]                        #! mistakes/unlisted is never tested
gone = "first"                    #! no file in mistakes/gone/
`,
	"guide.md", `## first
<!-- question: why -->
<!-- question: why -->            #! placed twice
<!-- question: wyh -->            #! no answer check has the id "wyh"
<!--question:why-->               #! exactly as
## second
[Notes](notes.md)
@@colour@@                        #! unknown parameter "colour"
`,
	"guide.ja.md", "<!-- question: why --> #! belongs to the step first\n## first\n",
	"starter/steps/first.sh", "", "solution/answers.txt", "why: a", "solution/steps/second/a", "", "mistakes/unlisted/a", "",
	"lab.schema.json", "Write @@name@@ where one belongs.", "README.md", "@@other@@",
	"starter/vault.yml", "$ANSIBLE_VAULT;1.1;AES256 #! warning: a parameter cannot be filled in within vaulted text\n3132\n",
	"solution/vars.yml", "a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n",
	"starter/data.bin", "\x00\n@@port@@ #! warning: @@port@@ cannot be filled in, because this file is binary",
	"notes.md", "@@port@@ #! warning: @@port@@ cannot be filled in, because a file that the guide links to",
	"alternatives/site.yml", "#! warning: this file is never tested", "alternatives/unanswered/a", "",
}

func TestLint(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a lab")
	if err := os.CopyFS(dir, folder(untidyLab...)); err != nil {
		t.Fatal(err)
	}
	problems, err := Lint(dir)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(untidyLab); i += 2 {
		for n, line := range strings.Split(untidyLab[i+1], "\n") {
			if _, want, atFault := strings.Cut(line, "#! "); atFault {
				k := slices.IndexFunc(problems, func(p Problem) bool {
					return strings.HasSuffix(p.File, "a lab/"+untidyLab[i]) && p.Line == n+1 &&
						strings.Contains(p.String(), want) && p.Warning == strings.HasPrefix(want, "warning")
				})
				if k < 0 {
					t.Errorf("%s:%d is not told %q", untidyLab[i], n+1, want)
					continue
				}
				problems = slices.Delete(problems, k, k+1)
			}
		}
	}
	for _, problem := range problems {
		t.Errorf("unexpected: %s", problem)
	}
}

func TestBuiltinLabsHaveNoErrors(t *testing.T) {
	for _, name := range BuiltinNames() {
		problems, err := Lint(name)
		if problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Warning }); err != nil || len(problems) > 0 {
			t.Errorf("%s: %v %v", name, problems, err)
		}
	}
}

func TestLintNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	const source = "format = 1\ntitle = ' '\n[[steps]]\nid = 'One'\nhints = ['h']\nchecks = [{ type = 'file', path = 'a' }]\n"
	if err := os.CopyFS(dir, folder(FileName, source, "guide.md", "## one\n\x93\xfa\x96\x7b\n", "solution/a", "")); err != nil {
		t.Fatal(err)
	}
	problems, err := Lint(dir)
	want := []string{"lab.toml:2: the title is empty", `lab.toml:4: the id "One"`, "guide.md:2: this line is not UTF-8"}
	if err != nil || !slices.EqualFunc(problems, want, func(p Problem, text string) bool { return strings.Contains(p.String(), text) }) {
		t.Errorf("got %v, %v", problems, err)
	}
}

func TestBuiltinLabsAreTranslatedIntoJapanese(t *testing.T) {
	for _, name := range BuiltinNames() {
		english, err := Find(name, Options{})
		if err != nil {
			t.Fatal(err)
		}
		japanese, err := Find(name, Options{Lang: "ja"})
		if err != nil {
			t.Fatal(err)
		}
		if guide, err := japanese.Guide(); err != nil || guide.File != "guide.ja.md" {
			t.Errorf("%s: the guide is %s, with %v", name, guide.File, err)
		}
		for i, step := range japanese.Steps {
			if hints := english.Steps[i].Hints; len(step.Hints) != len(hints) || len(hints) > 0 && slices.Equal(step.Hints, hints) {
				t.Errorf("%s: the hints of %s are %q", name, step.ID, step.Hints)
			}
		}
	}
}
