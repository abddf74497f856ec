package main

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/author/scaffold"
	"labctl/internal/base/term"
	"labctl/labs"
)

func exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export LAB DIR",
		Short: "Write a learner's copy of a lab: no solution, mistakes or hidden checks",
		Long: "Export writes lab.toml less its hidden checks, the guides and the files they link to, the starter and the nodes' files.\n" +
			"DIR must be new or empty. Learners start from the copy; you grade with your own.",
		Example:           "  labctl export ./my-lab handout/my-lab",
		Args:              arguments(2, 2),
		ValidArgsFunction: completeLab,
		RunE: func(cmd *cobra.Command, args []string) error {
			lab, err := labs.Find(args[0], labs.Options{})
			if err != nil {
				return err
			}
			files, err := lab.Export()
			if err != nil {
				return err
			}
			left := leftOut(lab, files)
			if err := scaffold.Write(args[1], files); err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "Wrote a learner's copy of %s to %s.\n", term.Line(lab.Name), term.Line(args[1]))
			if len(left) > 0 {
				fmt.Fprintf(out, "Left out: %s.\n", term.Line(strings.Join(left, ", ")))
			}
			copied, err := labs.Find(scaffold.AsFolder(args[1]), labs.Options{})
			if err == nil && copied.HiddenPoints > 0 {
				fmt.Fprintln(out, "Learners are told:", copied.HiddenNote())
			}
			return err
		},
	}
}

// leftOut names what is at the top of a lab's folder, and not in its copy.
func leftOut(lab *labs.Lab, copied labs.Files) []string {
	entries, _ := fs.ReadDir(lab.FS, ".")
	var names []string
	for _, entry := range entries {
		if !slices.ContainsFunc(copied.Paths(), func(name string) bool { return strings.HasPrefix(name+"/", entry.Name()+"/") }) {
			names = append(names, entry.Name())
		}
	}
	return names
}
