package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/author/labtest"
	"labctl/internal/author/mutate"
	"labctl/internal/base/term"
	"labctl/labs"
	"labctl/runner"
)

// labTest is one call of labctl test.
type labTest struct {
	cmd                          *cobra.Command
	nodes                        *runner.Options
	verbose, mutate, againstReal bool
	only                         string

	out    io.Writer
	colour term.Palette
	worst  grader.Status
}

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test LAB...",
		Short: "Prove that a lab tells right from wrong",
		Long: "Test grades a lab's own files. The solution must get full marks twice over, with equal results;\n" +
			"the starter must not; and each mistake must fail the step that lab.toml names. A lab with parameters\n" +
			"is tried under several ids, and one learner's solution must fail for another.\n\n" +
			"With --mutate it then breaks the solution in many small ways, and lists those that still get full marks.",
		Example: "  labctl test ./my-lab\n  labctl test idempotence --runtime docker --verbose\n" +
			"  labctl test ./my-lab --mutate --only site.yml",
		Args:              arguments(1, -1),
		ValidArgsFunction: completeLab,
	}
	t := &labTest{cmd: cmd, nodes: nodeFlags(cmd), worst: grader.Passed}
	cmd.Flags().BoolVarP(&t.verbose, "verbose", "v", false, "show what a learner would be told about each mistake, and where each break was caught")
	cmd.Flags().BoolVar(&t.mutate, "mutate", false, "list the small breaks of the solution that the checks miss")
	cmd.Flags().BoolVar(&t.againstReal, "against-real", false, "also grade the solution and mistakes with the real tools, and report every difference")
	cmd.Flags().StringVar(&t.only, "only", "", "with --mutate, break only this file or folder: a `PATH` within solution/")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if t.only != "" && !t.mutate {
			return errors.New("--only goes with --mutate.")
		}
		if t.againstReal && t.nodes.Engine != "" {
			return errors.New("--against-real uses both engines: leave out --engine.")
		}
		var all []*labs.Lab
		for _, name := range args {
			lab, err := labs.Find(name, labs.Options{Learner: labtest.FirstLearner})
			if err != nil {
				return err
			}
			all = append(all, lab)
		}
		t.out, t.colour = cmd.OutOrStdout(), term.For(cmd.OutOrStdout())
		for _, lab := range all {
			if err := t.run(cmd.Context(), lab); err != nil {
				return err
			}
		}
		return exitFor(t.worst)
	}
	return cmd
}

func (t *labTest) run(ctx context.Context, lab *labs.Lab) error {
	trials, err := labtest.Plan(lab)
	if err != nil {
		return err
	}
	mutants, err := t.mutants(lab)
	if err != nil {
		return err
	}
	g, err := newGrader(t.cmd, lab, *t.nodes)
	if err != nil {
		return err
	}
	defer g.Close()
	fmt.Fprintln(t.out, t.colour.Bold(term.Line(lab.Name)))
	sound := true
	for outcome := range labtest.Run(ctx, g, trials) {
		if ctx.Err() != nil {
			break
		}
		t.show(outcome)
		sound = sound && outcome.Status == grader.Passed
	}
	if t.againstReal && ctx.Err() == nil {
		if err := t.compare(ctx, lab, g, trials); err != nil {
			return err
		}
	}
	if t.mutate && sound {
		t.hunt(ctx, g, trials[0].Submission, mutants)
	} else if t.mutate {
		fmt.Fprintln(t.out, "  Mend that first: --mutate needs a lab that passes.")
	}
	if ctx.Err() != nil {
		return couldNotGrade(errors.New("Interrupted."))
	}
	return nil
}

