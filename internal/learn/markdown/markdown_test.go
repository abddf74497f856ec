package markdown

import (
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	for source, want := range map[string]string{
		"One **two** `a*b`\nfour five six &amp; \\*.":                "One two `a*b` four\nfive six & *.",
		"日本語の文は\n空白なしでつながります。":                                       "日本語の文は空白なし\nでつながります。",
		"```sh\necho a line that is far too long\n```":               "    echo a line that is far too long",
		"3. one two three four five\n4. six\n   - in":                "3. one two three\n   four five\n4. six\n   • in",
		"> Why?\n>\n> - a) so":                                       "│ Why?\n│ • a) so",
		"a\n\n<!-- unseen -->\n\n[b](c) <node>":                      "a\n\nb (c) <node>",
		"| K | Meaning |\n|---|---|\n| 日 | is far too long to fit |": "K   Meaning\n──  ────────────────\n日  is far too long\n    to fit",
		"\x1b[2J &#27;": `\x1b[2J \x1b`,
	} {
		if got := strings.Join(Render(source, 20, false), "\n"); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestStyleSurvivesWrapping(t *testing.T) {
	got := Render("aaaa `bbbb cccc` d", 10, true)
	if len(got) != 2 || !strings.HasPrefix(got[0], "aaaa \x1b[36mbbbb") || !strings.HasPrefix(got[1], "\x1b[36mcccc") {
		t.Errorf("got %q", got)
	}
}

func FuzzRender(f *testing.F) {
	f.Add("| a |\n|-|\n| b | c |\n\n> - `x`  \n  y", 12)
	f.Fuzz(func(t *testing.T, source string, width int) {
		if got := strings.Join(Render(source, width%200, false), "\n"); strings.Contains(got, "\x1b") {
			t.Errorf("an escape got through: %q", got)
		}
	})
}
