package check

import (
	"fmt"
	"regexp"
	"strings"

	"labctl/internal/base/message"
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

func notAsAsked(subject message.Message, text string) Verdict {
	return failure(ReasonWrongContent, message.New("check-text.secret").WithMessage("Subject", subject).WithMessage("Got", excerpt(text)))
}

// judge holds a text, which the subject names, against the rules.
func (r TextRules) judge(subject message.Message, text string, secret bool) Verdict {
	missing := func(sentence message.Message) Verdict {
		if secret {
			return notAsAsked(subject, text)
		}
		return failure(ReasonWrongContent, sentence.WithMessage("Subject", subject).WithMessage("Got", excerpt(text)))
	}
	for _, part := range r.Contains {
		if !strings.Contains(text, part) {
			return missing(message.New("check-text.contains").With("Wanted", quote(part)))
		}
	}
	if r.Matches != nil && !r.Matches.compiled.MatchString(text) {
		return missing(message.New("check-text.matches").With("Pattern", r.Matches.source))
	}
	for _, part := range r.Lacks {
		if before, _, found := strings.Cut(text, part); found {
			return failure(ReasonWrongContent, message.New("check-text.lacks").
				WithMessage("Subject", subject).With("Unwanted", quote(part)).WithInt("Line", 1+strings.Count(before, "\n")))
		}
	}
	return Verdict{}
}

// judgeWhole holds a text against the one that is wanted, if one is.
func judgeWhole(subject message.Message, got string, want *string, secret bool) Verdict {
	switch {
	case want == nil || got == *want:
		return Verdict{}
	case secret:
		return notAsAsked(subject, got)
	}
	return failure(ReasonWrongContent, difference(got, *want).WithMessage("Subject", subject))
}

// difference says how a Subject's text differs from the wanted one.
func difference(got, want string) message.Message {
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	switch {
	case got+"\n" == want:
		return message.New("check-text.last-newline")
	case strings.ReplaceAll(got, "\r\n", "\n") == want:
		return message.New("check-text.crlf").WithMessage("Got", excerpt(got))
	case len(gotLines) <= 2 && len(wantLines) <= 2:
		return message.New("check-text.equals").With("Wanted", quote(want)).WithMessage("Got", excerpt(got))
	}
	i := 0
	for gotLines[i] == wantLines[i] {
		i++
	}
	show := func(line string) message.Message {
		return either(line == "", message.New("check-text.end-of-text"), quotation(line))
	}
	return message.New("check-text.line-differs").WithInt("Line", i+1).WithMessage("Wanted", show(wantLines[i])).WithMessage("Got", show(gotLines[i]))
}
