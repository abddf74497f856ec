package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"iter"
	"slices"
	"sync"
	"time"

	"labctl/grader"
	"labctl/internal/base/term"
)

var (
	//go:embed pages/*.html
	pages embed.FS
	//go:embed pages/page.css
	pageStyle string
)

// labPage is the report of one lab.
type labPage struct {
	*labSummary
	First       grader.Result
	Held        []string
	Bars        []bar
	CoursePage  string
	Transcripts iter.Seq[template.HTML]
}

// bar is a column of the score distribution.
type bar struct {
	Label         string
	Count, Height int // Height is a percentage of the tallest
}

// Rows lists the marks of those who handed in.
func (p labPage) Rows() []*mark { return slices.DeleteFunc(slices.Clone(p.marks), (*mark).Missing) }

// Cells gives a mark's cell for each step.
func (p labPage) Cells(m *mark) []cell {
	return slices.Concat(m.cells, cells(m.Result, p.Steps[len(m.cells):]))
}

type cell struct{ Class, Text string }

// writeHTML writes one page that loads nothing and runs no script.
func writeHTML(j *job) error {
	class, err := survey(j.results, j.Roster, true)
	if err != nil {
		return err
	}
	if len(class.Labs) > 1 {
		return renderPage(j, "course.html", newCoursePage(class, j.LabPages, time.Now()))
	}
	return writeLabPage(j, class, j.results, j.CoursePage)
}

// writeLabPage writes the page of a class that has results of at most one lab.
func writeLabPage(w io.Writer, class *overview, results iter.Seq[grader.Result], coursePage string) error {
	page := labPage{labSummary: &labSummary{}, First: first(results), Held: class.Held(), CoursePage: coursePage}
	if len(class.Labs) == 1 {
		page.labSummary = class.Labs[0]
	}
	page.Bars, page.Transcripts = distribution(page.Tally), transcripts(page.labSummary, results)
	return renderPage(w, "lab.html", page)
}

// parsedPages is parsed once, since a class has hundreds of pages of feedback.
var parsedPages = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(pageStyle) },
		"line":  term.Line, "symbol": symbol,
		"causesAt": func(page string, causes []*cause) causeList { return causeList{page, causes} },
	}).ParseFS(pages, "pages/*.html")
})

func renderPage(w io.Writer, name string, page any) error {
	t, err := parsedPages()
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(defusing{w}, name, page)
}

// causeList is causes, and the page that their learners' names lead to.
type causeList struct {
	Page string
	All  []*cause
}

// Common is the first few, and Rest the others.
func (l causeList) Common() causeList { return causeList{l.Page, l.All[:min(len(l.All), 10)]} }
func (l causeList) Rest() causeList   { return causeList{l.Page, l.All[len(l.Common().All):]} }

// defusing applies defuseMarkup to each write. A template writes each value in one call, so no mark is split.
type defusing struct{ io.Writer }

func (w defusing) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Writer, defuseMarkup(string(text)))
	return len(text), err
}

// distribution has a bar for each score, or for each range of them where there are over 25.
func distribution(class tally) []bar {
	if len(class.scores) == 0 {
		return nil
	}
	span := 1
	if class.MaxScore > 24 {
		span = (class.MaxScore-1)/10 + 1
	}
	bars := make([]bar, class.MaxScore/span+1)
	tallest := 0
	for _, score := range class.scores {
		b := &bars[min(max(score, 0), class.MaxScore)/span]
		b.Count++
		tallest = max(tallest, b.Count)
	}
	for i := range bars {
		low, high := i*span, min((i+1)*span-1, class.MaxScore)
		bars[i].Label, bars[i].Height = fmt.Sprint(low), 100*bars[i].Count/tallest
		if high > low {
			bars[i].Label = fmt.Sprintf("%d–%d", low, high)
		}
	}
	return bars
}

func cells(result grader.Result, columns []*stepColumn) []cell {
	row := make([]cell, len(columns))
	for i, column := range columns {
		k := slices.IndexFunc(result.Steps, func(step grader.StepResult) bool { return step.ID == column.ID })
		if k < 0 {
			row[i] = cell{string(result.Status), symbol(result.Status)}
			continue
		}
		step := result.Steps[k]
		row[i] = cell{string(step.Status), cmp.Or(stepPoints(step), symbol(step.Status))}
		if score, _ := step.Points(); step.Status == grader.Failed && score > 0 {
			row[i].Class = "partial"
		} else if step.Status != grader.Failed {
			row[i].Text = symbol(step.Status)
		}
	}
	return row
}
