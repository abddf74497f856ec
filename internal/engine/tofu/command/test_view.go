package command

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/testrun"
)

// testView prints the course of the test command. Terraform tells of each run as it ends, and OpenTofu of a file at a time.
type testView struct {
	*session
	verbose bool

	file    *config.TestFile
	results []testrun.Result // of the file
	counts  [testrun.Errored + 1]int
	worst   testrun.Status
}

func (v *testView) word(status testrun.Status) string {
	switch status {
	case testrun.Passed:
		return v.style.Paint(render.Green, "pass")
	case testrun.Failed, testrun.Errored:
		return v.style.Paint(render.Red, "fail")
	}
	return status.String()
}

func (v *testView) begin(tests []*config.TestFile) {
	v.flush()
	if v.stream == nil {
		return
	}
	v.style.Colour = false
	runs, count := map[string][]string{}, 0
	for _, file := range tests {
		runs[file.Path] = []string{}
		for _, run := range file.Runs {
			runs[file.Path] = append(runs[file.Path], run.Name)
		}
		count += len(file.Runs)
	}
	plural := func(n int, noun string) string {
		return strings.TrimSuffix(fmt.Sprintf("%d %ss", n, noun), map[int]string{1: "s"}[n])
	}
	v.stream.Test("test_abstract", "Found "+plural(len(tests), "file")+" and "+plural(count, "run block"), runs)
}

// tell prints a line about the file or, given its name, about a run. Progress is Terraform's word for how far that has come.
func (v *testView) tell(run, progress string, status testrun.Status) {
	word := map[string]string{"starting": "in progress", "teardown": "tearing down", "complete": v.word(status)}[progress]
	switch {
	case progress != "complete" && !v.style.Terraform:
	case v.stream != nil:
		v.stream.TestFile, v.stream.TestRun = v.file.Path, run
		v.stream.TestProgress(word, progress, status.String())
	case run == "":
		v.printf("%s... %s\n", v.file.Path, word)
	case progress == "complete":
		v.printf("  run %q... %s\n", run, word)
	}
}

func (v *testView) beginFile(file *config.TestFile) {
	v.file, v.results = file, nil
	v.tell("", "starting", testrun.Pending)
}

func (v *testView) run(result testrun.Result) {
	v.results = append(v.results, result)
	v.counts[result.Status]++
	if v.style.Terraform {
		v.printRun(result)
	}
}

func (v *testView) printRun(result testrun.Result) {
	if result.Status != testrun.Skipped {
		v.tell(result.Run.Name, "starting", testrun.Pending)
	}
	v.tell(result.Run.Name, "complete", result.Status)
	if v.verbose && result.Plan != nil {
		v.printDetails(result)
	}
	if v.style.Verbose {
		v.keep(result.Expected)
	}
	v.showAnew(result.Diags)
}

func (v *testView) printDetails(result testrun.Result) {
	switch {
	case v.stream != nil && result.Run.PlanOnly:
		document, diags := jsonout.Plan(result.Plan, result.Engine)
		v.keep(diags)
		v.stream.Test("test_plan", "-verbose flag enabled, printing plan", document)
	case result.Run.PlanOnly:
		v.printPlan(result.Plan)
	case result.State == nil:
	case v.stream != nil:
		document, diags := jsonout.State(result.State, v.style.Dialect)
		v.keep(diags)
		v.stream.Test("test_state", "-verbose flag enabled, printing state", document)
	default:
		v.printState(result.State)
	}
}

// showAnew prints diagnostics even if an earlier run had the same.
func (v *testView) showAnew(diags hcl.Diagnostics) {
	clear(v.shown)
	v.keep(diags)
	v.flush()
}

func (v *testView) endFile(left []testrun.Leftover, diags hcl.Diagnostics) {
	status := testrun.Passed
	for _, result := range v.results {
		status = max(status, result.Status)
	}
	if left != nil || v.ctx.Err() != nil {
		status = testrun.Errored
	}
	v.worst = max(v.worst, status)
	if !v.style.Terraform {
		v.tell("", "complete", status)
		for _, result := range v.results {
			v.printRun(result)
		}
	}
	v.tell("", "teardown", status)
	v.showAnew(diags)
	for _, leftover := range left {
		fmt.Fprintf(v.call.Stderr, "\nThese objects of %s/%s could not be destroyed, and must be removed by hand:\n  - %s\n",
			v.file.Path, leftover.Run.Name, strings.Join(leftover.State.Addresses(), "\n  - "))
	}
	if v.style.Terraform {
		v.tell("", "complete", status)
	}
}

func (v *testView) end() int {
	headline, paint, status := "Success!", render.Success, 0
	if v.worst > testrun.Passed {
		headline, paint, status = "Failure!", render.Red, 1
	}
	n := v.counts
	summary := fmt.Sprintf("%s %d passed, %d failed", v.style.Paint(paint, headline), n[testrun.Passed], n[testrun.Failed]+n[testrun.Errored])
	if n[testrun.Skipped] > 0 {
		summary += fmt.Sprintf(", %d skipped", n[testrun.Skipped])
	}
	v.printf("\n%s.\n", summary)
	if v.stream != nil {
		v.stream.TestSummary(summary+".", v.worst.String(), n[testrun.Passed], n[testrun.Failed], n[testrun.Errored], n[testrun.Skipped])
	}
	return status
}
