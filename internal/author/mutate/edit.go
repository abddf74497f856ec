package mutate

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// edit replaces a range of bytes.
type edit struct {
	start, end int
	text       string
	what       string
}

func change(start int, old, text string) edit {
	return edit{start, start + len(old), text, fmt.Sprintf("change %s to %s", brief(old), brief(text))}
}

// dropLines removes the whole lines that a range touches.
func dropLines(text string, start, end int, what string) edit {
	return edit{strings.LastIndex(text[:start], "\n") + 1, lineEnd(text, max(end-1, start)), "", "drop " + what}
}

// lineEnd is the offset after the line that holds an offset.
func lineEnd(text string, offset int) int {
	if i := strings.Index(text[offset:], "\n"); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// codeLines yields the offset and text of each line that is neither blank nor a comment.
func codeLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			if !isFiller(line) && !yield(offset, strings.TrimRight(line, "\r\n")) {
				return
			}
			offset += len(line)
		}
	}
}

func isFiller(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == "---" || line[0] == '#' || line[0] == ';' || strings.HasPrefix(line, "//") ||
		strings.HasPrefix(line, "{#") && strings.HasSuffix(line, "#}")
}

func hasCode(text string) bool {
	for range codeLines(text) {
		return true
	}
	return false
}

func brief(text string) string {
	const most = 48
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return string(letters)
}

// another returns a wrong value of the same kind, so that the tool still takes it and only a check can tell.
func another(value string) string {
	opposites := [][2]string{{"true", "false"}, {"True", "False"}, {"yes", "no"}, {"present", "absent"}, {"started", "stopped"}}
	for _, pair := range opposites {
		if i := slices.Index(pair[:], value); i >= 0 {
			return pair[1-i]
		}
	}
	if _, err := strconv.ParseUint(value, 8, 12); err == nil && len(value) == 4 && value[0] == '0' {
		return value[:3] + string(value[3]^2) // a mode: flip "others may write"
	}
	if n, err := strconv.Atoi(value); err == nil {
		return strconv.Itoa(n + 1)
	}
	kept := strings.TrimRight(strings.TrimSuffix(value, `\n`), "\n")
	return kept + "x" + value[len(kept):]
}

// onNewLines keeps only the edits to lines that the solution added to the given texts.
func onNewLines(edits []edit, text string, given ...string) []edit {
	for _, old := range given {
		added := udiff.Lines(text, old)
		edits = slices.DeleteFunc(edits, func(e edit) bool {
			return !slices.ContainsFunc(added, func(a udiff.Edit) bool {
				start, end := max(a.Start, e.start), min(a.End, e.end)
				return start < end && hasCode(text[start:end])
			})
		})
	}
	return edits
}

// undoRemovals puts back, one place at a time, what the solution took out of the starter or replaced.
func undoRemovals(text, starter string) []edit {
	var edits []edit
	for _, hunk := range udiff.Lines(text, starter) {
		if n := len(edits) - 1; n >= 0 && edits[n].end == hunk.Start {
			edits[n].end, edits[n].text = hunk.End, edits[n].text+hunk.New
		} else {
			edits = append(edits, edit{hunk.Start, hunk.End, hunk.New, "put the starter's text back"})
		}
	}
	return slices.DeleteFunc(edits, func(e edit) bool { return !hasCode(e.text) })
}
