package yaml

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

func TestLoad(t *testing.T) {
	for source, want := range map[string]string{
		"[yes, Off, y, ~, 0644, 089, 0x1f, 1_000, -1:30, 1.10, 1e3, 1.0e+3, .5, '1', !!str 1, !!float 1]": "[True, False, 'y', None, 420, '089', 31, 1000, -90, 1.1, '1e3', 1000.0, 0.5, '1', '1', 1.0]",
		"[2024-01-02, 2024-01-02 03:04:05, 99999999999999999999]":                                         "[datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5), 99999999999999999999]",
		"# only a comment\n":                            "None",
		"---\n":                                         "None",
		"\ufeffa: |\r\n  x\r\n1: b\r\n":                 `{'a': 'x\n', 1: 'b'}`,
		"{\n\t\"a\": [1e3, \"\\ud83d\\ude00\"]}":        "{'a': [1000.0, '😀']}",
		"- &a {x: 1, y: 1}\n- {y: 2, <<: [{x: 3}, *a]}": "[{'x': 1, 'y': 1}, {'x': 3, 'y': 2}]",
	} {
		if got, err := Load([]byte(source), "f.yml", Options{}); err != nil || jinja.Repr(got) != want {
			t.Errorf("%q: got %s, %v; want %s", source, jinja.Repr(got), err, want)
		}
	}
}

func TestPositionsTrustAndWarnings(t *testing.T) {
	var warnings []string
	v, err := Load([]byte("a: 1\na:  '{{ x }}'\nb: !unsafe ['{{ x }}']\nc: !vault locked\n"), "f.yml", Options{
		Warn:    func(at event.Position, _ string) { warnings = append(warnings, at.String()) },
		Decrypt: func(text string) (string, error) { return "un" + text, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	d := v.(*jinja.Dict)
	if want := (jinja.Trusted{Text: "{{ x }}", Pos: event.Position{File: "f.yml", Line: 2, Column: 5}}); d.Value("a") != want || fmt.Sprint(warnings) != "[f.yml:2:1]" {
		t.Errorf("a is %#v, with the warnings %v", d.Value("a"), warnings)
	}
	if plain, _ := d.Value("c").(*jinja.Vault).Plaintext(); plain != "unlocked" || d.Value("b").(*jinja.List).Items[0] != "{{ x }}" {
		t.Errorf("b is %#v, c is %q", d.Value("b"), plain)
	}
}

func TestErrorsNameTheLineAndTheCure(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, c := range []struct {
		source string
		line   int // 0 for any
		says   string
	}{
		{"a: 1\nb: {{ x }}\n", 2, "starts with {{ in quotes"},
		{"a: 1\nb: {{ x }}/y\n", 2, "starts with {{ in quotes"},
		{"a:\n\tb: 1\n", 2, "tabs"},
		{"a: 1\nmsg: note: this\n", 2, "colon and a space"},
		{"a: 1\nb: \"open\nc: 2\n", 2, "same quote"},
		{"a: \"open\nb: 1\nc: 2\nd: \"x\"\n", 1, "never closed"},
		{"a: 'it''s\nb: 1\nd: 'x'\n", 1, "never closed"},
		{"a: \"two\n  lines\"\nb: x: y\n", 3, "colon and a space"},
		{"- hosts: all\n  tasks: []\n\n    - name: x\n      ping:\n", 2, "`tasks: []` says"},
		{"- hosts: all\n  tasks: [] # yours\n  - ping:\n", 2, "Delete the []"},
		{"- vars: {}\n    a: 1\n", 1, "Delete the {}"},
		{"a: []\nb: x: y\n", 2, "colon and a space"},
		{"- file:\n    path:/x\n    state: absent\n", 2, "space after the colon"},
		{"- name: x\n  file\n    path: /x\n", 2, "space after the colon"},
		{"- file:\n    path：/x\n    state: absent\n", 2, "full-width"},
		{"a: 1\nb: \"\\d\"\n", 2, "backslash"},
		{"a: 1\nb:2\nc: 3\n", 2, "space after the colon"},
		{"- a: 1\n b: 2\n", 2, "indentation"},
		{"a: 1\nb: *.conf\n", 2, "starts with * in quotes"},
		{"a: !nope x\n", 1, "tag !nope"},
		{"a: 1\n---\nb: 2\n", 2, "only one"},
		{"$ANSIBLE_VAULT;1.1;AES256\n00\n", 0, "--vault-password-file"},
		{bomb, 0, "YAML parsing failed"},
		{"&a [*a]", 0, "YAML parsing failed"},
		{strings.Repeat("[", 5000) + "a" + strings.Repeat("]", 5000), 0, "YAML parsing failed"},
	} {
		_, err := Load([]byte(c.source), "f.yml", Options{})
		if err == nil {
			t.Errorf("%.40q was accepted", c.source)
		} else if got := diag.From(err); got.Pos.File != "f.yml" || c.line != 0 && got.Pos.Line != c.line || !strings.Contains(got.Message+got.Cure, c.says) {
			t.Errorf("%.40q: got %+v", c.source, *got)
		}
	}
}

func TestDumpNamesWhatOccursTwice(t *testing.T) {
	shared := jinja.NewList(1)
	if got, want := Dump(jinja.DictOf("b", shared, "a", shared), DumpOptions{}), "a: &id001\n- 1\nb: *id001\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func randomValue(r *rand.Rand, depth int) jinja.Value {
	pieces := []string{"a", "some longer words", " ", " ", "\n", ":", "#", "-", "'", `"`, `\`, "\t", "é", "[", ",", "no", "1", "."}
	text := func() (s string) {
		for range r.IntN(8) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	list, dict := jinja.NewList(), jinja.NewDict()
	for i := r.IntN(4); i > 0 && depth > 0; i-- {
		list.Append(randomValue(r, depth-1))
		dict.Set(text(), randomValue(r, depth-1))
	}
	return []jinja.Value{nil, false, r.IntN(99), r.Float64() * 1e20, text(), text(), list, dict}[r.IntN(8)]
}

func TestWhatIsDumpedLoadsAgain(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		v := randomValue(r, 3)
		text := Dump(v, DumpOptions{Indent: 2 + r.IntN(3), Width: 20, Flow: Style(r.IntN(3))})
		if loaded, err := Load([]byte(text), "", Options{Data: true}); err != nil || !jinja.Equal(loaded, v) {
			t.Fatalf("%s was written as\n%s\nand read as %s, %v", jinja.Repr(v), text, jinja.Repr(loaded), err)
		}
	}
}
