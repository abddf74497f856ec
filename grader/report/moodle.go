package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/class/roster"
)

// moodleKeys are the columns by which Moodle finds a user, best first.
var moodleKeys = []struct {
	heading string
	of      func(roster.Learner) string
}{
	{"email", func(l roster.Learner) string { return l.Email }},
	{"username", func(l roster.Learner) string { return l.Login }},
	{"idnumber", func(l roster.Learner) string { return l.Number }},
	{"userid", func(l roster.Learner) string { return l.ID }},
}

func writeMoodle(j *job) error {
	book, err := j.gradebook()
	if err != nil {
		return err
	}
	if book.roster != nil && book.roster.IsWorksheet() && len(book.Labs) == 1 {
		return book.writeWorksheet()
	}
	for _, key := range moodleKeys {
		// One user that Moodle cannot find aborts the whole import.
		if slices.ContainsFunc(book.rows, func(row *learnerRow) bool { return key.of(row.entry) == "" }) {
			continue
		}
		rows := [][]string{{key.heading}}
		for _, lab := range book.Labs {
			rows[0] = append(rows[0], book.heading(lab), book.heading(lab)+" feedback")
		}
		for _, row := range book.rows {
			cells := []string{key.of(row.entry)}
			for i, m := range row.Marks {
				var score, feedback string
				if m.Counts() {
					score, feedback = strconv.Itoa(m.Score), moodleFeedback(m)
				} else if book.roster != nil { // a blank would erase what Moodle has
					score, feedback = book.roster.MoodleGrade(row.entry, book.heading(book.Labs[i]))
				}
				cells = append(cells, score, feedback)
			}
			rows = append(rows, cells)
		}
		book.tellLeftOut()
		return j.csv(rows)
	}
	return fmt.Errorf("%s: Moodle needs an email, username or ID number column that is filled in for every learner who handed in.", j.Roster)
}

// writeWorksheet gives an assignment's grading worksheet back, with the grades filled in.
func (b *gradebook) writeWorksheet() error {
	rows, lab, scaledTo := [][]string{b.roster.Headings()}, b.Labs[0], 0.0
	for _, row := range b.rows {
		maximum, err := b.roster.WorksheetMaximum(row.entry)
		if err != nil {
			return err
		}
		scaledTo = maximum
		rows = append(rows, b.roster.WorksheetRow(row.entry, points(row.Marks[0].share()*maximum), moodleFeedback(row.Marks[0])))
	}
	if scaledTo > 0 && scaledTo != float64(lab.Tally.MaxScore) {
		b.notifyf("Scaled %s from %d to %s points, the maximum grade in %s.", lab.Name, lab.Tally.MaxScore, points(scaledTo), b.Roster)
	}
	b.tellLeftOut()
	return b.csv(rows)
}

// moodleFeedback swaps angle brackets for characters that look like them, since Moodle may show feedback as HTML.
func moodleFeedback(m *mark) string {
	return strings.NewReplacer("<", "‹", ">", "›").Replace(m.Headline)
}
