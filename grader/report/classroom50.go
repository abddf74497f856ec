package report

import (
	"cmp"
	"os"
	"time"

	"labctl/grader"
)

type classroom50Result struct {
	Schema     string            `json:"schema"`
	Classroom  string            `json:"classroom"`
	Assignment string            `json:"assignment"`
	Submission string            `json:"submission"`
	Commit     string            `json:"commit"`
	Release    string            `json:"release"`
	Review     string            `json:"review"`
	Datetime   string            `json:"datetime"`
	Score      *int              `json:"score,omitempty"`
	MaxScore   int               `json:"max-score"`
	Tests      []classroom50Test `json:"tests"`
}

type classroom50Test struct {
	Name     string `json:"test-name"`
	Passed   bool   `json:"passed"`
	Score    int    `json:"score"`
	MaxScore int    `json:"max-score"`
	Message  string `json:"message,omitempty"`
}

// writeClassroom50 writes result.json. The schema cannot say "not graded", so such a result has no
// score, which the schema refuses, and the exit status tells the runner that the grader broke.
func writeClassroom50(j *job) error {
	result := first(j.results)
	out := classroom50Result{
		Schema:     "classroom50/result/v1",
		Classroom:  os.Getenv("CLASSROOM"),
		Assignment: cmp.Or(os.Getenv("ASSIGNMENT"), result.Lab),
		Submission: os.Getenv("SUBMISSION_TAG"),
		Commit:     os.Getenv("COMMIT_URL"),
		Release:    os.Getenv("RELEASE_URL"),
		Review:     cmp.Or(os.Getenv("REVIEW_URL"), os.Getenv("COMMIT_URL")),
		Datetime:   time.Now().UTC().Format(time.RFC3339),
		MaxScore:   result.MaxScore,
		Tests:      []classroom50Test{},
	}
	if result.Status != grader.Error {
		out.Score = &result.Score
		for _, step := range result.Steps {
			score, maximum := step.Points()
			out.Tests = append(out.Tests, classroom50Test{stepTitle(step), step.Status == grader.Passed, score, maximum, clip(explain(step), 8<<10)})
		}
	}
	if result.Status == grader.Error || unexplained(result) {
		out.Tests = append(out.Tests, classroom50Test{Name: verdict(result), Message: headline(result)})
	}
	return j.json(out)
}