func (t *labTest) compare(ctx context.Context, lab *labs.Lab, builtin *grader.Grader, trials []labtest.Trial) error {
	realTools, err := newGrader(t.cmd, lab, runner.Options{Runtime: t.nodes.Runtime, Engine: runner.Real})
	if err != nil {
		return err
	}
	defer realTools.Close()
	var told []string
	for outcome := range labtest.Compare(ctx, builtin, realTools, trials) {
		for _, note := range outcome.Result.Notes {
			if !slices.Contains(told, note) {
				told = append(told, note)
				fmt.Fprintln(t.out, "   ", t.colour.Yellow(term.Line(note)))
			}
		}
		t.say(outcome.Status, "%s %s", outcome.Name, outcome.Finding)
		if t.verbose && outcome.Status != grader.Passed {
			_ = report.Terminal(t.out, outcome.Result, report.Options{ShowHidden: true, Verbose: true})
		}
	}
	return nil
}

// say prints one finding, which counts towards the exit status.
func (t *labTest) say(status grader.Status, format string, args ...any) {
	mark := map[grader.Status]string{grader.Passed: t.colour.Green("✓"), grader.Failed: t.colour.Red("✗"), grader.Error: t.colour.Yellow("?")}[status]
	fmt.Fprintln(t.out, " ", mark, term.Safe(fmt.Sprintf(format, args...)))
	if status != grader.Passed && t.worst != grader.Error {
		t.worst = status
	}
}

func (t *labTest) show(outcome labtest.Outcome) {
	t.say(outcome.Status, "%s %s", outcome.Name, outcome.Finding)
	switch {
	case outcome.Status != grader.Passed && outcome.Result.Status != grader.Passed:
		fmt.Fprintln(t.out)
		_ = report.Terminal(t.out, outcome.Result, report.Options{ShowHidden: true, Verbose: t.verbose})
		fmt.Fprintln(t.out)
	case t.verbose && outcome.Told != "":
		for _, line := range term.Wrap(term.Safe(outcome.Told), max(term.Columns(t.out)-6, 0)) {
			fmt.Fprintln(t.out, "     ", t.colour.Dim(line))
		}
	}
}

func (t *labTest) mutants(lab *labs.Lab) ([]mutate.Mutant, error) {
	if !t.mutate {
		return nil, nil
	}
	mutants, err := mutate.Of(lab)
	if err != nil || t.only == "" {
		return mutants, err
	}
	only := strings.TrimSuffix(strings.TrimPrefix(t.only, "solution/"), "/")
	mutants = slices.DeleteFunc(mutants, func(m mutate.Mutant) bool { return !strings.HasPrefix(m.File+"/", only+"/") })
	if len(mutants) == 0 {
		return nil, fmt.Errorf("the solution of %s has nothing to break in %q: give --only a path within solution/.", lab.Name, t.only)
	}
	return mutants, nil
}

func (t *labTest) hunt(ctx context.Context, g *grader.Grader, solution grader.Submission, mutants []mutate.Mutant) {
	fmt.Fprintf(t.out, "\n  Breaking the solution in %d ways\n", len(mutants))
	count := map[grader.Status]int{}
	for fate := range labtest.Hunt(ctx, g, solution, mutants) {
		if ctx.Err() != nil {
			return
		}
		count[fate.Status]++
		name := fmt.Sprintf("solution/%s:%d: %s", fate.File, fate.Line, fate.What)
		switch {
		case fate.Status == grader.Passed:
			t.say(grader.Failed, "%s: still gets full marks", name)
			t.diff(fate.Before, fate.After)
		case fate.Status == grader.Error:
			t.say(grader.Error, "%s: could not be graded: %s", name, fate.Message)
		case t.verbose:
			t.say(grader.Passed, "%s: fails %s", name, fate.Step)
		}
	}
	fmt.Fprintf(t.out, "  The checks caught %d of %d.\n", count[grader.Failed], len(mutants))
	if count[grader.Passed] > 0 {
		fmt.Fprintln(t.out, "  For each ✗, add a check, unless the changed solution is as right as yours.")
	}
}

func (t *labTest) diff(before, after string) {
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), 1)
	_, hunks := t.colour.Diff(unified, false)
	for _, line := range hunks {
		fmt.Fprintln(t.out, "     ", line)
	}
}
