// Package answers reads and writes the sheet on which a learner answers a lab's questions.
//
// A line `id: answer` answers one question. The indented or bulleted lines after it continue it, as a
// list; so do the lines straight below a blank `id:`. A # starts a comment. Of two answers under one id, the later counts, so appending corrects.
package answers

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/plaintext"
)

// FileName is the sheet's name in a submission.
const FileName = "answers.txt"

// Answer is what stands under one id.
type Answer struct {
	Text  string   // as written, less comments
	Items []string // in one spelling, for comparing; none if the answer is blank
	Line  int
	Last  int // its last line
}

// Sheet holds the answers by id.
type Sheet map[string]Answer

// ValidID reports whether a lab may use a text as an id.
func ValidID(id string) bool {
	return id != "" && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// Marker is the line by which a guide places a question.
func Marker(id string) string { return "<!-- question: " + id + " -->" }

// narrow turns the full-width forms that a Japanese input method types into ASCII, and drops
// the invisible characters that come with text copied from a page.
func narrow(r rune) rune {
	switch {
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case unicode.Is(unicode.Cf, r):
		return -1
	case r == '、':
		return ','
	case r != '\n' && unicode.IsSpace(r):
		return ' '
	}
	return r
}

// Parse reads a sheet. A line that it cannot place is passed over: a check reports its answer as missing.
func Parse(data []byte) Sheet {
	sheet, current := Sheet{}, ""
	below := false // the current answer began on the line below its id
	asked := false // a question, which is a comment at the margin, stands above this line
	for i, line := range strings.Split(strings.Map(narrow, plaintext.Decode(data)), "\n") {
		asked = asked || strings.HasPrefix(line, "#")
		line, _, _ = strings.Cut(" "+line, " #")
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		id, rest, isPair := cutPair(text)
		// A stray space before the id below a question does not make it part of the answer above.
		indented := strings.HasPrefix(line, "  ") && !(asked && isPair)
		asked = false
		_, isItem := cutBullet(text)
		answer := sheet[current]
		adjacent := current != "" && answer.Last == i
		// Straight below a blank "id:", a line such as changed=1 is its answer, and no id of its own.
		isLabelled := adjacent && answer.Text == "" && strings.Contains(text, "=") && !strings.Contains(text, ":")
		switch {
		case isPair && !isItem && !isLabelled && (!indented || current == "" || answer.Last == answer.Line && answer.Text != ""):
			current, below = id, rest == ""
			if rest == "" && sheet[id].Text != "" {
				current = "" // a blank line of the starter does not undo an answer above it
				continue
			}
			answer = Answer{Text: rest, Line: i + 1}
		case current != "" && (indented || isItem || answer.Text == "" || below && adjacent):
			answer.Text = strings.TrimSpace(answer.Text + "\n" + text)
		default:
			continue
		}
		answer.Items, answer.Last = Items(answer.Text), i+1
		sheet[current] = answer
	}
	return sheet
}

func cutPair(text string) (id, rest string, found bool) {
	i := strings.IndexAny(text, ":=")
	if i < 0 {
		return "", "", false
	}
	id = strings.ReplaceAll(strings.ToLower(strings.Trim(text[:i], " \"'`*")), "_", "-")
	return id, strings.TrimSpace(text[i+1:]), ValidID(id)
}

// cutBullet removes a leading "- ", "* ", "1. " or "1) ".
func cutBullet(text string) (string, bool) {
	mark, rest, found := strings.Cut(text, " ")
	number := strings.TrimLeft(mark, "0123456789")
	if found && (mark == "-" || mark == "*" || number != mark && (number == "." || number == ")")) {
		return rest, true
	}
	return text, false
}

// Items splits a text at lines and commas, and gives each item one spelling.
func Items(text string) []string {
	var items []string
	for line := range strings.Lines(strings.ToLower(norm.NFC.String(strings.Map(narrow, text)))) {
		line, _ = cutBullet(strings.TrimSpace(line))
		for item := range strings.SplitSeq(line, ",") {
			item = strings.Trim(strings.TrimRight(item, " .。"), " \"'`[]“”‘’「」")
			item = strings.Join(strings.Fields(item), " ")
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// Same compares two lists of items. Spaces may separate the items too, and a number may have leading zeros.
func Same(given, want []string, unordered bool) bool {
	words := func(items []string) []string {
		if unordered && len(items) != len(want) {
			items = strings.Fields(strings.Join(items, " "))
		}
		if unordered {
			items = slices.Sorted(slices.Values(items))
		}
		all := strings.Fields(strings.Join(items, " "))
		for i, word := range all {
			if strings.Trim(word, "0123456789") == "" {
				all[i] = strings.TrimLeft(word, "0")
			}
		}
		return all
	}
	return slices.Equal(words(given), words(want))
}

// Answered lists the ids that have an answer.
func (s Sheet) Answered() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(id string) bool { return len(s[id].Items) == 0 })
}

// Set returns a sheet with one answer replaced, or added, and all else as it was.
func Set(data []byte, id, text string) []byte {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
	entry := strings.TrimSpace(id + ": " + text)
	// A second line such as "web2: 3" would be read as an answer of its own, unless the first is below the id too.
	if len(Parse([]byte(entry))) > 1 {
		entry = id + ":\n  " + text
	}
	lines := strings.Split(strings.TrimSuffix(plaintext.Decode(data), "\n"), "\n")
	if old, found := Parse(data)[id]; found {
		lines = slices.Replace(lines, old.Line-1, old.Last, entry)
	} else {
		lines = append(lines, entry)
	}
	return []byte(strings.TrimPrefix(strings.Join(lines, "\n"), "\n") + "\n")
}
