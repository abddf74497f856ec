package yaml

import (
	"errors"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

func (l *loader) errorAt(n *goyaml.Node, format string, args ...any) *diag.Error {
	return diag.Parsef(event.Position{File: l.file, Line: n.Line, Column: n.Column}, "YAML parsing failed: "+format, args...)
}

func (l *loader) unknownTag(n *goyaml.Node) error {
	if slices.Contains([]string{"!!binary", "!!set", "!!omap", "!!pairs"}, n.Tag) {
		return diag.Unsupportedf(event.Position{File: l.file, Line: n.Line, Column: n.Column}, "The YAML tag %s", n.Tag)
	}
	return l.errorAt(n, "The tag %s is unknown.", n.Tag).WithCure("Put a value that starts with ! in quotes.")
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
	message := strings.TrimPrefix(failure.ContextMsg+", "+failure.Message, ", ")
	return diag.Parsef(event.Position{File: l.file, Line: mark.Line, Column: mark.Column}, "YAML parsing failed: %s.", message).
		WithCure("%s", cure(l.line(mark.Line), message))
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
func cure(line, message string) string {
	value := strings.TrimLeft(line, " -")
	if _, after, ok := strings.Cut(value, ": "); ok && strings.IndexAny(value, `{"'`) != 0 {
		value = strings.TrimSpace(after)
	}
	quoted := strings.IndexAny(value, `"'`) == 0
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " -"), "\t") || strings.Contains(message, "tab character"):
		return "Indent with spaces: YAML does not allow tabs."
	case strings.HasPrefix(value, "{{") || strings.HasPrefix(value, "{%"):
		return `Put a value that starts with {{ in quotes, as in key: "{{ name }}". Unquoted, YAML reads it as a mapping.`
	case strings.Contains(message, "escape"):
		return `Inside double quotes a backslash starts an escape. Use single quotes, or write \\.`
	case quoted && (strings.Count(value, value[:1]) != 2 || !strings.HasSuffix(value, value[:1])):
		return "A value that starts with a quote must end with the same quote. Close it, or put the whole value in the other kind of quotes."
	case !quoted && strings.IndexAny(value, "{[") != 0 && strings.Contains(value, ": "):
		return "Put a value that holds a colon and a space in quotes."
	case strings.IndexAny(value, "*&%@`") == 0:
		return "Put a value that starts with " + value[:1] + " in quotes."
	case strings.Contains(message, "simple key"):
		return "Write each entry as key: value, with a space after the colon."
	case strings.Contains(message, "flow"):
		return "Close each [ and {, and put commas between the items."
	case message == "":
		return "Put the key in quotes."
	}
	return "Check the indentation of this line and the one above: entries of one list or mapping start in the same column, and each key ends with a colon and a space."
}
