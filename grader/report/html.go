package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"iter"
	"slices"

	"labctl/grader"
	"labctl/internal/base/term"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// Transcripts share this many bytes, so that a large class's page still opens.
const htmlTranscripts = 48 << 20

type htmlPage struct {
	Title    string
	Style    template.CSS
	First    grader.Result
	Class    tally
	Bars     []bar
	Steps    []*stepColumn
	Causes   []*cause
	Learners iter.Seq[htmlLearner]
}

// bar is a column of the score distribution.
type bar struct {
	Label         string
	Count, Height int // Height is a percentage of the tallest
}

// stepColumn heads a column of the heat map.
type stepColumn struct {
	ID, Title string
	passed    int
}

type htmlLearner struct {
	grader.Result
	Number int
	Cells  []cell
}

type cell struct{ Class, Text string }

// writeHTML writes one page that loads nothing and runs no script.
func writeHTML(j *job) error {
	page := htmlPage{
		Title: labTitle(j.first()), Style: template.CSS(pageStyle), First: j.first(),
		Class: tallyOf(j.results), Steps: stepColumns(j.results), Causes: commonCauses(j.results),
	}
	page.Bars = distribution(page.Class)
	page.Learners = func(yield func(htmlLearner) bool) {
		number := 0
		for result := range j.results {
			number++
			if !yield(htmlLearner{result, number, cells(result, page.Steps)}) {
				return
			}
		}
	}
	limit := min(htmlTranscripts/max(page.Class.Total*len(page.Steps), 1), 64<<10)
	t, err := template.New("page").Funcs(template.FuncMap{
		"line": term.Line, "clean": clean, "symbol": symbol, "headline": headline,
		"stepTitle": stepTitle, "stepPoints": stepPoints, "explain": explain,
		"transcript": func(step grader.StepResult) string { return transcript(step, limit) },
		"checkText": func(c grader.CheckResult) string {
			return finding{message: clean(c.Message), file: term.Line(c.File), line: c.Line}.String()
		},
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(defusing{j}, page)
}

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

func stepColumns(results iter.Seq[grader.Result]) []*stepColumn {
	var columns []*stepColumn
	for result := range results {
		for _, step := range result.Steps {
			i := slices.IndexFunc(columns, func(c *stepColumn) bool { return c.ID == step.ID })
			if i < 0 {
				i, columns = len(columns), append(columns, &stepColumn{ID: step.ID, Title: stepTitle(step)})
			}
			if result.Status != grader.Error && step.Status == grader.Passed {
				columns[i].passed++
			}
		}
	}
	return columns
}

// PassRate is the percentage of graded submissions that passed the step.
func (p htmlPage) PassRate(c *stepColumn) int { return 100 * c.passed / max(len(p.Class.scores), 1) }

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
