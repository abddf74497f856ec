package report

import (
	"labctl/grader"
	"labctl/internal/base/message"
)

// PrairieLearn takes 1 MB, and escaping can make text six times as long.
const prairieLearnText = 150 << 10

type prairieLearnResult struct {
	Gradable     bool               `json:"gradable"`
	Score        *float64           `json:"score,omitempty"` // from 0 to 1
	Message      string             `json:"message"`
	FormatErrors []string           `json:"format_errors,omitempty"`
	Tests        []prairieLearnTest `json:"tests,omitempty"`
}

type prairieLearnTest struct {
	Name      string `json:"name"`
	Points    int    `json:"points"`
	MaxPoints int    `json:"max_points"`
	Message   string `json:"message,omitempty"`
	Output    string `json:"output,omitempty"`
}

// writePrairieLearn writes results.json. What is not gradable gets no score and costs no attempt.
func writePrairieLearn(j *job) error {
	result := first(j.results)
	limit := prairieLearnText / (2*len(result.Steps) + 1)
	out := prairieLearnResult{Message: clip(summary(result), limit)}
	if result.Status == grader.Error {
		out.FormatErrors = []string{message.New("report.grader-failed").In(result.Lang)}
		if result.Withheld != "" {
			out.FormatErrors = []string{out.Message}
		}
		return j.json(out)
	}
	fraction := 1.0
	if result.Status != grader.Passed {
		fraction = float64(result.Score) / float64(max(result.MaxScore, 1))
	}
	out.Gradable, out.Score = true, &fraction
	for _, step := range result.Steps {
		test := prairieLearnTest{Name: stepTitle(step), Message: clip(explain(step), limit), Output: transcript(step, limit)}
		test.Points, test.MaxPoints = step.Points()
		out.Tests = append(out.Tests, test)
	}
	return j.json(out)
}
