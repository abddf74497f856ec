package grader

import "slices"

// Format is the version of the Result format. A reader refuses a newer one.
const Format = 1

// Status is how a submission, a step or a check ended.
type Status string

// The statuses. Only a step, and its checks, can be Blocked.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"  // graded, and wrong
	Error   Status = "error"   // could not be graded; never a zero in a gradebook
	Blocked Status = "blocked" // a step that it needs did not pass
)

// Result is the grade of one submission.
type Result struct {
	Format     int    `json:"format"`
	Lab        string `json:"lab"`
	Title      string `json:"title,omitempty"`
	Submission string `json:"submission"`
	Learner    string `json:"learner,omitempty"` // the id from which the lab's parameters were drawn
	Status     Status `json:"status"`
	Score      int    `json:"score"`
	MaxScore   int    `json:"max_score"`
	// Message says why the submission as a whole could not be graded, or was refused.
	Message string `json:"message,omitempty"`
	// Notes are remarks that do not change the grade, such as a file that was read under another name.
	Notes []string     `json:"notes,omitempty"`
	Steps []StepResult `json:"steps"`
	// Lang is the language of the titles, messages and notes; if empty, English or the lab's own. See In.
	Lang    string  `json:"lang,omitempty"`
	Wording Wording `json:"wording,omitzero"`

	LabDigest        string `json:"lab_digest,omitempty"`
	SubmissionDigest string `json:"submission_digest,omitempty"`
	Version          string `json:"version,omitempty"` // of labctl
	Runtime          string `json:"runtime,omitempty"`
	Engine           string `json:"engine,omitempty"`
	Shard            *Shard `json:"shard,omitempty"`

	HandIn
	Course *CoursePlace `json:"course,omitempty"`

	// Seconds is the only field that differs between two grades of the same files, apart from what
	// the learner's own commands print.
	Seconds float64 `json:"seconds,omitempty"`
}

// StepResult is the grade of one step.
type StepResult struct {
	ID     string `json:"id"`
	Title  string `json:"title,omitempty"`
	Status Status `json:"status"`
	// Message is the one cause behind the step's failed checks, where there is one: a limit that was
	// hit, an error in a file, something unsupported, or the step that blocked it.
	Message string `json:"message,omitempty"`
	Reason  string `json:"reason,omitempty"` // of Message, as in CheckResult
	File    string `json:"file,omitempty"`   // relative to the submission
	Line    int    `json:"line,omitempty"`

	Command string        `json:"command,omitempty"` // the lab's command or the learner's script
	Output  string        `json:"output,omitempty"`  // untrusted text
	Checks  []CheckResult `json:"checks"`
	Wording Wording       `json:"wording,omitzero"`
}

// CheckResult is the verdict of one check.
type CheckResult struct {
	Type     string `json:"type"`
	Title    string `json:"title,omitempty"` // what the check asks, in a line
	Status   Status `json:"status"`
	Score    int    `json:"score"`
	MaxScore int    `json:"max_score"`
	Message  string `json:"message"`        // untrusted text: it quotes the learner's
	File     string `json:"file,omitempty"` // relative to the submission
	Line     int    `json:"line,omitempty"`
	Hidden   bool   `json:"hidden,omitempty"`
	// Reason says why it did not pass, as a code that is the same in every language and every release.
	Reason  string  `json:"reason,omitempty"`
	Wording Wording `json:"wording,omitzero"`
}

// Starved reports whether the machine was too busy to grade the submission, which may then be tried again alone.
func (r Result) Starved() bool {
	return slices.ContainsFunc(r.Steps, func(step StepResult) bool { return step.Reason == ReasonStarved })
}

// Points returns the step's score and its maximum.
func (s StepResult) Points() (score, maximum int) {
	for _, check := range s.Checks {
		score += check.Score
		maximum += check.MaxScore
	}
	return score, maximum
}
