package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"labctl/grader"
)

const awkward = "=1+1;@SUM(A1) </pre><blink a=\"'> ]]> \\| `x` [x](y) **b** www.example.org https://example.org \x1b[2J\x00\u009b\u202e\xff\uffff ##[error]x\r\n\n::warning::x\n```\n# heading\n"

// awkwardResult has that text wherever a learner can put any.
func awkwardResult() grader.Result {
	return graded(strings.ReplaceAll(awkward, "/", ""), func(r *grader.Result) {
		r.Message, r.Notes = awkward, []string{awkward}
		r.Steps[0].Command, r.Steps[0].Output = awkward, awkward
		r.Steps[0].Checks[0] = fail("title", 1, awkward, awkward, 1)
		spoil(&r.Steps[1], grader.Failed, awkward+"2")
	})
}

func TestALearnersTextStaysText(t *testing.T) {
	isolate(t)
	t.Setenv("GITHUB_ACTIONS", "true")
	for _, f := range formats {
		for _, results := range [][]grader.Result{{awkwardResult()}, {awkwardResult(), passed()}} {
			if f.single && len(results) > 1 {
				continue
			}
			out := render(t, f.name, Options{Verbose: len(results) == 1}, results...)
			if !utf8.ValidString(out) || strings.ContainsAny(out, "\x00\x1b\r\u009b\u202e") {
				t.Errorf("%s has raw control characters: %q", f.name, out)
			}
			if problem := escapes(f.name, out); problem != "" {
				t.Errorf("%s: %s\n%s", f.name, problem, out)
			}
		}
	}
}

// escapes reads a report as its consumer would, and says what got out of its quotes.
func escapes(format, out string) string {
	switch format {
	case "terminal", "github":
		return obeyed(out)
	case "html":
		if strings.Contains(out, "<blink") || !strings.Contains(out, "&lt;blink") {
			return "a tag"
		}
	case "junit":
		var all struct {
			Suites []junitSuite `xml:"testsuite"`
		}
		if err := xml.Unmarshal([]byte(out), &all); err != nil || !strings.Contains(all.Suites[0].Cases[0].Failure.Text, "]]>") {
			return "not the same text in XML"
		}
	case "markdown":
		var page bytes.Buffer
		document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse([]byte(out))
		if err := html.New(html.WithExtensions(extension.NewGFMHTMLRenderer()), html.WithUnsafe()).Render(&page, []byte(out), document); err != nil {
			return err.Error()
		}
		if markup := regexp.MustCompile(`<blink|<a |<h1|<strong>b|<code>x|<pre><code`).FindString(page.String()); markup != "" {
			return markup
		}
	case "canvas", "moodle", "csv":
		for _, separator := range ",;" {
			reader := csv.NewReader(strings.NewReader(out))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, separator == ';', -1
			rows, err := reader.ReadAll()
			if err != nil {
				return err.Error()
			}
			for _, row := range rows {
				for _, cell := range row {
					if strings.IndexAny(cell, "=+-@") == 0 {
						return "the formula " + cell
					}
				}
			}
		}
	default:
		if !json.Valid([]byte(out)) && !json.Valid([]byte(out[:strings.Index(out, "\n")])) {
			return "not JSON"
		}
	}
	return obeyed(out)
}

// obeyed returns a line that GitHub's runner would take for a command, other than labctl's own annotations.
func obeyed(log string) string {
	resume := ""
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		token, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case strings.Contains(line, "##["), strings.HasPrefix(line, "::") && !strings.HasPrefix(line, "::error "):
			return line
		}
	}
	return resume
}

func TestJSONKeepsTheText(t *testing.T) {
	const text = "\\##[x] ###[ \u202e \U000e0041 \x7f 設定"
	var back grader.Result
	if err := json.Unmarshal([]byte(render(t, "json", Options{}, grader.Result{Message: text})), &back); err != nil || back.Message != text {
		t.Errorf("got %q, %v", back.Message, err)
	}
}
