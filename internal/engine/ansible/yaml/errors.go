package yaml

import (
	"errors"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

func (l *loader) errorAt(n *goyaml.Node, format string, args ...any) *diag.Error {
	return diag.Parsef(event.Position{File: l.file, Line: n.Line, Column: n.Column}, "YAML parsing failed: "+format, args...)
}

func (l *loader) unknownTag(n *goyaml.Node) error {
	if n.Tag == "!!binary" {
		return diag.Unsupportedf(event.Position{File: l.file, Line: n.Line, Column: n.Column}, "The YAML tag %s", n.Tag)
	}
	return l.errorAt(n, "The tag %s is unknown.", n.Tag).Advise(message.New("cure.quote-value").With("Start", "!"))
}

func (l *loader) syntaxError(err error) error {
	failure, ok := errors.AsType[*goyaml.LoadError](err)
	if !ok {
		return diag.Parsef(event.Position{File: l.file}, "YAML parsing failed: %w", err)
	}
	mark := failure.Mark
	// What was left open is better shown where it began.
	if failure.ContextMark.Line > 0 && (strings.Contains(failure.ContextMsg, "simple key") || strings.Contains(failure.ContextMsg, "quoted") ||
		strings.TrimSpace(l.line(mark.Line)) == "") {
		mark = failure.ContextMark
	}
	said := strings.TrimPrefix(failure.ContextMsg+", "+failure.Message, ", ")
	advice := cure(l.line(mark.Line), said)
	if slip, found := l.earlierSlip(failure); found {
		mark.Line, mark.Column, advice = slip.line, slip.column, slip.cure
	}
	return diag.Parsef(event.Position{File: l.file, Line: mark.Line, Column: mark.Column}, "YAML parsing failed: %s.", said).Advise(advice)
}

func (l *loader) line(number int) string {
	for line := range strings.Lines(string(l.source)) {
		number--
		if number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// cure guesses the slip from the line and the parser's message.
func cure(line, said string) message.Message {
	value := valueOn(line)
	quoted := strings.IndexAny(value, `"'`) == 0
	switch {
	case strings.ContainsAny(strings.TrimSuffix(line, value), "　：") || strings.HasPrefix(value, "　") || strings.Contains(value, "：") && !strings.Contains(line, ": "):
		return message.New("cure.full-width")
	case strings.HasPrefix(strings.TrimLeft(line, " -"), "\t") || strings.Contains(said, "tab character"):
		return message.New("cure.tabs")
	case strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "{%"):
		return message.New("cure.quote-braces")
	case strings.Contains(said, "escape"):
		return message.New("cure.backslash")
	case quoted && (strings.Count(value, value[:1]) != 2 || !strings.HasSuffix(value, value[:1])):
		return message.New("cure.same-quote")
	case !quoted && strings.IndexAny(value, "{[") != 0 && strings.Contains(value, ": "):
		return message.New("cure.colon-in-value")
	case strings.IndexAny(value, "*&%@`") == 0:
		return message.New("cure.quote-value").With("Start", value[:1])
	case strings.Contains(said, "simple key"):
		return message.New("cure.space-after-colon")
	case strings.Contains(said, "flow"):
		return message.New("cure.close-flow")
	case said == "":
		return message.New("cure.quote-key")
	}
	return message.New("cure.indentation")
}

// valueOn is what follows the dash and the key of a line.
func valueOn(line string) string {
	value := strings.TrimLeft(line, " -")
	if _, after, ok := strings.Cut(value, ": "); ok && strings.IndexAny(value, `{"'`) != 0 {
		value = after
	}
	return strings.Trim(value, " \t")
}
