package labs

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/suggest"
	"labctl/internal/lab/decode"
)

// Parameter is a value that differs from learner to learner. A lab writes @@name@@ for it.
type Parameter struct {
	Choices []Choice `toml:"choices" doc:"One of these strings or whole numbers."`
	Min     *int     `toml:"min" doc:"With max: a whole number from min to max, both included."`
	Max     *int     `toml:"max" doc:"The largest number."`
	Token   int      `toml:"token" doc:"A word of this many lower-case letters and digits, from 4 to 32. It starts with a letter, and has no vowels."`
}

// Choice is one value that a parameter can take.
type Choice struct {
	text   string
	number bool
}

func (c Choice) String() string { return c.text }

// Fill reads a string or a whole number.
func (c *Choice) Fill(at decode.At, raw any) {
	text, isText := raw.(string)
	_, c.number = raw.(int64)
	if !isText && !c.number {
		at.Errorf("a choice is a string or a whole number, not %v: write it in quotes.", raw)
	} else if strings.ContainsAny(text, "\r\n") {
		at.Errorf("a choice is one line of text.")
	}
	c.text = fmt.Sprint(raw)
}

// For returns the lab with one learner's values. A lab without parameters is the same for everyone.
func (l *Lab) For(learner string) (*Lab, error) {
	if len(l.Parameters) == 0 || learner == l.options.Learner {
		return l, nil
	}
	options := l.options
	options.Learner = learner
	return parse(l.FS, l.Name, l.source, options).orBroken()
}

// Values holds what each parameter stands for in this form of the lab.
func (l *Lab) Values() map[string]string {
	values := map[string]string{}
	for name, value := range l.values {
		values[name] = value.text
	}
	return values
}

// ValuesFor is For(learner).Values(), without loading the lab again: a class has hundreds of learners.
func (l *Lab) ValuesFor(learner string) map[string]string {
	values := make(map[string]string, len(l.Parameters))
	for name, parameter := range l.Parameters {
		values[name] = parameter.draw(l.Seed, learner, name).text
	}
	return values
}

// foldID normalises an id: letter case, outer spaces and the Unicode form do not count.
func foldID(id string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(id))) }

// draw picks a learner's value. Its result must never change, because started folders hold these values.
func (p Parameter) draw(seed, learner, name string) Choice {
	sum := sha256.Sum256([]byte(strings.Join([]string{"labctl parameter 1", seed, foldID(learner), name}, "\x00")))
	lot := binary.BigEndian.Uint64(sum[:])
	switch {
	case len(p.Choices) > 0:
		return p.Choices[lot%uint64(len(p.Choices))]
	case p.Token == 0:
		return Choice{strconv.Itoa(*p.Min + int(lot%uint64(*p.Max-*p.Min+1))), true}
	}
	// No token reads as a word, a number or a boolean, and none has l, 1 or 0.
	const letters, digits = "bcdfghjkmnpqrstvwxz", "23456789"
	token := []byte{letters[int(sum[0])%len(letters)]}
	for _, b := range sum[1:p.Token] {
		token = append(token, (letters + digits)[int(b)%len(letters+digits)])
	}
	return Choice{text: string(token)}
}

func (p Parameter) fault() string {
	const farthest = 1_000_000_000
	kinds := 0
	for _, given := range []bool{p.Choices != nil, p.Min != nil || p.Max != nil, p.Token != 0} {
		if given {
			kinds++
		}
	}
	switch {
	case kinds != 1:
		return "a parameter needs exactly one of choices, min with max, and token."
	case p.Choices != nil && len(p.Choices) < 2:
		return "a parameter needs at least two choices."
	case p.Token != 0 && (p.Token < 4 || p.Token > 32):
		return "a token has from 4 to 32 characters."
	case (p.Min == nil) != (p.Max == nil):
		return "min and max go together."
	case p.Min != nil && (*p.Min >= *p.Max || *p.Min < -farthest || *p.Max > farthest):
		return "min must be less than max, and neither over a billion from zero."
	}
	return ""
}

// drawValues reads the parameters ahead of the other keys, and writes their values into those.
func (l *Lab) drawValues(document *decode.Document) {
	raw, declared := document.Root["parameters"]
	if !declared {
		return
	}
	delete(document.Root, "parameters")
	at := l.at.Key("parameters")
	decode.Into(at, raw, &l.Parameters)
	seed, _ := document.Root["seed"].(string)
	l.values = map[string]Choice{}
	for _, name := range slices.Sorted(maps.Keys(l.Parameters)) {
		parameter := l.Parameters[name]
		if !madeOf(name, "_-") {
			at.Key(name).Errorf("%q cannot name a parameter: use lower-case letters, digits, - and _.", name)
		}
		if fault := parameter.fault(); fault != "" {
			at.Key(name).Errorf("%s", fault)
			l.values[name] = Choice{"1", true} // so that its uses are not reported as well
		} else {
			l.values[name] = parameter.draw(seed, l.options.Learner, name)
		}
	}
	document.Rewrite(func(at decode.At, text string) (string, bool) {
		for _, name := range placeholders(text) {
			if fault := l.unknownParameter(name); fault != "" {
				at.Errorf("%s", fault)
			}
		}
		name := strings.Trim(text, "@")
		return l.expand(text), text == "@@"+name+"@@" && l.values[name].number
	})
}

func (l *Lab) unknownParameter(name string) string {
	if _, known := l.values[name]; known {
		return ""
	}
	return fmt.Sprintf("unknown parameter %q: declare it under [parameters].%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(l.values))))
}

// validateFixed reports a parameter in a key that results or nodes need to be the same for everyone.
func (l *Lab) validateFixed() {
	fixed := []decode.At{l.at.Key("seed"), l.at.Key("limits"), l.at.Key("mistakes"), l.at.Key("runtime"), l.at.Key("generated"), l.at.Key("hidden_points")}
	for name := range l.Nodes {
		for _, key := range []string{"image", "files", "packages", "offers"} {
			fixed = append(fixed, l.at.Key("nodes").Key(name).Key(key))
		}
	}
	for i, step := range l.Steps {
		at := l.at.Key("steps").Index(i)
		fixed = append(fixed, at.Key("id"))
		for k := range step.Checks {
			fixed = append(fixed, at.Key("checks").Index(k).Key("points"), at.Key("checks").Index(k).Key("type"))
		}
	}
	for _, at := range fixed {
		if at.Rewritten() {
			at.Errorf("this must be the same for every learner, so it cannot hold a parameter.")
		}
	}
}

// placeholders yields the offset and name of each @@name@@.
func placeholders(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			if !strings.HasPrefix(text[at:], "@@") {
				continue
			}
			if name, _, closed := strings.Cut(text[at+2:], "@@"); closed && madeOf(name, "_-") {
				if !yield(at, name) {
					return
				}
				at += len(name) + 3
			}
		}
	}
}

// expand writes in this learner's values. What names no parameter stays as it is.
func (l *Lab) expand(text string) string {
	if len(l.values) == 0 {
		return text
	}
	var pairs []string
	for name, value := range l.values {
		pairs = append(pairs, "@@"+name+"@@", value.text)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
