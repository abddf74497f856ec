package labs

import (
	"fmt"
	"strings"
	"testing"
)

const drawn = `
[parameters]
colour = { choices = ["red", "green", "blue"] }
port = { min = 8000, max = 8999 }
word = { token = 8 }
[[steps]]
id = "one"
title = "@@colour@@ @@port@@ @@word@@"
run = "@@port@@"
checks = [
  { type = "exit", code = "@@port@@" },
  { type = "json", path = "a", query = ".", equals = { number = "@@port@@", text = ":@@port@@" } },
  { type = "file", path = "a", content = "@@port@@", matches = "@@port@@", contains = "@@port@@" },
]
`

func mustLoad(t *testing.T, options Options, text string, files ...string) *Lab {
	t.Helper()
	lab, err := Load(folder(append(files, FileName, "format = 1\ntitle = 't'\n"+text)...), "lab", options)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// Learners' folders hold these values: a change here fails work that was right.
func TestTheDrawIsFixed(t *testing.T) {
	for _, c := range []struct{ seed, learner, want string }{
		{"", "learner-1", "green 8134 x8r4zdgr"},
		{"", " Learner-1 ", "green 8134 x8r4zdgr"},
		{"", "learner-2", "blue 8179 nnz4pt3f"},
		{"", "", "red 8108 rbxgxm2w"},
		{"", "学生", "blue 8110 xnnrg7sp"},
		{"", "E\u0301", "green 8254 k2rmzn5z"},
		{"spring", "learner-1", "red 8502 k6xf8hrj"},
	} {
		lab, err := mustLoad(t, Options{Learner: "other"}, fmt.Sprintf("seed = %q", c.seed)+drawn).For(c.learner)
		if err != nil || lab.Steps[0].Title != c.want {
			t.Errorf("seed %q, learner %q: got %q, %v; want %q", c.seed, c.learner, lab.Steps[0].Title, err, c.want)
		}
	}
}

func TestValuesReachEveryText(t *testing.T) {
	const foreign = ` {{ port }} ${port} %{ port } $port "$@" @@ -1 +1 @@ a@@b @@other@@`
	lab := mustLoad(t, Options{Learner: "learner-1"}, drawn,
		"guide.md", "## one\n@@port@@", "starter/@@port@@.conf", "@@@port@@"+foreign, "starter/binary", "\x00@@port@@", "solution/b", "@@port@@")
	port := lab.Values()["port"]
	files, err := lab.Solution()
	guide, _ := lab.Guide()
	got := fmt.Sprintf("%s|%s|%s|%s|%s|%v", files[port+".conf"].Data, files["binary"].Data, files["b"].Data, guide.Sections["one"], lab.Steps[0].Run, err)
	if want := strings.ReplaceAll("@P"+foreign+"|\x00@@port@@|P|P|P|<nil>", "P", port); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got, want := fmt.Sprint(lab.Steps[0].Checks[1].Spec), `{"number":`+port+`,"text":":`+port+`"}`; !strings.Contains(got, want) {
		t.Errorf("the json check is %s, want it to hold %s", got, want)
	}
	other, _ := lab.For("learner-2")
	mine, _ := lab.Digest()
	if theirs, _ := other.Digest(); mine != theirs {
		t.Error("the lab's digest depends on the learner")
	}
}
