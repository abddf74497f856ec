package term

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestUntrustedText(t *testing.T) {
	for _, c := range []struct{ in, safe, line, transcript string }{
		{"設定 ok", "設定 ok", "設定 ok", "設定 ok"},
		{"a\tb\r\n", "a\tb\\r\n", `a\tb\r\n`, "a\tb\n"},
		{"\x1b[1;31mred\x1b[0m\x1b[2J", `\x1b[1;31mred\x1b[0m\x1b[2J`, `\x1b[1;31mred\x1b[0m\x1b[2J`, `red\x1b[2J`},
		{"\u202e\u009b\xff\U000e0041", `\u202e\u009b\xff\U000e0041`, `\u202e\u009b\xff\U000e0041`, `\u202e\u009b\xff\U000e0041`},
	} {
		got := []string{Safe(c.in), Line(c.in), Transcript(c.in)}
		if want := []string{c.safe, c.line, c.transcript}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", c.in, got, want)
		}
	}
}

func TestWidths(t *testing.T) {
	got := []string{Pad("設定", 6), PadLeft("✓", 3), Truncate("設定ファイル", 6), Truncate("short", 5), Truncate("x", 0)}
	if want := []string{"設定  ", "  ✓", "設定…", "short", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"one two three", 7, "one two|three"},
		{"  one two\n\nx", 6, "  one|  two||x"},
		{"abcdefgh", 3, "abc|def|gh"},
		{"設定を見る。次へ", 10, "設定を見|る。次へ"},
		{"設定", 1, "設|定"},
		{"one two", 0, "one two"},
	} {
		if got := strings.Join(Wrap(c.text, c.width), "|"); got != c.want {
			t.Errorf("Wrap(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestPalette(t *testing.T) {
	for _, c := range []struct{ no, force, want string }{{"", "", "x"}, {"", "1", "\x1b[31mx\x1b[0m"}, {"1", "1", "x"}} {
		t.Setenv("NO_COLOR", c.no)
		t.Setenv("FORCE_COLOR", c.force)
		if got := For(&bytes.Buffer{}).Red("x"); got != c.want {
			t.Errorf("NO_COLOR=%s FORCE_COLOR=%s: got %q, want %q", c.no, c.force, got, c.want)
		}
	}
}

func FuzzSafeAndWrap(f *testing.F) {
	f.Add("a \x1b[31m設定\xff\n  b", uint8(4))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		safe := Transcript(text)
		if !utf8.ValidString(safe) || strings.ContainsAny(safe, "\x00\x1b\r\u009b\u202e") {
			t.Fatalf("not safe: %q", safe)
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if got := strings.Join(Wrap(safe, int(width)), ""); squeeze(got) != squeeze(safe) {
			t.Fatalf("wrapping %q gave %q", safe, got)
		}
	})
}

func TestTable(t *testing.T) {
	rows := [][]string{{"a", "設定ファイル", "1/2"}, {"long", "b", "10/12"}, {"c", "", ""}}
	table := Table{Right: []int{2}}
	for _, row := range rows {
		table.Measure(row...)
	}
	table.Fit(19, 1, 4)
	for i, want := range []string{"a     設定…     1/2", "long  b       10/12", "c"} {
		if got := table.Row(rows[i]...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
