package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/labtest"
	"labctl/internal/term"
	"labctl/labs"
)

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test LAB...",
		Short: "Prove that a lab tells right from wrong",
		Long: "Test grades a lab's own files. The solution must get full marks twice over, with equal results;\n" +
			"the starter must not; and each mistake must fail the step that lab.toml names.",
		Example:           "  labctl test ./my-lab\n  labctl test idempotence --runtime docker --verbose",
		Args:              arguments(1, -1),
		ValidArgsFunction: completeLab,
	}
	options := nodeFlags(cmd)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show what a learner would be told about each mistake")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var all []*labs.Lab
		for _, name := range args {
			lab, err := labs.Find(name, labs.Options{})
			if err != nil {
				return err
			}
			all = append(all, lab)
		}
		worst := grader.Passed
		for _, lab := range all {
			trials, err := labtest.Plan(lab)
			if err != nil {
				return err
			}
			g, err := newGrader(cmd, lab, *options)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			fmt.Fprintln(out, term.For(out).Bold(term.Line(lab.Name)))
			for outcome := range labtest.Run(cmd.Context(), g, trials) {
				showOutcome(cmd, outcome, *verbose)
				if outcome.Status != grader.Passed && worst != grader.Error {
					worst = outcome.Status
				}
			}
			_ = g.Close()
		}
		return exitFor(worst)
	}
	return cmd
}

func showOutcome(cmd *cobra.Command, outcome labtest.Outcome, verbose bool) {
	out := cmd.OutOrStdout()
	colour := term.For(out)
	mark := map[grader.Status]string{grader.Passed: colour.Green("✓"), grader.Failed: colour.Red("✗"), grader.Error: colour.Yellow("?")}[outcome.Status]
	fmt.Fprintf(out, "  %s %s %s\n", mark, term.Line(outcome.Name), term.Safe(outcome.Finding))
	switch {
	case outcome.Status != grader.Passed && outcome.Result.Status != grader.Passed:
		fmt.Fprintln(out)
		_ = report.Terminal(out, outcome.Result, report.Options{ShowHidden: true, Verbose: verbose})
		fmt.Fprintln(out)
	case verbose && outcome.Told != "":
		for _, line := range term.Wrap(term.Safe(outcome.Told), max(term.Columns(out)-6, 0)) {
			fmt.Fprintln(out, "     ", colour.Dim(line))
		}
	}
}
