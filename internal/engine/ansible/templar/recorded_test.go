package templar

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/yaml"
)

func testTemplar(t testing.TB) Templar {
	vars, err := yaml.LoadFile("testdata/vars.yml", yaml.Options{})
	if err != nil {
		t.Fatal(err)
	}
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	return Templar{Vars: vars.(*jinja.Dict), SearchPath: []string{dir}}
}

type recording struct{ template, want string }

// recordings reads what scripts/record-templates wrote.
func recordings(t testing.TB) (all []recording) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
		for i, line := range lines {
			if want, ok := strings.CutPrefix(line, "  => "); ok {
				all = append(all, recording{strings.ReplaceAll(lines[i-1], "⏎", "\n"), want})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no recordings")
	}
	return all
}

// knownDifferences holds the recordings that we do not match, each with the reason.
var knownDifferences = map[string]string{
	"{{ '<' | e | e }}":                              "text does not remember that it has been escaped",
	"{{ [30, 20, 10, 50, 40] | union([]) }}":         "the order of a set, which Ansible does not promise, is only approximated",
	"{% set t = '{{ n }}' %}{{ lookup('list', t) }}": "a string is templated only if it is written in the lookup's call",
	"x{{ d.items }}":                                 "a method prints without the name of Ansible's class",
	"{{ [l, l] | to_nice_yaml }}":                    "a filter is given copies, so a list used twice is written twice and gets no anchor",
}

func TestTemplatesGiveWhatAnsibleGave(t *testing.T) {
	templar := testTemplar(t)
	for _, r := range recordings(t) {
		v, err := templar.Template(jinja.Trusted{Text: r.template})
		got := strings.ReplaceAll(jinja.ToJSON(v, jinja.JSONOptions{Unicode: true}), templar.SearchPath[0], "$DIR")
		if IsUndefined(err) {
			got = "undefined"
		} else if err != nil || v == jinja.Omit {
			got = "error"
		}
		if _, known := knownDifferences[r.template]; known == (got == r.want) {
			t.Errorf("%s\n got %s (%v)\nwant %s", r.template, got, err, r.want)
		}
	}
}
