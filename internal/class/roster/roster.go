// Package roster reads a class list, and finds the learner that a submission is from.
package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	// Participant is the number in Moodle's grading worksheet, which holds for one assignment.
	Participant string
}

func (l Learner) String() string {
	return cmp.Or(l.Name, l.Login, l.Email, l.Number, l.ID, l.Participant)
}

// Roster is a class list.
type Roster struct {
	Learners []Learner
	path     string
	header   header
	rows     []row         // of each learner
	maxima   row           // Canvas's "Points Possible"
	index    map[key][]int // to learners

	clonePrefixes []string
}

// row is a line of the file.
type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return trimmed(r.cells[i])
	}
	return ""
}

// key is a value by which a learner can be looked up, with the column that it came from.
type key struct {
	column column
	text   string
}

// mailboxColumn is no column of the file: it is the part of an address before the @.
const mailboxColumn = column(len(headings))

func (r *Roster) add(raw []string, line int) {
	cells := r.header.cells(raw)
	learner := Learner{
		Name: cmp.Or(cells[nameColumn], strings.TrimSpace(cells[firstNameColumn]+" "+cells[lastNameColumn])),
		ID:   cells[idColumn], Number: cells[numberColumn], Login: cells[loginColumn], Email: cells[emailColumn],
		Section: cells[sectionColumn],
	}
	if r.IsWorksheet() {
		learner.Participant = strings.TrimFunc(cells[participantColumn], func(r rune) bool { return r < '0' || r > '9' })
	} else if identifier := cells[participantColumn]; strings.Contains(identifier, "@") { // GitHub Classroom's, which the instructor chose
		learner.Email = cmp.Or(learner.Email, identifier)
	} else {
		learner.Number = cmp.Or(learner.Number, identifier)
	}
	if learner.String() == "" {
		learner.Name = cells[submissionColumn]
	}
	if r.isMaxima(learner, raw) {
		r.maxima = row{line, raw}
		return
	}
	if letters(learner.String()) == "" {
		return
	}
	i := slices.Index(r.Learners, learner)
	if i < 0 {
		i, r.Learners, r.rows = len(r.Learners), append(r.Learners, learner), append(r.rows, row{line, raw})
	}
	for _, k := range []key{
		{submissionColumn, fold(strings.TrimRight(cells[submissionColumn], `/\`))}, {loginColumn, fold(learner.Login)},
		{emailColumn, fold(learner.Email)}, {numberColumn, fold(learner.Number)}, {idColumn, fold(learner.ID)},
		{mailboxColumn, fold(learner.mailbox())}, {nameColumn, words(learner.Name)}, {participantColumn, learner.Participant},
	} {
		if k.text != "" && !slices.Contains(r.index[k], i) {
			r.index[k] = append(r.index[k], i)
		}
	}
}

func (l Learner) mailbox() string {
	mailbox, _, _ := strings.Cut(cmp.Or(l.Email, l.Login), "@")
	return mailbox
}

// IDs lists what a learner may have given as their id. The first is the one that stands for them: their
// login, or the next best thing that the roster has. None is shared with another learner.
func (r *Roster) IDs(l Learner) []string {
	own := r.rows[slices.Index(r.Learners, l)]
	folder := strings.TrimRight(r.header.cells(own.cells)[submissionColumn], `/\`)
	loginMailbox, _, _ := strings.Cut(l.Login, "@")
	onGitHub := ""
	if i, has := r.header.columns[submissionColumn]; has && strings.HasPrefix(letters(r.header.headings[i]), "github") {
		onGitHub = folder
	}
	var ids []string
	for _, id := range []string{l.Login, onGitHub, l.mailbox(), loginMailbox, l.Email, l.Number, folder[strings.LastIndexAny(folder, `/\`)+1:], l.ID, l.Name} {
		if found, err := r.Find(id, id); id != "" && err == nil && found == l && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 { // a namesake, of whom little more is known
		return []string{fmt.Sprintf("%s_%s", l, cmp.Or(l.Participant, strconv.Itoa(own.line)))}
	}
	return ids
}

// ExpectClones lets Find take ASSIGNMENT-LOGIN for a learner's. Beside the assignments given, it learns
// any that stands before a login in two of the names: "mary-lee" alone is no clone of lee's.
func (r *Roster) ExpectClones(assignments, names []string) {
	logins := map[string][]string{}
	for _, name := range names {
		name = fold(name)
		for i, char := range name {
			login := name[i+1:]
			if char == '-' && slices.ContainsFunc(cloneKeys(login), func(k key) bool { return r.index[k] != nil }) {
				logins[name[:i+1]] = append(logins[name[:i+1]], login)
			}
		}
	}
	for prefix, found := range logins {
		if slices.Min(found) != slices.Max(found) {
			r.clonePrefixes = append(r.clonePrefixes, prefix)
		}
	}
	for _, assignment := range assignments {
		r.clonePrefixes = append(r.clonePrefixes, fold(assignment)+"-")
	}
}

func cloneKeys(login string) []key {
	return []key{{submissionColumn, login}, {loginColumn, login}, {mailboxColumn, login}, {numberColumn, login}}
}

// Find returns the learner who handed in the submission at path, which also goes by these names.
// It never guesses between two.
func (r *Roster) Find(path string, names ...string) (Learner, error) {
	// Each group of keys is tried only if those before it found nobody.
	stated := []key{{submissionColumn, fold(path)}, {submissionColumn, fold(path[strings.LastIndexAny(path, `/\`)+1:])}}
	var numbered, exact, loose, cloned []key
	for _, name := range names {
		stated = append(stated, key{submissionColumn, fold(name)})
		switch upload := submission.ParseUpload(name); upload.LMS {
		case submission.Canvas:
			numbered = append(numbered, key{idColumn, upload.User})
		case submission.Moodle:
			numbered, exact = append(numbered, key{participantColumn, upload.User}), append(exact, key{nameColumn, words(upload.Person)})
		default:
			for _, prefix := range r.clonePrefixes {
				if login, isClone := strings.CutPrefix(fold(name), prefix); isClone {
					cloned = append(cloned, cloneKeys(login)...)
				}
			}
		}
		for _, c := range []column{loginColumn, emailColumn, numberColumn, idColumn} {
			exact = append(exact, key{c, fold(name)})
		}
		loose = append(loose, key{mailboxColumn, fold(name)}, key{nameColumn, words(name)})
	}
	const cure = `a column headed "submission" that holds the name of the learner's folder or archive`
	for _, keys := range [][]key{stated, numbered, exact, loose, cloned} {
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
				r.path, path, r.rows[found[0]].line, r.rows[found[1]].line, cure)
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
