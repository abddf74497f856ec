package answers

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"q: Play Vars":                           "play vars",
		"Q = 'x'.  # because":                    "x",
		"  q: 1\n  other: 2":                     "1",
		"\ufeffｑ：　ａ、ｂ\r\n":                       "a|b",
		"q:\n  1. one\n  2. two\nother: 3":       "one|two",
		"q:\n- one\n- two: too":                  "one|two: too",
		"q:\nyes\nother: 3":                      "yes",
		"q:\nchanged=1\nother: 3":                "changed=1",
		"q:\na\nb\n\nchatter":                    "a|b",
		"**q**: 1":                               "1",
		"q: [a, b]":                              "a|b",
		"q: wrong\nq: right":                     "right",
		"q: kept\nq:":                            "kept",
		"q: web:&prod:!staging":                  "web:&prod:!staging",
		"a:\n\n# next\n q: 5":                    "5",
		"a:\n  x\n  y\n# next\n\u3000q: 5":       "5",
		"q:\n  # one each\n  web1: 2\n  web2: 3": "web1: 2|web2: 3",
		"# q: commented":                         "",
		"q:\n\n# next\nother: 1":                 "",
		"\xff\xfeq\x00:\x00 \x007\x00\n\x00":     "7",
	} {
		if got := strings.Join(Parse([]byte(text))["q"].Items, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSame(t *testing.T) {
	for _, c := range []struct {
		given, want     string
		unordered, same bool
	}{
		{"644", "0644", false, true},
		{"0", "00", false, true},
		{"10", "1", false, false},
		{"a b", "a, b", false, true},
		{"b, a", "a, b", false, false},
		{"b a", "a, b", true, true},
		{"a", "a, b", true, false},
		{"0", "a", false, false},
	} {
		if got := Same(Items(c.given), Items(c.want), c.unordered); got != c.same {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestLetters(t *testing.T) {
	for text, want := range map[string][]string{
		"B": {"b"}, "(b)": {"b"}, "c, a": {"a", "c"}, "a c": {"a", "c"}, "b) the text, with a comma": {"b"}, "both": nil, "1": nil,
	} {
		if got := Parse([]byte("q: " + text))["q"].Letters(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSetKeepsAllElse(t *testing.T) {
	sheet := Set([]byte("# first\na:\n  x\n  y\n\n# second\nb: 2\n"), "a", "z")
	if got, want := string(Set(sheet, "c", "p\nq")), "# first\na: z\n\n# second\nb: 2\nc: p\n  q\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSetKeepsEveryLineOfAnAnswer(t *testing.T) {
	for _, text := range []string{"web1: 2\nweb2: 3", "ok=2\nchanged=1", "one\nother: two\nthree"} {
		sheet := Parse(Set([]byte("other: 1\nq:\n"), "q", text))
		if sheet["q"].Text != text || sheet["other"].Text != "1" {
			t.Errorf("%q is read back as %+v", text, sheet)
		}
	}
}

func TestUnseenDifferencesDoNotCount(t *testing.T) {
	given := Parse([]byte("\u200bwhy: cafe\u0301\u200b\n"))["why"]
	if !Same(given.Items, Items("caf\u00e9"), false) {
		t.Errorf("read as %q", given.Items)
	}
}
