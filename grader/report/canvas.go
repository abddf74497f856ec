package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/class/roster"
)

// canvasColumn is a lab's column in Canvas.
type canvasColumn struct {
	roster.Assignment
	exists bool // in the roster
}

// canvasColumns finds each lab's assignment in the roster. Canvas reads "Points Possible" only for a new
// assignment, so scores are scaled to the maximum that it has already.
func (b *gradebook) canvasColumns() ([]canvasColumn, error) {
	columns := make([]canvasColumn, len(b.Labs))
	for i, lab := range b.Labs {
		column := &columns[i]
		if b.roster != nil {
			titles := []string{b.heading(lab)}
			if titles[0] == lab.Name && b.Assignment == "" {
				titles = append(titles, lab.Title)
			}
			var err error
			if column.Assignment, column.exists, err = b.roster.Assignment(titles...); err != nil {
				return nil, err
			}
		}
		column.Heading = cmp.Or(column.Heading, b.heading(lab))
		if slices.ContainsFunc(columns[:i], func(other canvasColumn) bool { return other.Heading == column.Heading }) {
			return nil, fmt.Errorf("Two labs would go to the assignment %q. Give each its own with assignment = \"TITLE\" in course.toml.", column.Heading)
		}
	}
	return columns, nil
}

func checkCanvas(j *job) error {
	book, err := j.gradebook()
	if err == nil {
		_, err = book.canvasColumns()
	}
	return err
}

func writeCanvas(j *job) error {
	book, err := j.gradebook()
	if err != nil {
		return err
	}
	columns, err := book.canvasColumns()
	if err != nil {
		return err
	}
	rows := [][]string{{"Student", "ID", "SIS User ID", "SIS Login ID", "Section"}, {"Points Possible", "", "", "", ""}}
	for i, lab := range book.Labs {
		column, own := &columns[i], float64(lab.Tally.MaxScore)
		switch {
		case column.Maximum > 0 && column.Maximum != own:
			j.notifyf("Scaled %s from %s to %s points, the maximum of %q in %s.", lab.Name, points(own), points(column.Maximum), column.Heading, j.Roster)
		case column.exists && column.Maximum == 0:
			j.notifyf("%s gives no maximum for %q, so its scores stay out of %s.", j.Roster, column.Heading, points(own))
		case !column.exists && book.roster != nil && len(book.roster.Assignments()) > 0:
			j.notifyf("%s has no assignment %q, so Canvas will offer to make one, out of %s points. It has: %s. To fill one of those, name it with --assignment, or in course.toml.",
				j.Roster, column.Heading, points(own), strings.Join(book.roster.Assignments(), "; "))
		}
		column.Maximum = cmp.Or(column.Maximum, own)
		rows[0], rows[1] = append(rows[0], column.Heading), append(rows[1], points(column.Maximum))
	}
	for _, row := range book.rows {
		l := row.entry
		cells := []string{l.Name, l.ID, l.Number, cmp.Or(l.Login, l.Email), l.Section}
		for i, m := range row.Marks {
			switch {
			case m.Counts():
				cells = append(cells, points(m.share()*columns[i].Maximum))
			case columns[i].exists:
				cells = append(cells, book.roster.Score(l, columns[i].Assignment)) // a blank would erase it
			default:
				cells = append(cells, "")
			}
		}
		rows = append(rows, cells)
	}
	book.tellLeftOut()
	return j.csv(rows)
}
