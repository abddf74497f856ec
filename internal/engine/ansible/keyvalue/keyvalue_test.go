package keyvalue

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	command := []string{"chdir", "creates"}
	for _, c := range []struct {
		text  string
		only  []string
		pairs []Pair
		rest  string
	}{
		{text: `a=1 b="two words" c='it' d=x=y e=`, pairs: []Pair{{"a", "1"}, {"b", "two words"}, {"c", "it"}, {"d", "x=y"}, {"e", ""}}},
		{text: `msg={{ a | f("x y") }} b={% if x %}y{% endif %}`, pairs: []Pair{{"msg", `{{ a | f("x y") }}`}, {"b", "{% if x %}y{% endif %}"}}},
		{text: "a='1\\n\\x41\\u3042\\d'\nb=2\n", pairs: []Pair{{"a", "1\nAあ\\d"}, {"b", "2"}}},
		{text: `h=one two`, pairs: []Pair{{"h", "one"}}, rest: "two"},
		{text: `X=1 make  "a\n" chdir=/src all`, only: command, pairs: []Pair{{"chdir", "/src"}}, rest: `X=1 make  "a\n" all`},
		{text: "cat <<E\n  x\n\nE\n", only: command, rest: "cat <<E\n  x\n\nE\n"},
		{text: "echo a \\\n  b", only: command, rest: "echo a   b"},
		{text: `echo creates\=x =y`, only: command, rest: "echo creates=x =y"},
	} {
		pairs, rest, err := Parse(c.text, c.only)
		if err != nil || !slices.Equal(pairs, c.pairs) || rest != c.rest {
			t.Errorf("Parse(%q) = %q, %q, %v; want %q, %q", c.text, pairs, rest, err, c.pairs, c.rest)
		}
	}
}

func TestUnbalanced(t *testing.T) {
	for _, text := range []string{`a="b`, `echo it's`, `a={{ b`, `{% x`, `echo ${#list}`} {
		if _, _, err := Parse(text, nil); !errors.Is(err, ErrUnbalanced) {
			t.Errorf("Parse(%q) = %v", text, err)
		}
	}
}

func TestQuotedValuesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "=", "'", "\n", "é", "{{ x }}", "#", "}"}
	for range 2000 {
		var want []Pair
		var text strings.Builder
		for key := range random.IntN(4) {
			value := ""
			for range random.IntN(6) {
				value += pieces[random.IntN(len(pieces))]
			}
			want = append(want, Pair{string(rune('a' + key)), value})
			text.WriteString(want[key].Key + `="` + value + `" `)
		}
		if got, rest, err := Parse(text.String(), nil); err != nil || rest != "" || !slices.Equal(got, want) {
			t.Fatalf("Parse(%q) = %q, %q, %v", &text, got, rest, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`a=1 b="x y" {{ c }}`, "x \\\n y", `a=\u00e9\x`, `{#{%{{`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, plainErr := Parse(text, nil)
		pairs, rest, err := Parse(text, []string{})
		if !errors.Is(err, plainErr) || len(pairs) > 0 {
			t.Fatalf("pairs %q, errors %v and %v", pairs, err, plainErr)
		}
		if want := strings.TrimRight(strings.TrimLeft(text, " \n"), " "); err == nil && !strings.Contains(text, `\`) && rest != want {
			t.Fatalf("a command line changed from %q to %q", want, rest)
		}
	})
}
