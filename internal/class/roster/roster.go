// Package roster reads a class list, and finds the learner that a submission is from.
package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"labctl/internal/class/submission"
)

// Learner is a row of a roster. Any of its names may be empty.
type Learner struct {
	Name    string
	ID      string // the LMS's own
	Number  string // the school's: Canvas's SIS User ID, Moodle's ID number
	Login   string
	Email   string
	Section string
}

func (l Learner) String() string { return cmp.Or(l.Name, l.Login, l.Email, l.Number, l.ID) }

// Roster is a class list.
type Roster struct {
	Learners []Learner
	path     string
	lines    []int         // of each learner
	index    map[key][]int // to learners
}

// key is a value by which a learner can be looked up, with the column that it came from.
type key struct {
	column column
	text   string
}

// mailboxColumn is no column of the file: it is the part of an address before the @.
const mailboxColumn = column(len(headings))

func (r *Roster) add(cells [len(headings)]string, line int) {
	learner := Learner{
		Name: cmp.Or(cells[nameColumn], strings.TrimSpace(cells[firstNameColumn]+" "+cells[lastNameColumn])),
		ID:   cells[idColumn], Number: cells[numberColumn], Login: cells[loginColumn], Email: cells[emailColumn],
		Section: cells[sectionColumn],
	}
	// A Canvas export has a row of maxima among the learners.
	if letters(learner.String()) == "" || letters(learner.Name) == "pointspossible" {
		return
	}
	i := slices.Index(r.Learners, learner)
	if i < 0 {
		i, r.Learners, r.lines = len(r.Learners), append(r.Learners, learner), append(r.lines, line)
	}
	mailbox, _, _ := strings.Cut(cmp.Or(learner.Email, learner.Login), "@")
	for _, k := range []key{
		{submissionColumn, fold(strings.TrimRight(cells[submissionColumn], `/\`))}, {loginColumn, fold(learner.Login)},
		{emailColumn, fold(learner.Email)}, {numberColumn, fold(learner.Number)}, {idColumn, fold(learner.ID)},
		{mailboxColumn, fold(mailbox)}, {nameColumn, words(learner.Name)},
	} {
		if k.text != "" && !slices.Contains(r.index[k], i) {
			r.index[k] = append(r.index[k], i)
		}
	}
}

// Find returns the learner who handed in the submission at path, which also goes by these names.
// It never guesses between two.
func (r *Roster) Find(path string, names ...string) (Learner, error) {
	// Each group of keys is tried only if those before it found nobody.
	stated := []key{{submissionColumn, fold(path)}, {submissionColumn, fold(path[strings.LastIndexAny(path, `/\`)+1:])}}
	var exact, loose []key
	for _, name := range names {
		stated = append(stated, key{submissionColumn, fold(name)})
		if id := submission.CanvasUser(name); id != "" {
			exact = append(exact, key{idColumn, id})
		} else if fullName := submission.MoodleUser(name); fullName != "" {
			exact = append(exact, key{nameColumn, words(fullName)})
		}
		for _, c := range []column{loginColumn, emailColumn, numberColumn, idColumn} {
			exact = append(exact, key{c, fold(name)})
		}
		loose = append(loose, key{mailboxColumn, fold(name)}, key{nameColumn, words(name)})
	}
	const cure = `a column headed "submission" that holds the name of the learner's folder or archive`
	for _, keys := range [][]key{stated, exact, loose} {
		var found []int
		for _, k := range keys {
			found = append(found, r.index[k]...)
		}
		slices.Sort(found)
		found = slices.Compact(found)
		if len(found) == 1 {
			return r.Learners[found[0]], nil
		} else if len(found) > 1 {
			return Learner{}, fmt.Errorf("%s: %q could be from the learner on line %d or on line %d. Settle it in %s.",
				r.path, path, r.lines[found[0]], r.lines[found[1]], cure)
		}
	}
	return Learner{}, fmt.Errorf("%s has no learner for %q. Add the learner, or %s.", r.path, path, cure)
}

// fold evens out letter case, full-width letters, and the decomposed accents of macOS file names.
func fold(s string) string { return strings.ToLower(norm.NFKC.String(s)) }

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

func letters(s string) string { return strings.Join(strings.FieldsFunc(fold(s), isSeparator), "") }

// words makes the same of "Okafor, Ada", "Ada Okafor" and "ada_okafor".
func words(s string) string {
	parts := strings.FieldsFunc(fold(s), isSeparator)
	slices.Sort(parts)
	return strings.Join(parts, " ")
}
