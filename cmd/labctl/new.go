package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/author/scaffold"
	"labctl/internal/base/term"
	"labctl/internal/learn/shell"
)

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a small lab to start from",
		Long:    "New writes a lab into the folder NAME, which must be new or empty. It passes `labctl lint` and `labctl test --strict` as it is.",
		Example: "  labctl new my-lab\n  labctl new my-lab --kind tofu",
		Args:    arguments(1, 1),
	}
	var kind string
	choiceFlag(cmd, &kind, "kind", scaffold.Kinds(), "the tool that it teaches")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := scaffold.New(kind)
		if err != nil {
			return err
		}
		if err := scaffold.Write(args[0], files); err != nil {
			return err
		}
		out, colour := cmd.OutOrStdout(), term.For(cmd.OutOrStdout())
		fmt.Fprintf(out, "Wrote a lab to %s:\n\n"+
			"  lab.toml    the nodes, steps and checks\n"+
			"  guide.md    what the learner reads\n"+
			"  starter/    what the learner begins with\n"+
			"  solution/   laid over the starter; it must get full marks\n"+
			"  mistakes/   each laid over the solution; it must fail a step\n\n"+
			"Add honest answers in other styles as alternatives/NAME/; each must get full marks too.\n", term.Line(args[0]))
		fmt.Fprintln(out, "Edit it, and after each change run:", colour.Cyan("labctl test "+term.Line(shell.Quote(scaffold.AsFolder(args[0])))))
		return nil
	}
	return cmd
}
