package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// gradebook is an overview that is to be imported somewhere.
type gradebook struct {
	*overview
	*job
	// rows are the learners who have a score. The others get none, since a blank erases the grade that they may have already.
	rows []*learnerRow
}

func (j *job) gradebook() (*gradebook, error) {
	class, err := survey(j.results, j.Roster, false)
	if err != nil {
		return nil, err
	}
	if j.Assignment != "" && len(class.Labs) > 1 {
		return nil, errors.New("--assignment names one lab's column. For a course, write assignment = \"TITLE\" beside each lab in course.toml.")
	}
	book := &gradebook{overview: class, job: j}
	var strangers []error
	known := false
	for _, row := range class.Learners {
		if row.stranger != nil {
			strangers = append(strangers, row.stranger)
			continue
		}
		known = known || slices.ContainsFunc(row.Marks, func(m *mark) bool { return m != nil })
		if slices.ContainsFunc(row.Marks, (*mark).Counts) {
			book.rows = append(book.rows, row)
		}
	}
	if !known && len(strangers) > 0 { // it is another class's roster
		return nil, errors.Join(strangers[:min(len(strangers), 10)]...)
	}
	return book, nil
}

func (j *job) notifyf(format string, args ...any) {
	if j.Notify != nil {
		j.Notify(term.Line(fmt.Sprintf(format, args...)))
	}
}

// tellLeftOut lists all that is not in the gradebook, and what it cannot show.
func (b *gradebook) tellLeftOut() {
	var ungraded, absent, late, untouched []string
	for _, row := range b.Learners {
		name := cmp.Or(row.entry.String(), row.ID)
		switch {
		case row.stranger != nil:
			b.notifyf("Left out of the gradebook: %v", row.stranger)
			continue
		case row.whyUnplaced() != "":
			b.notifyf("Left out of the gradebook: %s: %s", name, row.whyUnplaced())
		case !slices.ContainsFunc(row.Marks, func(m *mark) bool { return !m.Missing() }):
			absent = append(absent, name)
			continue
		}
		for i, m := range row.Marks {
			name := b.within(name, b.Labs[i])
			switch {
			case m.Missing():
				continue
			case m.rival != "":
				b.notifyf("Left out of the gradebook: %q and %q are both from %s. Leave one out.", m.Submission, m.rival, name)
			case m.whyHeld() != "":
				b.notifyf("Left out of the gradebook: %s: %s", name, m.whyHeld())
			case m.Withheld != "":
				b.notifyf("Left out of the gradebook: %s (%s): %s", name, m.Submission, m.Headline)
			case m.Status == grader.Error:
				ungraded = append(ungraded, name)
			}
			if m.Late {
				late = append(late, name)
			}
			if m.Untouched && m.Counts() && len(b.Labs) > 1 {
				untouched = append(untouched, name)
			}
			if len(m.LeftOut) > 0 {
				b.notifyf("Not graded, from %s: %s.", name, strings.Join(m.LeftOut, ", "))
			}
		}
	}
	for _, list := range []struct {
		lead  string
		names []string
	}{
		{"Left out of the gradebook (could not be graded)", ungraded}, {"Left out of the gradebook (no submission)", absent},
		{"Handed in late, with no penalty applied", late}, {"Handed in untouched, and scored as that", untouched},
	} {
		if len(list.names) > 0 {
			b.notifyf("%s: %s.", list.lead, strings.Join(list.names, "; "))
		}
	}
}

// heading is the title of a lab's column.
func (b *gradebook) heading(lab *labSummary) string {
	return cmp.Or(b.Assignment, lab.Place.Assignment, lab.Name)
}

func checkGradebook(j *job) error {
	_, err := j.gradebook()
	return err
}
