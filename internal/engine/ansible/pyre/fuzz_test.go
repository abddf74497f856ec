package pyre

import (
	"testing"
	"unicode/utf8"
)

func FuzzMatchesLieWithinTheText(f *testing.F) {
	f.Add(`^(?P<key>\w+)\s*=\s*(.*)$`, "port = 80", `\g<key>: \2`, 0)
	f.Add(`(?x) [^\]\d]{,2} # note`, "é]1", `\0\n`, int(IgnoreCase))
	f.Add(`(a)|(?<=b)(?P=x)\Z`, "ab\n", `\1`, int(Multiline|DotAll))
	f.Fuzz(func(t *testing.T, pattern, text, replacement string, flags int) {
		if len(pattern) > 40 || len(text) > 12 { // longer ones may backtrack until the time limit
			t.Skip()
		}
		re, err := Compile(pattern, Flags(flags)&(IgnoreCase|Multiline|DotAll|Verbose))
		if err != nil {
			return
		}
		matches, err := re.FindAll(text, 0)
		if err != nil {
			return
		}
		previousEnd := 0
		for _, m := range matches {
			start, end := m.Span()
			if start < previousEnd || end < start || end > len(text) {
				t.Fatalf("%q matches %q at %d to %d, after a match that ended at %d", pattern, text, start, end, previousEnd)
			}
			previousEnd = end
		}
		if _, count, err := re.Sub(text, replacement, 0); err == nil && count != len(matches) {
			t.Fatalf("%q has %d matches in %q, and Sub replaced %d", pattern, len(matches), text, count)
		}
	})
}

func FuzzEscapedTextMatchesItself(f *testing.F) {
	f.Add("a.b*c [d] \\ #é\n", 0)
	f.Add("x {2} \t$", int(Verbose))
	f.Fuzz(func(t *testing.T, text string, flags int) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		re, err := Compile(Escape(text), Flags(flags)&(Multiline|DotAll|Verbose))
		if err != nil {
			t.Fatal(err)
		}
		if m, err := re.FullMatch(text); m == nil {
			t.Fatalf("%q does not match %q: %v", re, text, err)
		}
	})
}
