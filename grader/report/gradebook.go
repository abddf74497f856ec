package report

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
	"labctl/internal/class/roster"
	"labctl/internal/class/submission"
)

// grade is a row of a gradebook.
type grade struct {
	learner  roster.Learner
	status   grader.Status
	score    int
	feedback string
}

func writeCanvas(j *job) error {
	grades, err := j.grades()
	if err != nil {
		return err
	}
	rows := [][]string{
		{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", j.assignment()},
		{"Points Possible", "", "", "", "", strconv.Itoa(tallyOf(j.results).MaxScore)},
	}
	for _, g := range grades {
		l := g.learner
		rows = append(rows, []string{l.Name, l.ID, l.Number, cmp.Or(l.Login, l.Email), l.Section, strconv.Itoa(g.score)})
	}
	return j.csv(rows)
}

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
	grades, err := j.grades()
	if err != nil {
		return err
	}
	for _, key := range moodleKeys {
		// One user that Moodle cannot find aborts the whole import.
		if slices.ContainsFunc(grades, func(g grade) bool { return key.of(g.learner) == "" }) {
			continue
		}
		rows := [][]string{{key.heading, j.assignment(), j.assignment() + " feedback"}}
		for _, g := range grades {
			// Moodle may show feedback as HTML. These look like angle brackets, and are text either way.
			feedback := strings.NewReplacer("<", "‹", ">", "›").Replace(g.feedback)
			rows = append(rows, []string{key.of(g.learner), strconv.Itoa(g.score), feedback})
		}
		return j.csv(rows)
	}
	return fmt.Errorf("%s: Moodle needs an email, username or ID number column that is filled in for every learner who handed in.", j.Roster)
}

// grades returns the rows to import. Learners without a grade get none, since a blank erases the grade
// that they may have already.
func (j *job) grades() ([]grade, error) {
	grades, absent, err := matchRoster(j.results, j.Roster)
	if err != nil {
		return nil, err
	}
	var ungraded []roster.Learner
	grades = slices.DeleteFunc(grades, func(g grade) bool {
		if g.status == grader.Error {
			ungraded = append(ungraded, g.learner)
		}
		return g.status == grader.Error
	})
	j.leftOut(ungraded, "could not be graded")
	j.leftOut(absent, "no submission")
	return grades, nil
}

func (j *job) leftOut(learners []roster.Learner, why string) {
	if j.Notify == nil || len(learners) == 0 {
		return
	}
	names := make([]string, len(learners))
	for i, learner := range learners {
		names[i] = term.Line(learner.String())
	}
	j.Notify(fmt.Sprintf("Left out of the gradebook (%s): %s.", why, strings.Join(names, "; ")))
}

// matchRoster finds each submission's learner, and the learners who have no submission.
func matchRoster(results iter.Seq[grader.Result], path string) (grades []grade, absent []roster.Learner, err error) {
	var class *roster.Roster
	if path != "" {
		if class, err = roster.Read(path); err != nil {
			return nil, nil, err
		}
	}
	var problems []error
	handedIn := map[roster.Learner]string{}
	for result := range results {
		learner, err := learnerOf(result, class)
		if other, twice := handedIn[learner]; err == nil && twice {
			err = fmt.Errorf("%q and %q are both from %s. Leave one out.", other, result.Submission, term.Line(learner.String()))
		}
		if err != nil {
			problems = append(problems, err)
			continue
		}
		handedIn[learner] = result.Submission
		grades = append(grades, grade{learner, result.Status, result.Score, term.Truncate(headline(result), 500)})
	}
	if class != nil {
		absent = slices.DeleteFunc(slices.Clone(class.Learners), func(l roster.Learner) bool { return handedIn[l] != "" })
	}
	if more := len(problems) - 10; more > 0 {
		problems = append(problems[:10], fmt.Errorf("And %d more.", more))
	}
	return grades, absent, errors.Join(problems...)
}

func learnerOf(result grader.Result, class *roster.Roster) (roster.Learner, error) {
	name := cmp.Or(result.Learner, submission.Name(result.Submission))
	switch {
	case class != nil:
		return class.Find(result.Submission, name, strings.TrimPrefix(name, result.Lab+"-"))
	case strings.Contains(name, "@"):
		return roster.Learner{Name: name, Login: name, Email: name}, nil
	}
	return roster.Learner{Name: name, Login: name}, nil
}

func (j *job) assignment() string { return cmp.Or(j.Assignment, j.first().Lab) }

func (j *job) csv(rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = spreadsheetText(cell)
		}
	}
	return csv.NewWriter(j).WriteAll(rows)
}

// spreadsheetText puts an apostrophe before what a spreadsheet would run as a formula: at the start of a
// cell, and after a semicolon, where a cell starts for a spreadsheet that splits at those.
func spreadsheetText(cell string) string {
	parts := strings.Split(defusePlain(term.Line(cell)), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 || strings.HasPrefix(part, "::") {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
