package realtools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/protocol/event"
)

// tofuRun is one command of the real tofu or terraform. The learner's command runs as typed;
// what a plan holds is asked for separately, since planning changes nothing.
type tofuRun struct {
	run
	program string
	line    commandLine
}

func (r run) tofu(ctx context.Context) int {
	line := parseCommandLine(r.Args)
	name := r.Name
	other := map[string]string{"tofu": "terraform", "terraform": "tofu"}[name]
	candidates := []string{onPath(name), r.mounted.Programs[name], onPath(other), r.mounted.Programs[other]}
	i := slices.IndexFunc(candidates, python.Exists)
	if i < 0 {
		return r.missing()
	}
	if os.Getenv("TF_CLI_CONFIG_FILE") == "" && python.Exists(r.mounted.CLIConfig) {
		_ = os.Setenv("TF_CLI_CONFIG_FILE", r.mounted.CLIConfig)
	}
	_ = os.Setenv("CHECKPOINT_DISABLE", "1")
	if !term.IsTerminal(r.Stdout) {
		_ = os.Setenv("TF_CLI_ARGS", strings.TrimSpace(os.Getenv("TF_CLI_ARGS")+" -no-color"))
	}
	t := tofuRun{r, candidates[i], line}

	before := t.readState("")
	t.emitState(before)
	plan, operations, code := t.perform(ctx)
	after := t.readState("")
	if t.line.Command == "import" && code == 0 {
		for _, address := range after.Addresses {
			if !slices.Contains(before.Addresses, address) {
				operations = append(operations, event.TofuOperation{Action: "import", Address: address, Block: blockOf(address)})
			}
		}
	}
	for _, operation := range operations {
		t.Emit(event.Event{Tofu: &event.Tofu{Operation: &operation}})
	}
	// A command that turns to another state file, as init or workspace select may, has not written that one.
	migrated := t.line.Command == "init" && before.SHA256 != ""
	if after.SHA256 != before.SHA256 && (after.Path == before.Path || migrated) {
		if backup := t.readState(".backup"); backup.SHA256 != "" {
			backup.Written, backup.Backup = true, true
			t.emitState(backup)
		}
		after.Written = true
		t.emitState(after)
	}
	if plan != nil {
		plan.Stage, plan.Failed, plan.Edges = event.TofuApplied, code != 0, before.edges
		for block, needs := range after.edges {
			plan.Edges[block] = needs
		}
		t.emitPlan(plan)
	}
	return code
}

func (t tofuRun) emitPlan(plan *event.TofuPlan) {
	if plan != nil {
		t.Emit(event.Event{Tofu: &event.Tofu{Plan: plan}})
	}
}

// perform runs the learner's command. If that applied a plan, it returns the plan and what was done.
func (t tofuRun) perform(ctx context.Context) (applied *event.TofuPlan, done []event.TofuOperation, code int) {
	saved := t.line.Operand()
	var plan *event.TofuPlan
	switch command := t.line.Command; {
	case saved != "" && (command == "show" || command == "apply"):
		plan = t.loadPlanNote(saved)
	case command == "plan", command == "apply", command == "destroy", command == "refresh":
		plan = t.makePlan(ctx)
	}
	if plan != nil && saved == "" && t.line.Command != "plan" {
		t.emitPlan(plan)
	}
	said, code := t.runAsTyped(ctx)
	switch {
	case plan == nil:
		return nil, said.done, code
	case t.line.Command == "show":
		plan.Stage = event.TofuShown
		t.emitPlan(plan)
		return nil, nil, code
	case t.line.Command == "plan":
		if out := t.line.Value("out"); out != "" {
			t.savePlanNote(out, plan)
		}
		t.emitPlan(plan)
		return nil, nil, code
	case code != 0 && len(said.done) == 0:
		return nil, nil, code // nothing was carried out, as when the answer was not "yes"
	}
	done = said.done
	for _, change := range plan.Changes {
		if change.Imported && code == 0 {
			done = append(done, event.TofuOperation{Action: "import", Address: change.Address, Block: change.Block})
		}
	}
	return plan, done, code
}

