package report

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
)

// GitLab takes 30 MB in a file. Transcripts share half of that.
const junitTranscripts = 15 << 20

type junitSuite struct {
	XMLName    xml.Name        `xml:"testsuite"`
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// junitProblem says it twice: Jenkins reads the attribute, GitLab the text.
type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each submission and a case for each step.
func writeJUnit(j *job) error {
	var tests, failures, errors, skipped int
	for result := range j.results {
		suite := junitSuiteOf(result, 0)
		tests, failures, errors, skipped = tests+suite.Tests, failures+suite.Failures, errors+suite.Errors, skipped+suite.Skipped
	}
	j.printf("%s<testsuites tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n", xml.Header, tests, failures, errors, skipped)
	limit := min(junitTranscripts/max(failures+errors, 1), 32<<10)
	for result := range j.results {
		text, err := xml.MarshalIndent(junitSuiteOf(result, limit), "  ", "  ")
		if err != nil {
			return err
		}
		j.printf("%s\n", defuseMarkup(string(text)))
	}
	j.printf("</testsuites>\n")
	return nil
}

func junitSuiteOf(result grader.Result, transcriptLimit int) junitSuite {
	name := term.Line(result.Submission)
	suite := junitSuite{
		Name:       term.Line(result.Lab) + ": " + name,
		Time:       strconv.FormatFloat(result.Seconds, 'f', 3, 64),
		Properties: []junitProperty{{"status", string(result.Status)}},
	}
	for _, remark := range flags(result) {
		suite.Properties = append(suite.Properties, junitProperty{"remark", remark})
	}
	if result.Scored() {
		suite.Properties = append(suite.Properties,
			junitProperty{"score", strconv.Itoa(result.Score)}, junitProperty{"max_score", strconv.Itoa(result.MaxScore)})
	}
	// Jenkins splits a class name at its last dot.
	class := term.Line(result.Lab) + "." + strings.ReplaceAll(name, ".", "_")
	add := func(name string, status grader.Status, why, output string) {
		c, problem := junitCase{Class: class, Name: name}, &junitProblem{firstLine(why), why}
		switch status {
		case grader.Passed:
		case grader.Failed:
			c.Failure, c.Output = problem, output
			suite.Failures++
		case grader.Blocked:
			c.Skipped = problem
			suite.Skipped++
		default:
			c.Error, c.Output = problem, output
			suite.Errors++
		}
		suite.Tests++
		suite.Cases = append(suite.Cases, c)
	}
	if result.Withheld == grader.NotHandedIn {
		add("submission", grader.Blocked, clean(result.Message), "")
		return suite
	}
	for _, step := range result.Steps {
		name := term.Line(step.ID)
		if step.Title != "" {
			name += ": " + term.Line(step.Title)
		}
		add(name, step.Status, cmp.Or(explain(step), clean(result.Message)), transcript(step, transcriptLimit))
	}
	if unexplained(result) {
		add("submission", result.Status, cmp.Or(clean(result.Message), verdict(result)), "")
	}
	return suite
}
