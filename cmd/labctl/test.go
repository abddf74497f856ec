package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/author/labtest"
	"labctl/internal/base/term"
	"labctl/labs"
	"labctl/runner"
)

// labTest is one call of labctl test.
type labTest struct {
	cmd                                  *cobra.Command
	nodes                                *runner.Options
	verbose, strict, mutate, againstReal bool
	only                                 string

	out    io.Writer
	colour term.Palette
	worst  grader.Status
}

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test LAB_OR_COURSE...",
		Short: "Prove that a lab tells right from wrong",
		Long: "Test grades a lab's own files. The solution must get full marks twice over, with equal results, and so must\n" +
			"each folder under alternatives/. The starter and an empty folder should earn nothing, and each mistake must\n" +
			"fail the step that lab.toml names. A lab with parameters is tried under several ids, and one learner's\n" +
			"solution must fail for another.\n\n" +
			"With --mutate it then breaks the solution in many small ways, and lists those that still get full marks.\n" +
			"It also rewrites the solution with the same meaning, and lists the rewrites that lose points.",
		Example: "  labctl test ./my-lab --strict\n  labctl test idempotence --runtime docker --verbose\n" +
			"  labctl test ./my-lab --mutate --only site.yml",
		Args:              arguments(1, -1),
		ValidArgsFunction: completeLab,
	}
	t := &labTest{cmd: cmd, nodes: nodeFlags(cmd), worst: grader.Passed}
	cmd.Flags().BoolVarP(&t.verbose, "verbose", "v", false, "show what a learner would be told about each mistake, and where each break was caught")
	cmd.Flags().BoolVar(&t.strict, "strict", false, "fail, and not only warn, if the starter or an empty folder earns a point")
	cmd.Flags().BoolVar(&t.mutate, "mutate", false, "list the breaks of the solution that the checks miss, and the harmless rewrites that they punish")
	cmd.Flags().BoolVar(&t.againstReal, "against-real", false, "also grade the solution, alternatives and mistakes with the real tools, and report every difference")
	cmd.Flags().StringVar(&t.only, "only", "", "with --mutate, change only this file or folder: a `PATH` within solution/")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if t.only != "" && !t.mutate {
			return errors.New("--only goes with --mutate.")
		}
		if t.againstReal && t.nodes.Engine != "" {
			return errors.New("--against-real uses both engines: leave out --engine.")
		}
		var all []*labs.Lab
		for _, name := range args {
			found, err := labs.FindAll(name, labs.Options{Learner: labtest.FirstLearner})
			if err != nil {
				return err
			}
			all = append(all, found...)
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
	breaks, rewrites, err := t.mutants(lab)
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
		t.tryBreaks(ctx, g, trials[0].Submission, breaks)
		t.tryRewrites(ctx, g, trials[0].Submission, rewrites)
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
	switch {
	case outcome.Warning && t.strict:
		t.say(grader.Failed, "%s %s", outcome.Name, outcome.Finding)
		return
	case outcome.Warning:
		fmt.Fprintln(t.out, " ", t.colour.Yellow("! warning:"), term.Safe(outcome.Name+" "+outcome.Finding))
		return
	}
	t.say(outcome.Status, "%s %s", outcome.Name, outcome.Finding)
	switch {
	case outcome.Status != grader.Passed && outcome.Result.Status != grader.Passed:
		fmt.Fprintln(t.out)
		_ = report.Terminal(t.out, outcome.Result, report.Options{ShowHidden: true, Verbose: t.verbose})
		fmt.Fprintln(t.out)
	case t.verbose && outcome.Told != "":
		t.quote(outcome.Told)
	}
}

// quote prints what a learner would be told, below a finding.
func (t *labTest) quote(told string) {
	for _, line := range term.Wrap(term.Safe(told), max(term.Columns(t.out)-6, 0)) {
		fmt.Fprintln(t.out, "     ", t.colour.Dim(line))
	}
}
