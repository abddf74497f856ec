package report

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
)

// GitHub drops a summary over 1 MiB whole.
const markdownLimit = 900 << 10

func writeMarkdown(j *job) error {
	text, err := j.markdown()
	j.printf("%s", text)
	return err
}

// page is Markdown that stops growing, between two blocks, at markdownLimit.
type page struct {
	strings.Builder
	full bool
}

func (p *page) add(format string, args ...any) {
	block := fmt.Sprintf(format, args...)
	if !p.full && p.Len()+len(block) > markdownLimit {
		p.full = true
		p.WriteString("\nThe rest is left out for its size. `--format html` shows everything.\n")
	}
	if !p.full {
		p.WriteString(block)
	}
}

func (j *job) markdown() (string, error) {
	var p page
	if j.isAlone() {
		p.submission(first(j.results))
		return p.String(), nil
	}
	class, err := survey(j.results, j.Roster, false)
	if err != nil {
		return "", err
	}
	if len(class.Labs) == 1 {
		p.class(class.Labs[0])
	} else {
		p.course(class)
	}
	p.list("Held back from gradebooks", class.Held())
	p.list("Possible copies", class.copies())
	return p.String(), nil
}

func (p *page) class(lab *labSummary) {
	p.add("## %s\n\n%s\n\n| | Submission | Points | First problem |\n|:-:|---|--:|---|\n", markdownText(lab.Title), lab.Tally)
	for _, m := range slices.DeleteFunc(slices.Clone(lab.marks), (*mark).Missing) {
		points := fmt.Sprintf("%d/%d", m.Score, m.MaxScore)
		if m.Status == grader.Error {
			points = "could not grade"
		}
		p.add("| %s | %s | %s | %s |\n", emoji(m.Status), markdownCode(m.Submission), points, markdownCode(term.Truncate(m.Headline, 160)))
	}
}

func (p *page) course(class *overview) {
	p.add("## %s\n\n", markdownText(class.Title()))
	names := ""
	for _, lab := range class.Labs {
		p.add("- **%s**: %s\n", markdownText(term.Line(lab.Name)), lab.Tally)
		names += " " + markdownText(term.Line(lab.Name)) + " |"
	}
	p.add("\n%s\n\n| Learner |%s Total |\n|---|%s--:|\n", markdownText(cellLegend), names, strings.Repeat("--:|", len(class.Labs)))
	for _, row := range class.Learners {
		cells := []string{markdownCode(row.ID)}
		for _, m := range row.Marks {
			cells = append(cells, markdownText(m.Cell()))
		}
		p.add("| %s | %s |\n", strings.Join(cells, " | "), class.Total(row))
	}
}

func (p *page) list(heading string, lines []string) {
	if len(lines) > 0 {
		p.add("\n### %s\n\n", heading)
	}
	for _, line := range lines {
		p.add("- %s\n", markdownCode(line))
	}
}

func (p *page) submission(result grader.Result) {
	p.add("## %s\n\n%s **%s**\n\n", markdownText(labTitle(result)), emoji(result.Status), verdict(result))
	if _, remarks, found := strings.Cut(summary(result), "\n"); found {
		p.add("%s\n\n", markdownBlock(remarks))
	}
	if len(result.Steps) > 0 {
		p.add("| | %s | %s |\n|:-:|---|--:|\n", message.New("report.step").In(result.Lang), message.New("report.points").In(result.Lang))
	}
	for _, step := range result.Steps {
		p.add("| %s | %s | %s |\n", emoji(step.Status), markdownText(stepTitle(step)), stepPoints(step))
	}
	told := map[string]string{ownCause(result).String(): ""} // explanations, and the step that gave each
	for _, step := range result.Steps {
		why := explain(step)
		before, repeated := told[why]
		if why == "" || repeated && before == "" {
			continue
		}
		p.add("\n### %s %s\n\n", emoji(step.Status), markdownText(stepTitle(step)))
		if repeated && !isHiddenFailure(why) {
			p.add("%s\n", message.New("report.same-cause").With("Steps", "“"+markdownText(before)+"”").In(result.Lang))
			continue
		}
		told[why] = stepTitle(step)
		p.add("%s\n", markdownBlock(clip(why, 16<<10)))
		if text := transcript(step, 16<<10); text != "" {
			p.add("\n<details><summary>%s</summary>\n\n%s\n\n</details>\n", message.New("report.output").In(result.Lang), markdownBlock(text))
		}
	}
}

// markdownText writes as entities whatever could start markup, a link or a table cell. Backslashes
// would not do: parsers disagree on those before a pipe.
func markdownText(line string) string {
	var out strings.Builder
	for i, r := range line {
		if strings.ContainsRune("\\`*_[]<>&|~$#@", r) || strings.HasPrefix(line[i:], "://") ||
			r == '.' && strings.HasSuffix(line[:i], "www") {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// markdownCode is for a learner's text: in code, GitHub makes no mentions or emoji of it.
func markdownCode(text string) string {
	if text == "" {
		return ""
	}
	return "<code>" + markdownText(term.Line(text)) + "</code>"
}

// markdownBlock uses <pre>, in which no Markdown is read and which only </pre> can end.
func markdownBlock(text string) string {
	return "<pre>" + defuseMarkup(html.EscapeString(text)) + "</pre>"
}

func emoji(status grader.Status) string {
	switch status {
	case grader.Passed:
		return "✅"
	case grader.Failed:
		return "❌"
	case grader.Blocked:
		return "⏭️"
	}
	return "⚠️"
}
