package report

import (
	"fmt"
	"html"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// GitHub drops a summary over 1 MiB whole.
const markdownLimit = 900 << 10

func writeMarkdown(j *job) error {
	j.printf("%s", j.markdown())
	return nil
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

func (j *job) markdown() string {
	var p page
	class := tallyOf(j.results)
	if class.Total == 1 {
		p.submission(j.first())
		return p.String()
	}
	p.add("## %s\n\n%s\n\n| | Submission | Points | First problem |\n|:-:|---|--:|---|\n", markdownText(labTitle(j.first())), class)
	for result := range j.results {
		points := fmt.Sprintf("%d/%d", result.Score, result.MaxScore)
		if result.Status == grader.Error {
			points = "could not grade"
		}
		p.add("| %s | %s | %s | %s |\n", emoji(result.Status), markdownCode(result.Submission), points,
			markdownCode(term.Truncate(headline(result), 160)))
	}
	return p.String()
}

func (p *page) submission(result grader.Result) {
	p.add("## %s\n\n%s **%s**\n\n", markdownText(labTitle(result)), emoji(result.Status), verdict(result))
	if _, remarks, found := strings.Cut(summary(result), "\n"); found {
		p.add("%s\n\n", markdownBlock(remarks))
	}
	if len(result.Steps) > 0 {
		p.add("| | Step | Points |\n|:-:|---|--:|\n")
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
			p.add("Same cause as in “%s”.\n", markdownText(before))
			continue
		}
		told[why] = stepTitle(step)
		p.add("%s\n", markdownBlock(clip(why, 16<<10)))
		if text := transcript(step, 16<<10); text != "" {
			p.add("\n<details><summary>Output</summary>\n\n%s\n\n</details>\n", markdownBlock(text))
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
