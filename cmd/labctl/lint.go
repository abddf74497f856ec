package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/author/reference"
	"labctl/internal/base/term"
	"labctl/labs"
)

func lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [LAB_OR_COURSE...]",
		Short: "List everything that is wrong with the files of a lab or a course",
		Long: "Lint reads a lab or a course, by default the current folder, without running it, and reports every problem as FILE:LINE.\n" +
			"The exit status is 2 if there is a problem other than a warning.",
		Example:           "  labctl lint ./my-lab\n  labctl lint --schema > lab.schema.json",
		ValidArgsFunction: completeLab,
	}
	schema := cmd.Flags().Bool("schema", false, "print the JSON Schema of lab.toml, which gives editors completion")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, colour := cmd.OutOrStdout(), term.For(cmd.OutOrStdout())
		switch {
		case *schema && len(args) > 0:
			return errors.New("--schema takes no lab: the schema is the same for all.")
		case *schema:
			_, err := out.Write(reference.Schema())
			return err
		case len(args) == 0:
			args = []string{"."}
		}
		var failure error
		for _, name := range args {
			lint := labs.Lint
			if labs.IsCourse(name) {
				lint = labs.LintCourse
			}
			problems, err := lint(name)
			if err != nil {
				return err
			}
			if len(problems) == 0 {
				fmt.Fprintln(out, colour.Green("✓"), term.Line(name), "has no problems")
			}
			for _, problem := range problems {
				fmt.Fprintln(out, term.Line(problem.String()))
				if !problem.Warning {
					failure = &exitError{code: exitWrongCall}
				}
			}
		}
		return failure
	}
	return cmd
}
