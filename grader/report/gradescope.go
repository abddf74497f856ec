package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
)

type gradescopeResult struct {
	Score            *int             `json:"score,omitempty"`
	Seconds          int              `json:"execution_time"`
	Output           string           `json:"output"`
	OutputFormat     string           `json:"output_format"`
	TestOutputFormat string           `json:"test_output_format"`
	TestNameFormat   string           `json:"test_name_format"`
	Tests            []gradescopeTest `json:"tests,omitempty"`
}

type gradescopeTest struct {
	Name       string        `json:"name"`
	Number     string        `json:"number"`
	Score      int           `json:"score"`
	MaxScore   int           `json:"max_score"`
	Status     grader.Status `json:"status"`
	Output     string        `json:"output,omitempty"`
	Visibility string        `json:"visibility"`
}

// writeGradescope writes results.json. Without a score and tests, Gradescope takes it for a failure
// of the autograder, which is what a result that could not be graded is.
func writeGradescope(j *job) error {
	result := first(j.results)
	if result.Status == grader.Error && !j.ShowHidden {
		result = Conceal(result)
	}
	out := gradescopeResult{
		Seconds: int(math.Ceil(result.Seconds)), Output: summary(result),
		OutputFormat: "text", TestOutputFormat: "text", TestNameFormat: "text", // the default renders HTML
	}
	if result.Status == grader.Error {
		return j.json(out)
	}
	out.Score = &result.Score
	withheld := false
	for i, step := range result.Steps {
		number := strconv.Itoa(i + 1)
		open, hidden := splitHidden(step)
		if j.ShowHidden || len(hidden.Checks) == 0 {
			out.Tests = append(out.Tests, gradescopeTestOf(step, number, "visible"))
			continue
		}
		withheld = true
		out.Tests = append(out.Tests, gradescopeTestOf(open, number, "visible"), gradescopeTestOf(hidden, number+".1", "after_published"))
	}
	if withheld { // the verdict would give away how the hidden checks went
		_, remarks, _ := strings.Cut(out.Output, "\n")
		out.Output = strings.TrimSpace(message.New("report.shown-later").In(result.Lang) + "\n" + remarks)
	}
	return j.json(out)
}

func gradescopeTestOf(step grader.StepResult, number, visibility string) gradescopeTest {
	test := gradescopeTest{Name: stepTitle(step), Number: number, Status: grader.Passed, Visibility: visibility}
	test.Score, test.MaxScore = step.Points()
	if step.Status != grader.Passed {
		test.Status = grader.Failed
		test.Output = strings.TrimSpace(clip(explain(step), 8<<10) + "\n\n" + transcript(step, 16<<10))
	}
	return test
}

// splitHidden makes two steps of one, each judged by its own checks alone.
func splitHidden(step grader.StepResult) (open, hidden grader.StepResult) {
	part := func(hidden bool) grader.StepResult {
		part := step
		part.Checks = slices.DeleteFunc(slices.Clone(step.Checks), func(c grader.CheckResult) bool { return c.Hidden != hidden })
		if step.Status == grader.Failed && !slices.ContainsFunc(part.Checks, func(c grader.CheckResult) bool { return c.Status != grader.Passed }) {
			part.Status = grader.Passed
		}
		return part
	}
	open, hidden = part(false), part(true)
	hidden.Title, hidden.Command, hidden.Output = stepTitle(step)+" (hidden checks)", "", ""
	return open, hidden
}
