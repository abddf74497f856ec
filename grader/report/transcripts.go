package report

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"iter"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

const (
	// A lab's transcripts share this many bytes, so that a large class's page still opens.
	htmlTranscripts = 48 << 20
	// In a class over this size, the checks of passed steps would be most of the page, and are not listed.
	largeClass = 100
)

// transcriptWriter writes the part of a lab's page that tells all of each submission. That is nearly
// the whole page, and a template takes several times as long over it.
type transcriptWriter struct {
	strings.Builder
	submissions int
	outputLimit int
}

// transcripts yields that part for each of a lab's results that was handed in.
func transcripts(lab *labSummary, results iter.Seq[grader.Result]) iter.Seq[template.HTML] {
	return func(yield func(template.HTML) bool) {
		number := 0
		for result := range results {
			number++
			if result.Withheld == grader.NotHandedIn {
				continue
			}
			w := transcriptWriter{submissions: lab.Tally.Total, outputLimit: min(htmlTranscripts/max(lab.Tally.Total*len(lab.Steps), 1), 64<<10)}
			w.submission(result, number)
			if !yield(template.HTML(w.String())) {
				return
			}
		}
	}
}

// add is the only way in which anything is written, and escapes every text.
func (w *transcriptWriter) add(markup template.HTML, texts ...string) {
	rest := string(markup)
	for _, text := range texts {
		before, after, _ := strings.Cut(rest, "%s")
		w.WriteString(before)
		w.WriteString(html.EscapeString(text))
		rest = after
	}
	w.WriteString(rest)
}

func (w *transcriptWriter) status(status grader.Status) {
	w.add(`<b class="%s">%s</b>`, string(status), symbol(status))
}

func (w *transcriptWriter) submission(result grader.Result, number int) {
	points := fmt.Sprintf("%d/%d", result.Score, result.MaxScore)
	if result.Status == grader.Error {
		points = "could not grade"
	}
	if w.submissions == 1 {
		w.add("\n<details open>\n<summary>")
	} else {
		w.add("\n<details>\n<summary>")
	}
	w.status(result.Status)
	w.add(`<span class="name">%s</span><span class="why">%s</span><span class="points">%s</span></summary>`, term.Line(result.Submission), headline(result), points)
	w.add("\n"+`<div class="steps" id="s%s">`, fmt.Sprint(number))
	if result.Message != "" {
		w.add("<pre>%s</pre>", clean(result.Message))
	}
	for _, note := range notes(result) {
		w.add(`<p class="names">%s</p>`, note)
	}
	for _, step := range result.Steps {
		w.step(step, result.Message)
	}
	w.add("\n</div>\n</details>")
}

// step leaves out a cause that has been told of the whole submission.
func (w *transcriptWriter) step(step grader.StepResult, told string) {
	w.add("\n<h3>")
	w.status(step.Status)
	w.add(`<span>%s</span><span class="points">%s</span></h3>`, stepTitle(step), stepPoints(step))
	switch {
	case step.Message != "" && step.Message != told:
		w.add(`<pre class="cause">%s</pre>`, explain(step))
	case step.Message == "" && (step.Status != grader.Passed || w.submissions <= largeClass):
		w.add("\n<ul>")
		for _, check := range step.Checks {
			w.check(check)
		}
		w.add("\n</ul>")
	}
	if output := transcript(step, w.outputLimit); output != "" {
		w.add("\n"+`<pre class="output">%s</pre>`, output)
	}
}

func (w *transcriptWriter) check(check grader.CheckResult) {
	w.add("\n<li>")
	w.status(check.Status)
	w.add("<div>%s", term.Line(cmp.Or(check.Title, check.Type)))
	if check.Hidden {
		w.add(" <small>hidden</small>")
	}
	if check.Message != "" {
		w.add("<pre>%s</pre>", finding{message: clean(check.Message), file: term.Line(check.File), line: check.Line}.String())
	}
	w.add("</div></li>")
}
