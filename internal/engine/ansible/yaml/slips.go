package yaml

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"labctl/internal/base/message"
)

// slip is a fault that the parser notices only on a later line.
type slip struct {
	line, column int
	mended       string // the line without the fault
	cure         message.Message
}

// earlierSlip looks back from where the parser gave up for the line that is really at fault. A suspect counts only if
// the parser gets further once it is mended, since a quoted text may well go on over several lines.
func (l *loader) earlierSlip(failure *goyaml.LoadError) (slip, bool) {
	lines := strings.Split(strings.ReplaceAll(string(l.source), "\r\n", "\n"), "\n")
	tries := 5 // each parses the file again
	for i := min(failure.Mark.Line, len(lines)) - 1; i >= 0 && tries > 0; i-- {
		suspect, found := slipOn(lines[i])
		if !found {
			continue
		}
		tries--
		mended := slices.Clone(lines)
		mended[i], suspect.line = suspect.mended, i+1
		err := goyaml.Unmarshal([]byte(strings.Join(mended, "\n")), new(goyaml.Node))
		if later, failed := errors.AsType[*goyaml.LoadError](err); err == nil || failed && later.Mark.Line > failure.Mark.Line {
			return suspect, true
		}
	}
	return slip{}, false
}

// slipOn tells what may be wrong with a line, whatever stands around it.
func slipOn(line string) (slip, bool) {
	value := valueOn(line)
	if value == "" {
		return slip{}, false
	}
	before := line[:strings.LastIndex(line, value)]
	column := len([]rune(before)) + 1
	switch first := value[:1]; {
	case strings.HasPrefix(value, "[]") || strings.HasPrefix(value, "{}"):
		key := strings.Trim(before, " -:")
		return slip{column: column, mended: before, cure: message.New("cure.empty-list").With("Key", key).With("Empty", value[:2])}, key != ""
	case (first == `"` || first == "'") && !regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?:[^']|$))`).MatchString(value):
		return slip{column: column, mended: line + first, cure: message.New("cure.unclosed-quote").With("Quote", first)}, true
	case strings.HasPrefix(strings.TrimLeft(line, " -"), value) && regexp.MustCompile(`^[\w.]+(?::\S|：|:　|$)`).MatchString(value):
		// With no colon and space, a key is text, which runs on into the next line.
		key, rest, _ := strings.Cut(strings.Replace(value, "：", ":", 1), ":")
		advice := message.New("cure.space-after-colon")
		if strings.ContainsAny(value, "　：") {
			advice = message.New("cure.full-width")
		}
		return slip{column: column, mended: before + key + ": " + strings.TrimLeft(rest, "　"), cure: advice}, true
	}
	return slip{}, false
}
