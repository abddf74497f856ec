package kit

import (
	"slices"
	"testing"

	"labctl/internal/engine/ansible/python"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*.log", "a.log", true}, {"*.log", "a.log.1", false}, {"a*b*c", "a/bb/c", true}, {"?", "é", true}, {"", "a", false},
		{"[a-c]x", "bx", true}, {"[!a-c]x", "bx", false}, {"[]]", "]", true}, {"[!]", "[!]", true}, {"[a", "[a", true},
		{`\*`, `\a`, true}, {"[a-]", "-", true},
	} {
		if got := python.Match(c.pattern, c.name); got != c.want {
			t.Errorf("python.Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestApplyMode(t *testing.T) {
	for _, c := range []struct {
		text string
		file Info
		want uint32
	}{
		{"0640", Info{}, 0o640}, {"0o755", Info{}, 0o755}, {"u=rw,g=r,o=", Info{Mode: 0o4777}, 0o640},
		{"a+X", Info{Mode: 0o600}, 0o600}, {"a+X", Info{Mode: 0o700}, 0o711}, {"go+X", Info{Kind: Directory}, 0o011},
		{"g=u-w", Info{Mode: 0o700}, 0o750}, {"ug+s,o+t", Info{}, 0o7000}, {"o+s", Info{}, 0},
	} {
		if got, err := ApplyMode(c.text, c.file); got != c.want || err != nil {
			t.Errorf("%s on %o gives %o, %v; want %o", c.text, c.file.Mode, got, err, c.want)
		}
	}
	for _, text := range []string{"rwxr-xr-x", "0899", "u+q"} {
		if _, err := ApplyMode(text, Info{}); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestSplit(t *testing.T) {
	got, err := python.Split(`a\ b "c \"d\" \n" '' e'f g'`)
	if want := []string{"a b", `c "d" \n`, "", "ef g"}; !slices.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, line := range []string{`"a`, `a\`} {
		if _, err := python.Split(line); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(`it's "x"`, "u=rwX,[!a-")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := python.Split(python.Join(a, b)); err != nil || !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q and %q came back as %q, %v", a, b, got, err)
		}
		if mode, _ := ApplyMode(b, Info{Mode: 0o644}); mode > 0o7777 {
			t.Errorf("%q gives the mode %o", b, mode)
		}
		if python.Match(b, a) && !python.Match("*"+b, a) {
			t.Errorf("%q fits %q, but not with a star before it", a, b)
		}
	})
}
