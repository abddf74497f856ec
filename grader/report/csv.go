package report

import (
	"cmp"
	"encoding/csv"
	"math"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// writeCSV writes a plain table, with a row for everyone. A cell is empty where there is no score,
// and the notes say why, unless it is that nothing was handed in.
func writeCSV(j *job) error {
	book, err := j.gradebook()
	if err != nil {
		return err
	}
	heading := []string{"learner"}
	if book.roster != nil {
		heading = append(heading, "name")
	}
	for _, lab := range book.Labs {
		heading = append(heading, cmp.Or(j.Assignment, lab.Name))
	}
	rows, notes := [][]string{append(heading, "total")}, []string{"notes"}
	for _, row := range book.Learners {
		if row.stranger != nil {
			continue
		}
		cells := []string{row.ID}
		if book.roster != nil {
			cells = append(cells, row.entry.Name)
		}
		var remarks []string
		for i, m := range row.Marks {
			score := ""
			if m.Counts() {
				score = strconv.Itoa(m.Score)
			}
			cells = append(cells, score)
			if remark := m.Remark(); remark != "" {
				remarks = append(remarks, book.Labs[i].Name+": "+remark)
			}
		}
		rows, notes = append(rows, append(cells, book.Total(row))), append(notes, strings.Join(remarks, " / "))
	}
	if strings.Join(notes[1:], "") != "" {
		for i := range rows {
			rows[i] = append(rows[i], notes[i])
		}
	}
	book.tellLeftOut()
	return j.csv(rows)
}

// Remark says in a few words what a score alone does not. It takes a nil mark.
func (m *mark) Remark() string {
	if m.Missing() {
		return ""
	}
	remarks := flags(m.Result)
	if m.Status == grader.Error {
		remarks = append(remarks, "could not be graded")
	}
	if m.rival != "" {
		remarks = append(remarks, "handed in twice")
	}
	return strings.Join(remarks, ", ")
}

// points has at most two decimals, as gradebooks do.
func points(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) }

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
	if cell == "-" {
		return cell // Moodle's word for "never", which it must get back
	}
	parts := strings.Split(defusePlain(term.Line(cell)), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 || strings.HasPrefix(part, "::") {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
