// Package render writes plans, states, values and diagnostics for people.
//
// Headlines, status lines and diffs are as the real tools print them. Explanations are our own, and
// on standard output each of their lines starts with "» ".
package render

import (
	"strings"

	"labctl/internal/engine/tofu/dialect"
)

// Style says how to write.
type Style struct {
	dialect.Dialect
	Colour bool
	// Verbose spells out both sides of a failed assertion, as Terraform's test -verbose does.
	Verbose bool
}

// Paint is a terminal attribute.
type Paint string

// The attributes.
const (
	Bold    Paint = "1"
	Red     Paint = "31"
	Green   Paint = "32"
	Yellow  Paint = "33"
	Cyan    Paint = "36"
	Grey    Paint = "90"
	Success Paint = "1;32"
)

// Paint returns text in an attribute, if colour is on.
func (s Style) Paint(paint Paint, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(paint) + "m" + text + "\x1b[0m"
}

// Note returns an explanation, as whole lines. An indented line is a command, and stays as it is.
func Note(text string) string {
	var note strings.Builder
	for line := range strings.SplitSeq(wrap(text, 76), "\n") {
		if line != "" && !strings.HasPrefix(line, "    ") {
			note.WriteString("» ")
		}
		note.WriteString(line + "\n")
	}
	return note.String()
}

// wrap breaks lines between words. A line that starts with a space is left alone.
func wrap(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width && !strings.HasPrefix(line, " ") {
			cut := strings.LastIndex(line[:width+1], " ")
			if cut < 0 {
				cut = strings.Index(line, " ")
				if cut < 0 {
					break
				}
			}
			lines, line = append(lines, line[:cut]), strings.TrimLeft(line[cut:], " ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Rule is the line between the parts of a plan.
const Rule = "\n─────────────────────────────────────────────────────────────────────────────\n"
