package report

import (
	"bytes"
	"regexp"
	"slices"
	"testing"

	"labctl/grader"
)

func pass(title string, points int) grader.CheckResult {
	return grader.CheckResult{Type: "file", Title: title, Status: grader.Passed, Score: points, MaxScore: points}
}

func fail(title string, points int, message, file string, line int) grader.CheckResult {
	return grader.CheckResult{Type: "file", Title: title, Status: grader.Failed, MaxScore: points, Message: message, File: file, Line: line}
}

// graded returns a passing result after edit has spoilt it, with its totals made right.
func graded(name string, edit func(*grader.Result)) grader.Result {
	const command = "ansible-playbook site.yml"
	r := grader.Result{
		Format: 1, Lab: "web", Title: "Configure a web server", Submission: name, Status: grader.Passed,
		Version: "1.0.0", Runtime: "sandbox", Engine: "builtin", Seconds: 0.25,
		Steps: []grader.StepResult{
			{ID: "converge", Title: "Describe the state", Command: command, Output: "\nPLAY RECAP\n\x1b[33mweb1 : changed=2\x1b[0m\n",
				Checks: []grader.CheckResult{pass("/srv/site is a directory", 1), pass("port.conf has the port", 1)}},
			{ID: "second-run", Title: "もう一度実行する", Command: command, Output: "web1 : changed=0\n",
				Checks: []grader.CheckResult{pass("nothing changes", 3)}},
			{ID: "repair", Title: "Repair a mode", Checks: []grader.CheckResult{pass("the mode is 0755", 1), pass("SECRET title", 1)}},
		},
	}
	r.Steps[2].Checks[1].Hidden = true
	edit(&r)
	for i := range r.Steps {
		step := &r.Steps[i]
		score, maximum := step.Points()
		r.Score, r.MaxScore = r.Score+score, r.MaxScore+maximum
		if step.Status == "" && score < maximum {
			step.Status = grader.Failed
		} else if step.Status == "" {
			step.Status = grader.Passed
		}
		if step.Status != grader.Passed && r.Status == grader.Passed {
			r.Status = step.Status
		}
	}
	return r
}

func spoil(step *grader.StepResult, status grader.Status, message string) {
	step.Status, step.Message = status, message
	for i := range step.Checks {
		step.Checks[i].Status, step.Checks[i].Score = status, 0
	}
}

func passed() grader.Result { return graded("class/ada", func(*grader.Result) {}) }

func wrong() grader.Result {
	return graded("class/rroy", func(r *grader.Result) {
		r.Steps[1].Checks[0] = fail("nothing changes", 3, "The task \"make it\" changed web1 again.\nA shell task runs every time: look for a module that describes the state.", "site.yml", 12)
		r.Steps[2].Checks[0] = fail("the mode is 0755", 1, "/srv/site on web1 has mode 0700; expected 0755.", "", 0)
		r.Steps[2].Checks[1] = fail("SECRET title", 1, "SECRET message", "SECRET.yml", 1)
		r.Steps[2].Checks[1].Hidden = true
		r.Notes = []string{"site.yaml was read as site.yml."}
	})
}

func unparsable() grader.Result {
	return graded("class/山田 花子", func(r *grader.Result) {
		for i := range 2 {
			spoil(&r.Steps[i], grader.Failed, "Tabs are not allowed in YAML.")
			r.Steps[i].File, r.Steps[i].Line = "site.yml", 4
		}
		spoil(&r.Steps[2], grader.Blocked, "Needs the step converge.")
	})
}

func ungraded() grader.Result {
	return graded("class/sam", func(r *grader.Result) {
		r.Message = "The node web1 stopped answering."
		spoil(&r.Steps[1], grader.Error, r.Message)
		spoil(&r.Steps[2], grader.Error, r.Message)
	})
}

func refused() grader.Result {
	return grader.Result{Format: 1, Lab: "web", Submission: "class/jo.zip", Status: grader.Failed, MaxScore: 7, Message: "The archive has a password."}
}

func class() []grader.Result {
	return []grader.Result{passed(), wrong(), unparsable(), ungraded(), refused()}
}

// isolate hides the CI system and the terminal that the tests themselves may run in.
func isolate(t *testing.T) {
	for _, name := range []string{"GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "FORCE_COLOR", "COLUMNS", "ASSIGNMENT"} {
		t.Setenv(name, "")
	}
}

var changing = regexp.MustCompile(`\b[A-Z2-7]{26}\b|\d{4}-\d\d-\d\dT[\d:]{8}Z|(?s)<style>.*</style>`)

func render(t *testing.T, format string, options Options, results ...grader.Result) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, slices.Values(results), options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