// quiet prepares a command of our own, in the learner's folder.
func (t tofuRun) quiet(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, t.program, args...)
	command.Dir = t.line.dir
	return command
}

// runAsTyped runs the learner's command, and tells the grader of its first error.
func (t tofuRun) runAsTyped(ctx context.Context) (report, int) {
	command := t.command(ctx, t.program, t.Args...)
	if !slices.Contains([]string{"apply", "destroy", "get", "import", "init", "plan", "refresh", "validate"}, t.line.Command) {
		return report{}, t.status(command)
	}
	// Standard error is held back, so that it comes after the output however the two pipes are read.
	var output, complaints strings.Builder
	command.Stdout, command.Stderr = io.MultiWriter(t.Stdout, &output), &complaints
	code := t.status(command)
	fmt.Fprint(t.Stderr, complaints.String())
	said := readReport(output.String() + "\n" + complaints.String())
	if code == 0 || len(said.errors) == 0 {
		return said, code
	}
	first := said.errors[max(slices.IndexFunc(said.errors, diagnostic.needsDownload), 0)]
	problem := diag.Problem(first.Summary, first.Detail, event.Position{})
	if first.Range.Filename != "" {
		problem.At = event.Position{File: t.line.path(first.Range.Filename), Line: first.Range.Start.Line}
	}
	if first.needsDownload() {
		why := message.New("replay.real-no-download")
		t.Emit(event.Event{Unsupported: event.NewProblem(why.With("Said", problem.Message), problem.At)})
	} else {
		t.Emit(event.Event{Mistake: problem})
	}
	return said, code
}

// makePlan works out the plan that the learner's command is about to make.
// It returns nil if planning fails, which the learner's own command will then show.
func (t tofuRun) makePlan(ctx context.Context) *event.TofuPlan {
	plan := &event.TofuPlan{
		Stage: event.TofuPlanned, Mode: "normal", Refreshed: t.line.Value("refresh") != "false",
		Targets: t.line.Values("target"), Excludes: t.line.Values("exclude"), Replace: t.line.Values("replace"),
	}
	file := filepath.Join(t.scratch, "plan")
	args := []string{"plan", "-input=false", "-lock=false", "-detailed-exitcode", "-out=" + file}
	if t.line.Command == "destroy" || t.line.Has("destroy") {
		plan.Mode, args = "destroy", append(args, "-destroy")
	} else if t.line.Command == "refresh" || t.line.Has("refresh-only") {
		plan.Mode, args = "refresh-only", append(args, "-refresh-only")
	}
	planning := t.quiet(ctx, append(args, t.line.planning...)...)
	_ = planning.Run()
	const hasChanges = 2
	code := planning.ProcessState.ExitCode()
	encoded, err := t.quiet(ctx, "show", "-json", file).Output()
	if code != 0 && code != hasChanges || err != nil || readPlanJSON(encoded, plan) != nil {
		return nil
	}
	plan.Empty = code == 0
	return plan
}

// notePath is where a saved plan's mode and options are kept, since `show -json` does not report them.
func (t tofuRun) notePath(sum string) string {
	return filepath.Join(filepath.Dir(t.scratch), "plan-"+sum)
}

func (t tofuRun) savePlanNote(file string, plan *event.TofuPlan) {
	plan.File = t.line.path(file)
	_, plan.SHA256 = readAndSum(plan.File)
	note, _ := json.Marshal(plan)
	_ = os.WriteFile(t.notePath(plan.SHA256), note, 0o644)
}

func (t tofuRun) loadPlanNote(file string) *event.TofuPlan {
	_, sum := readAndSum(t.line.path(file))
	note, _ := os.ReadFile(t.notePath(cmp.Or(sum, "absent")))
	var plan event.TofuPlan
	if json.Unmarshal(note, &plan) != nil {
		return nil
	}
	plan.File = t.line.path(file)
	return &plan
}
