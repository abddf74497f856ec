package main

import (
	"os"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/labs"
)

func gradeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "grade LAB DIR", Short: "Grade a submission", Args: arguments(2, 2), ValidArgsFunction: completeLab}
	options := nodeFlags(cmd)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show each step's command and output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lab, err := labs.Find(args[0], labs.Options{})
		if err != nil {
			return err
		}
		g, err := newGrader(cmd, lab, *options)
		if err != nil {
			return err
		}
		defer g.Close()
		result := g.GradeFolder(cmd.Context(), grader.Submission{Name: args[1]}, os.DirFS(args[1]))
		if err := report.Terminal(cmd.OutOrStdout(), result, report.Options{Verbose: *verbose}); err != nil {
			return couldNotGrade(err)
		}
		return exitFor(result.Status)
	}
	return cmd
}
