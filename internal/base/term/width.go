package term

import (
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// narrow counts characters of ambiguous width, such as ✓ and …, as one column in every locale, as most terminals do.
var narrow = &runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the number of columns that one line of plain text takes.
func Width(s string) int { return narrow.StringWidth(s) }

// Pad adds spaces after s until it is width columns wide.
func Pad(s string, width int) string { return s + strings.Repeat(" ", max(width-Width(s), 0)) }

// PadLeft adds spaces before s until it is width columns wide.
func PadLeft(s string, width int) string { return strings.Repeat(" ", max(width-Width(s), 0)) + s }

// Truncate cuts s to at most width columns, ending in "…" if anything was cut.
func Truncate(s string, width int) string {
	if width <= 0 {
		return ""
	}
	return narrow.Truncate(s, width, "…")
}

// Wrap breaks text into lines of at most width columns, at spaces and between wide characters. A broken
// line keeps its indentation. With a width of 0 it breaks at newlines alone.
func Wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(rest)]
		if width <= 0 || rest == "" {
			lines = append(lines, line)
			continue
		}
		indent = indent[:min(len(indent), width/2)]
		for rest != "" {
			end := lineEnd(rest, width-len(indent))
			if end == len(rest) {
				lines = append(lines, indent+rest)
				break
			}
			lines = append(lines, indent+strings.TrimRight(rest[:end], " "))
			rest = strings.TrimLeft(rest[end:], " ")
		}
	}
	return lines
}

// lineEnd returns how many bytes of s go on a line: at least one character.
func lineEnd(s string, width int) int {
	used, lastBreak, previous := 0, 0, rune(0)
	for i, r := range s {
		columns := narrow.RuneWidth(r)
		if i > 0 && columns > 0 && mayBreak(previous, r) {
			lastBreak = i
		}
		used += columns
		if used > width {
			if lastBreak > 0 {
				return lastBreak
			}
			_, first := utf8.DecodeRuneInString(s)
			return max(i, first)
		}
		previous = r
	}
	return len(s)
}

// mayBreak follows the Japanese rule that no line starts with a closing mark or ends with an opening one.
func mayBreak(before, after rune) bool {
	if before == ' ' || after == ' ' {
		return true
	}
	if strings.ContainsRune("、。，．）」』】！？：ーっゃゅょッャュョ.,)", after) || strings.ContainsRune("（「『【(", before) {
		return false
	}
	return narrow.RuneWidth(before) == 2 || narrow.RuneWidth(after) == 2
}
