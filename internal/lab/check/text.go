package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"labctl/internal/lab/decode"
)

// Strings is a string, or a list of them.
type Strings []string

// Fill reads either form.
func (s *Strings) Fill(at decode.At, raw any) {
	if _, isList := raw.([]any); isList {
		decode.Into(at, raw, (*[]string)(s))
		return
	}
	*s = Strings{""}
	decode.Into(at, raw, &(*s)[0])
}

// Pattern is a regular expression in Go's syntax, in which ^ and $ match at every line.
type Pattern struct {
	source   string
	compiled *regexp.Regexp
}

// UnmarshalText compiles the pattern.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.source = string(text)
	if p.compiled, err = regexp.Compile("(?m)" + p.source); err != nil {
		reason := strings.Replace(strings.TrimPrefix(err.Error(), "error parsing regexp: "), "(?m)", "", 1)
		return fmt.Errorf("bad regexp (%s). The syntax is Go's, which has no look-around; write it in 'single quotes'.", reason)
	}
	return nil
}

// TextRules are the keys by which a check judges a text.
type TextRules struct {
	Contains Strings  `toml:"contains" doc:"Text that must appear; with a list, each of them."`
	Matches  *Pattern `toml:"matches" doc:"A regexp (Go's syntax) that must match somewhere; ^ and $ match at every line."`
	Lacks    Strings  `toml:"lacks" doc:"Text that must not appear; with a list, any of them."`
}

func (r TextRules) any() bool { return len(r.Contains) > 0 || r.Matches != nil || len(r.Lacks) > 0 }

// fault finishes the sentence "X ...", or is empty if the text obeys.
func (r TextRules) fault(text string, secret bool) string {
	missing := func(wanted string) string {
		if secret {
			return "is not what this step asks for: it " + excerpt(text)
		}
		return fmt.Sprintf("should %s, but %s", wanted, excerpt(text))
	}
	for _, part := range r.Contains {
		if !strings.Contains(text, part) {
			return missing("contain " + quote(part))
		}
	}
	if r.Matches != nil && !r.Matches.compiled.MatchString(text) {
		return missing("match /" + r.Matches.source + "/")
	}
	for _, part := range r.Lacks {
		if before, _, found := strings.Cut(text, part); found {
			return fmt.Sprintf("should not contain %s, but line %d does", quote(part), 1+strings.Count(before, "\n"))
		}
	}
	return ""
}

// difference finishes the sentence "X ...", or is empty if the texts are equal.
func difference(got, want string, secret bool) string {
	switch {
	case got == want:
		return ""
	case secret:
		return "is not what this step asks for: it " + excerpt(got)
	case got+"\n" == want:
		return "lacks its last newline"
	case strings.ReplaceAll(got, "\r\n", "\n") == want:
		return fmt.Sprintf(`has Windows line endings (\r\n) where \n was expected: it %s`, excerpt(got))
	}
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	if len(gotLines) <= 2 && len(wantLines) <= 2 {
		return fmt.Sprintf("should be %s, but %s", quote(want), excerpt(got))
	}
	i := 0
	for gotLines[i] == wantLines[i] {
		i++
	}
	show := func(line string) string {
		if line == "" {
			return "the end of the text"
		}
		return quote(line)
	}
	return fmt.Sprintf("differs at line %d: expected %s, saw %s", i+1, show(wantLines[i]), show(gotLines[i]))
}

func excerpt(text string) string {
	if text == "" {
		return "is empty"
	}
	return "is " + quote(text)
}

// quote shows a text with its invisible characters made visible, and its middle left out if it is long.
func quote(text string) string {
	const most = 240
	if len(text) <= most {
		return strconv.Quote(text)
	}
	head, tail := most/2, len(text)-most/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return strconv.Quote(text[:head]) + " … " + strconv.Quote(text[tail:])
}

// some joins the first few items, and counts the rest.
func some(items []string) string {
	const most = 3
	if len(items) <= most {
		return strings.Join(items, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(items[:most], "; "), len(items)-most)
}
