package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// class prints a line for each submission of one lab, and their tally.
func (j *job) class(lab *labSummary) {
	if !j.Verbose {
		j.printf("%s\n\n", j.palette.Bold(lab.Title))
		j.submissions(lab)
		j.printf("\n")
	}
	j.printf("%s\n", j.palette.Bold(lab.Tally.String()))
}

func (j *job) submissions(lab *labSummary) {
	table := term.Table{Right: []int{1}}
	for _, m := range lab.marks {
		// One very long name must not push every row to the right.
		table.Measure(term.Truncate(term.Line(m.Submission), 48), fmt.Sprintf("%d/%[1]d", lab.Tally.MaxScore))
	}
	for _, m := range lab.marks {
		status, points, why := m.Status, fmt.Sprintf("%d/%d", m.Score, m.MaxScore), m.Headline
		switch {
		case m.Missing():
			status, points = grader.Blocked, ""
		case m.Status == grader.Error:
			points, why = "", "could not grade: "+why
		case m.Withheld != "":
			status = grader.Error
		}
		line := strings.Join(table.Cells(term.Line(m.Submission), points), term.Gap)
		if why != "" {
			line += "  " + j.palette.Dim(term.Truncate(why, max(cmp.Or(j.columns, 200)-term.Width(line)-7, 20)))
		}
		j.printf("  %s %s\n", j.mark(status), line)
	}
}

const cellLegend = "– not handed in   ? could not grade   ! held back   L late   The total is weighted, out of 100."

// Cell is a mark in a table of learners by labs, as cellLegend explains it. It takes a nil mark.
func (m *mark) Cell() string {
	text := "!"
	switch {
	case m.Missing():
		return "–"
	case m.Counts():
		text = strconv.Itoa(m.Score)
	case m.Status == grader.Error:
		text = "?"
	}
	if m.Late {
		text += "L"
	}
	return text
}

// course prints a line for each lab, and then learners by labs. The columns go by number, so that a term fits a terminal.
func (j *job) course(class *overview) {
	j.printf("%s\n\n", j.palette.Bold(class.Title()))
	labs, grid := term.Table{Right: []int{0}}, term.Table{}
	rows := [][]string{{""}}
	for i, lab := range class.Labs {
		labs.Measure(strconv.Itoa(i+1), term.Line(lab.Name))
		rows[0], grid.Right = append(rows[0], strconv.Itoa(i+1)), append(grid.Right, i+1)
	}
	for i, lab := range class.Labs {
		j.printf("  %s\n", labs.Row(strconv.Itoa(i+1), term.Line(lab.Name), lab.Tally.String()))
	}
	rows[0], grid.Right = append(rows[0], "total"), append(grid.Right, len(class.Labs)+1)
	var ungraded []string
	for _, row := range class.Learners {
		if len(class.shards) == 1 && cmp.Or(row.Marks...) == nil {
			continue // their work may be in another shard
		}
		cells := []string{term.Truncate(term.Line(row.ID), 48)}
		for i, m := range row.Marks {
			cells = append(cells, m.Cell())
			if !m.Missing() && m.Status == grader.Error {
				ungraded = append(ungraded, term.Line(class.within(row.ID, class.Labs[i]))+": "+m.Headline)
			}
		}
		rows = append(rows, append(cells, class.Total(row)))
	}
	for _, cells := range rows {
		grid.Measure(cells...)
	}
	j.printf("\n  %s\n", j.palette.Bold(grid.Row(rows[0]...)))
	for _, cells := range rows[1:] {
		j.printf("  %s\n", grid.Row(cells...))
	}
	j.printf("\n%s\n", j.palette.Dim(cellLegend))
	j.list("Could not grade:", ungraded)
}

// list prints the first lines of a list under its heading, if it has any.
func (j *job) list(heading string, lines []string) {
	const shown = 40
	if len(lines) == 0 {
		return
	}
	j.printf("\n%s\n", j.palette.Yellow(heading))
	for _, line := range lines[:min(len(lines), shown)] {
		j.paragraph("  ", line, plain)
	}
	if len(lines) > shown {
		j.printf("  and %d more, which --format html shows\n", len(lines)-shown)
	}
}
