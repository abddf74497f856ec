package realtools

import (
	"bufio"
	"bytes"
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

	"labctl/internal/protocol/event"
)

// tofuRun is one command of the real tofu or terraform. The learner's command runs as typed, except
// that an apply gains -json; what a plan holds is asked for separately, since planning changes nothing.
type tofuRun struct {
	run
	program string
	line    commandLine
}

func (r run) tofu(ctx context.Context) int {
	other := map[string]string{"tofu": "terraform", "terraform": "tofu"}[r.Name]
	candidates := []string{onPath(r.Name), r.mounted.Programs[r.Name], onPath(other), r.mounted.Programs[other]}
	i := slices.IndexFunc(candidates, exists)
	if i < 0 {
		return r.missing()
	}
	if os.Getenv("TF_CLI_CONFIG_FILE") == "" && exists(r.mounted.CLIConfig) {
		_ = os.Setenv("TF_CLI_CONFIG_FILE", r.mounted.CLIConfig)
	}
	_ = os.Setenv("CHECKPOINT_DISABLE", "1")
	if !isTerminal(r.Stdout) {
		_ = os.Setenv("TF_CLI_ARGS", strings.TrimSpace(os.Getenv("TF_CLI_ARGS")+" -no-color"))
	}
	t := tofuRun{r, candidates[i], parseCommandLine(r.Args)}

	before := t.readState("")
	t.emitState(before)
	plan, operations, code := t.perform(ctx)
	after := t.readState("")
	if t.line.command == "import" && code == 0 {
		for _, address := range after.Addresses {
			if !slices.Contains(before.Addresses, address) {
				operations = append(operations, event.TofuOperation{Action: "import", Address: address, Block: blockOf(address)})
			}
		}
	}
	for _, operation := range operations {
		t.Emit(event.Event{Tofu: &event.Tofu{Operation: &operation}})
	}
	if after.SHA256 != before.SHA256 {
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

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (t tofuRun) emitPlan(plan *event.TofuPlan) {
	if plan != nil {
		t.Emit(event.Event{Tofu: &event.Tofu{Plan: plan}})
	}
}

// perform runs the learner's command. If that applied a plan, it returns the plan and what was done.
func (t tofuRun) perform(ctx context.Context) (applied *event.TofuPlan, done []event.TofuOperation, code int) {
	asTyped := t.command(ctx, t.program, t.Args...)
	saved := t.line.operand()
	var plan *event.TofuPlan
	var shown []byte
	switch command := t.line.command; {
	case saved != "" && (command == "show" || command == "apply"):
		plan = t.loadPlanNote(saved)
	case command == "plan", command == "apply", command == "destroy", command == "refresh":
		plan, shown = t.makePlan(ctx)
	}
	if plan == nil {
		return nil, nil, t.status(asTyped)
	}
	switch t.line.command {
	case "show":
		plan.Stage = event.TofuShown
		t.emitPlan(plan)
		return nil, nil, t.status(asTyped)
	case "plan":
		code = t.status(asTyped)
		if t.line.value("out") != "" {
			t.savePlanNote(t.line.value("out"), plan)
		}
		t.emitPlan(plan)
		return nil, nil, code
	}
	if saved == "" {
		t.emitPlan(plan)
	}
	if t.line.command == "refresh" || saved == "" && !t.line.has("auto-approve") {
		// It may ask a question, which -json forbids.
		code = t.status(asTyped)
		if code != 0 {
			return nil, nil, code
		}
		return plan, nil, code
	}
	done, code = t.apply(ctx, shown)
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

// message is a line of tofu's machine-readable output.
type message struct {
	Text string `json:"@message"`
	Type string `json:"type"`
	Hook struct {
		Resource struct{ Addr string }
		Action   string
		ID       string `json:"id_value"`
	}
	Changes    struct{ Operation string }
	Diagnostic struct {
		Severity, Summary, Detail string
		Range                     struct {
			Filename string
			Start    struct{ Line int }
		}
	}
}

// apply runs the command with -json, and shows the learner the plan and each message's own text.
func (t tofuRun) apply(ctx context.Context, plan []byte) (done []event.TofuOperation, code int) {
	raw := t.line.has("json")
	args := t.Args
	if !raw {
		args = slices.Insert(slices.Clone(args), slices.Index(args, t.line.command)+1, "-json")
		_, _ = t.Stdout.Write(plan)
	}
	command := t.command(ctx, t.program, args...)
	output, writer := io.Pipe()
	command.Stdout = writer
	go func() {
		code = t.status(command)
		_ = writer.Close()
	}()
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return done, code
		}
		var m message
		if json.Unmarshal(line, &m) != nil || raw {
			_, _ = t.Stdout.Write(line)
		} else if !slices.Contains([]string{"version", "planned_change", "resource_drift", "refresh_start", "refresh_complete", "outputs"}, m.Type) && m.Changes.Operation != "plan" {
			fmt.Fprintln(t.Stdout, strings.TrimSpace(m.Text+"\n"+m.Diagnostic.Detail))
		}
		switch address, fault := m.Hook.Resource.Addr, m.Diagnostic; {
		case m.Type == "apply_complete" && m.Hook.Action != "read", m.Type == "apply_errored":
			done = append(done, event.TofuOperation{Action: m.Hook.Action, Address: address, Block: blockOf(address), ID: m.Hook.ID, Failed: m.Type == "apply_errored"})
		case fault.Severity == "error":
			at := event.Position{File: t.line.path(fault.Range.Filename), Line: fault.Range.Start.Line}
			t.Emit(event.Event{Mistake: &event.Problem{Message: strings.TrimSpace(fault.Summary + ": " + fault.Detail), At: at}})
		}
	}
}

// makePlan works out the plan that the learner's command is about to make, and returns its text too.
// It returns nil if planning fails, which the learner's own command will then show.
func (t tofuRun) makePlan(ctx context.Context) (*event.TofuPlan, []byte) {
	plan := &event.TofuPlan{
		Stage: event.TofuPlanned, Mode: "normal", Refreshed: t.line.value("refresh") != "false",
		Targets: t.line.options["target"], Excludes: t.line.options["exclude"], Replace: t.line.options["replace"],
	}
	file := filepath.Join(t.scratch, "plan")
	args := []string{"plan", "-input=false", "-lock=false", "-detailed-exitcode", "-out=" + file}
	if t.line.command == "destroy" || t.line.has("destroy") {
		plan.Mode, args = "destroy", append(args, "-destroy")
	} else if t.line.command == "refresh" || t.line.has("refresh-only") {
		plan.Mode, args = "refresh-only", append(args, "-refresh-only")
	}
	planning := t.quiet(ctx, append(args, t.line.planning...)...)
	_ = planning.Run()
	const hasChanges = 2
	code := planning.ProcessState.ExitCode()
	encoded, err := t.quiet(ctx, "show", "-json", file).Output()
	if code != 0 && code != hasChanges || err != nil || readPlanJSON(encoded, plan) != nil {
		return nil, nil
	}
	plan.Empty = code == 0
	if t.line.command == "plan" {
		return plan, nil
	}
	text, _ := t.quiet(ctx, "show", file).Output()
	return plan, append(bytes.TrimRight(text, "\n"), "\n\n"...)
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
