package decode

import (
	"strings"
	"testing"
)

const awkward = `# [not.a.table]
a = """
b = 1 \"""
""""
"quoted.key" = 'x # y'
[[steps]]
id = 1
[[steps.checks]]
[[steps]]
list = [ # comment ]
  1,
  { deep = [2,
     3], more = "]" },
]
[[steps.checks]]
[[steps.checks]]
when = 1979-05-27 07:32:00
dotted . key = true
`

func TestLines(t *testing.T) {
	document := Parse(awkward)
	if problems := document.Problems(); problems != nil {
		t.Fatal(problems)
	}
	for path, want := range map[string]Span{
		"a": {2, 4}, "b": {1, 1}, "quoted.key": {5, 5}, "steps/0/checks/0": {8, 8}, "steps/1": {9, 9}, "steps/1/list": {10, 14},
		"steps/1/list/1/deep/1": {13, 13}, "steps/1/list/1/more": {13, 13}, "steps/1/checks/1/when": {17, 17},
		"steps/1/checks/1/dotted/key": {18, 18}, "steps/1/checks/1/absent": {16, 16},
	} {
		at := document.Top()
		for key := range strings.SplitSeq(path, "/") {
			at = at.Key(key)
		}
		if got := at.Span(); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func FuzzEveryKeyHasALine(f *testing.F) {
	f.Add(awkward)
	f.Add("a.b = {c = [[], [{}]]}\n[x . 'y']\n")
	f.Fuzz(func(t *testing.T, text string) {
		document := Parse(text)
		for key := range document.Root {
			if plain := strings.Trim(key, "abcdefghijklmnopqrstuvwxyz") == ""; plain && !strings.Contains(text, `\`) && !document.Top().Key(key).Present() {
				t.Errorf("no line for %q", key)
			}
		}
	})
}
