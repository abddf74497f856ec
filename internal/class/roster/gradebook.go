package roster

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Assignment is a column of scores in Canvas's export of a gradebook.
type Assignment struct {
	Heading string  // with Canvas's id, as in "Web servers (1234)"
	Maximum float64 // 0 if the export gives none
	column  int
}

// title is a heading without the id, or "" if it has none and so heads no assignment.
func title(heading string) string {
	heading = plainBrackets(heading)
	open := strings.LastIndex(heading, "(")
	id, closed := strings.CutSuffix(heading[open+1:], ")")
	if _, err := strconv.Atoi(id); open < 0 || !closed || err != nil {
		return ""
	}
	return strings.TrimSpace(heading[:open])
}

// plainBrackets spells a heading's id as Canvas does, though it was typed again in full-width characters.
func plainBrackets(heading string) string {
	if open := strings.LastIndexAny(heading, "(（"); open >= 0 {
		if id := fold(heading[open:]); strings.Trim(id, "0123456789()") == "" {
			return heading[:open] + id
		}
	}
	return heading
}

// isMaxima knows Canvas's row of maxima in any language: it stands above the learners, has points, and has no id.
func (r *Roster) isMaxima(l Learner, raw []string) bool {
	if name := letters(l.Name); name == "pointspossible" || name == "配点" {
		return true
	}
	if len(r.Learners) > 0 || r.maxima.cells != nil || !r.header.has(idColumn) || l.ID+l.Number+l.Login+l.Email != "" {
		return false
	}
	for i, heading := range r.header.headings {
		if title(trimmed(heading)) != "" && strings.ContainsAny(row{cells: raw}.cell(i), "0123456789") {
			return true
		}
	}
	return false
}

// Assignments lists the titles of the assignments that the roster has columns for.
func (r *Roster) Assignments() (titles []string) {
	for _, heading := range r.header.headings {
		if t := title(trimmed(heading)); t != "" {
			titles = append(titles, t)
		}
	}
	return titles
}

// Assignment finds the column for the first of these titles that has one. Case and punctuation do not count.
func (r *Roster) Assignment(titles ...string) (found Assignment, ok bool, err error) {
	for _, wanted := range titles {
		for _, same := range []func(string) string{strings.TrimSpace, letters} {
			var columns []int
			for i, heading := range r.header.headings {
				heading = trimmed(heading)
				isScore := title(heading) != "" || r.maxima.cell(i) != "" && i != r.header.columns[nameColumn]
				if isScore && same(wanted) != "" && (same(heading) == same(wanted) || same(title(heading)) == same(wanted)) {
					columns = append(columns, i)
				}
			}
			switch len(columns) {
			case 0:
				continue
			case 1:
				found = Assignment{Heading: plainBrackets(trimmed(r.header.headings[columns[0]])), column: columns[0]}
				found.Maximum, err = r.maximum(r.maxima, columns[0])
				return found, true, err
			}
			return found, false, fmt.Errorf("%s: both %q and %q fit the assignment %q. Name one of them in full, with its number.",
				r.path, r.header.headings[columns[0]], r.header.headings[columns[1]], wanted)
		}
	}
	return found, false, nil
}

// Score returns what the export already has for a learner.
func (r *Roster) Score(l Learner, a Assignment) string {
	return withPoint(r.rows[slices.Index(r.Learners, l)].cell(a.column))
}

// withPoint turns a decimal comma into a point, since the score goes back beside those that labctl writes.
func withPoint(score string) string {
	whole, decimals, _ := strings.Cut(score, ",")
	if decimals == "" || len(decimals) > 2 || strings.Trim(strings.TrimPrefix(whole, "-"), "0123456789.")+strings.Trim(decimals, "0123456789") != "" {
		return score
	}
	return strings.ReplaceAll(whole, ".", "") + "." + decimals
}

// MoodleGrade returns what Moodle's export of a gradebook already has for a learner in one item.
// Its columns are headed as in "Assignment: Week 1 (Real)" and "Assignment: Week 1 (Feedback)".
func (r *Roster) MoodleGrade(l Learner, item string) (score, feedback string) {
	own := r.rows[slices.Index(r.Learners, l)]
	for i, heading := range r.header.headings {
		heading = fold(heading)
		open := max(strings.LastIndex(heading, "("), 0)
		_, withoutKind, _ := strings.Cut(heading[:open], ":")
		if wanted := letters(item); wanted == "" || wanted != letters(heading[:open]) && wanted != letters(withoutKind) {
			continue
		}
		switch letters(heading[open:]) {
		case "real", "実データ":
			score = withPoint(own.cell(i))
		case "feedback", "フィードバック":
			feedback = own.cell(i)
		}
	}
	return score, feedback
}

// maximum reads points with a decimal point or comma. An empty cell gives 0.
func (r *Roster) maximum(from row, column int) (float64, error) {
	cell := from.cell(column)
	if cell == "" {
		return 0, nil
	}
	text := fold(cell)
	mark := strings.LastIndexAny(text, ".,")
	// 1,000 could be one or a thousand. Both systems write two decimals.
	doubtful := mark >= 0 && len(text)-mark == 4 && strings.Count(text, ",")+strings.Count(text, ".") == 1
	if mark >= 0 {
		text = strings.NewReplacer(",", "", ".", "", " ", "").Replace(text[:mark]) + "." + text[mark+1:]
	}
	points, err := strconv.ParseFloat(text, 64)
	if err != nil || doubtful || points < 0 || math.IsInf(points, 0) || math.IsNaN(points) {
		return 0, fmt.Errorf("%s:%d: the maximum of %q is %q. Write it as a plain number, such as 100.",
			r.path, from.line, trimmed(r.header.headings[column]), cell)
	}
	return points, nil
}

// IsWorksheet reports whether the roster is the grading worksheet of a Moodle assignment.
func (r *Roster) IsWorksheet() bool {
	return r.header.has(participantColumn) && r.header.has(gradeColumn) && r.header.has(maximumColumn)
}

// Headings returns the roster's own row of headings.
func (r *Roster) Headings() []string {
	return row{cells: r.header.headings}.all(r.header.width)
}

func (r row) all(width int) []string {
	cells := make([]string, width)
	for i := range cells {
		cells[i] = r.cell(i)
	}
	return cells
}

// WorksheetMaximum returns the maximum grade in a learner's row of a worksheet.
func (r *Roster) WorksheetMaximum(l Learner) (float64, error) {
	own := r.rows[slices.Index(r.Learners, l)]
	maximum, err := r.maximum(own, r.header.columns[maximumColumn])
	if err == nil && maximum == 0 {
		err = fmt.Errorf("%s:%d: this row has no maximum grade. Grade the assignment by points in Moodle, and download the worksheet again.", r.path, own.line)
	}
	return maximum, err
}

// WorksheetRow returns a learner's row of a worksheet with the grade filled in. Moodle needs the other
// cells back as it wrote them. Feedback that the instructor has written stays.
func (r *Roster) WorksheetRow(l Learner, grade, feedback string) []string {
	cells := r.rows[slices.Index(r.Learners, l)].all(r.header.width)
	cells[r.header.columns[gradeColumn]] = grade
	if i, has := r.header.columns[feedbackColumn]; has && cells[i] == "" {
		cells[i] = feedback
	}
	return cells
}
