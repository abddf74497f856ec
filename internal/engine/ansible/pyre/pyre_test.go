package pyre

import (
	"strings"
	"testing"
)

func TestSub(t *testing.T) {
	for _, c := range []struct{ pattern, text, replacement, want string }{
		{`(?P<k>\w+)=(\d+)`, "é a=1 b=2", `\2:\g<k>`, "é 1:a 2:b"},
		{`(?P<c>.)(?P=c)`, "abba", `\g<1>0`, "ab0a"},
		{`x*`, "abxd", "-", "-a-b--d-"},
		{`a\Z`, "a\n", "b", "a\n"},
		{`a$`, "a\n", "b", "b\n"},
		{`a{,2}b`, "aaab", "$1", "a$1"},
		{`[[:alpha:]]`, "a] b", "_", "_ b"},
		{`[]\-_]`, "]-_^", ".", "...^"},
		{"(?ix) A \\  b # note", "a b", `\n\.\\`, "\n\\.\\"},
		{`(?m)^(x)?`, "a\nb", `#\1`, "#a\n#b"},
		{`\<a\>`, "<a>", `\101`, "A"},
	} {
		re, err := Compile(c.pattern, 0)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		if got, _, err := re.Sub(c.text, c.replacement, 0); got != c.want || err != nil {
			t.Errorf("%s on %q: got %q, %v; want %q", c.pattern, c.text, got, err, c.want)
		}
	}
}

func TestAnchoring(t *testing.T) {
	re, _ := Compile("a|ab", IgnoreCase)
	search, _ := re.Search("xA")
	match, _ := re.Match("xa")
	whole, _ := re.FullMatch("ab")
	if search == nil || match != nil || whole == nil {
		t.Errorf("search %v, match %v, fullmatch %v", search, match, whole)
	}
}

func TestErrors(t *testing.T) {
	for _, pattern := range []string{"(", "[a", `\`, `\p{L}`, "*a", "(?<n>a)", "a)(b"} {
		if _, err := Compile(pattern, 0); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
	re, _ := Compile("(a)", 0)
	for _, replacement := range []string{`\2`, `\11`, `\d`, `\g<x>`, `\`} {
		if _, _, err := re.Sub("a", replacement, 0); err == nil {
			t.Errorf("%s was accepted", replacement)
		}
	}
}
