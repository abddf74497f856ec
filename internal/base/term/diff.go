package term

import "strings"

// Diff gives the lines of one file's unified diff, safe and in colour: its header, and then its hunks.
// Without marks, the hunks lack their @@ lines.
func (p Palette) Diff(unified string, marks bool) (header, hunks []string) {
	inHeader := true
	for line := range strings.Lines(Safe(unified)) {
		line = strings.TrimSuffix(line, "\n")
		isMark := strings.HasPrefix(line, "@@")
		inHeader = inHeader && !isMark
		switch {
		case inHeader:
			header = append(header, p.Bold(line))
		case isMark && marks:
			hunks = append(hunks, p.Dim(line))
		case strings.HasPrefix(line, "+"):
			hunks = append(hunks, p.Green(line))
		case strings.HasPrefix(line, "-"):
			hunks = append(hunks, p.Red(line))
		case !isMark:
			hunks = append(hunks, line)
		}
	}
	return header, hunks
}
