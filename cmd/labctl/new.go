package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/author/scaffold"
	"labctl/internal/base/term"
	"labctl/internal/learn/shell"
)

const wroteLab = `Wrote a lab to %s:

  lab.toml    the nodes, steps and checks
  guide.md    what the learner reads
  starter/    what the learner begins with
  solution/   laid over the starter; it must get full marks
  mistakes/   each laid over the solution; it must fail a step

Add honest answers in other styles as alternatives/NAME/; each must get full marks too.
`

const wroteCourse = `Wrote a course to %s:

  course.toml   the labs in order, with their weights and deadlines
  ` + scaffold.FirstLab + `/    a small lab to start from

`

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a small lab or course to start from",
		Long:    "New writes a lab or a course into the folder NAME, which must be new or empty. It passes `labctl lint` and `labctl test --strict` as it is.",
		Example: "  labctl new my-lab\n  labctl new my-lab --kind tofu\n  labctl new my-course --kind course",
		Args:    arguments(1, 1),
	}
	var kind string
	choiceFlag(cmd, &kind, "kind", scaffold.Kinds(), "the tool that the lab teaches, or a course")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := scaffold.New(kind)
		if err != nil {
			return err
		}
		if err := scaffold.Write(args[0], files); err != nil {
			return err
		}
		out, colour := cmd.OutOrStdout(), term.For(cmd.OutOrStdout())
		if kind == scaffold.Course {
			fmt.Fprintf(out, wroteCourse, term.Line(args[0]))
		} else {
			fmt.Fprintf(out, wroteLab, term.Line(args[0]))
		}
		fmt.Fprintln(out, "Edit it, and after each change run:", colour.Cyan("labctl test "+term.Line(shell.Quote(scaffold.AsFolder(args[0])))))
		return nil
	}
	return cmd
}
