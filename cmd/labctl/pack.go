package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"labctl/internal/learn/handin"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/workspace"
)

func packCommand() *cobra.Command {
	cmd := inFolder(&cobra.Command{
		Use:   "pack [DIR]",
		Short: "Write the zip to hand in, after showing the score that it will get",
		Long: "Pack grades a lab's folder, or every lab that you have begun in a course's, and writes a zip of exactly those files.\n" +
			"Generated files, such as a state, are left out.",
		Example: "  labctl pack\n  labctl pack ~/course -o ~/Desktop/week-3.zip",
	})
	output := cmd.Flags().StringP("output", "o", "", "the zip to write (default NAME-ID.zip, beside a lab's folder or in a course's)")
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Validate(); err != nil {
			return err
		}
		dir := append(args, ".")[0]
		cmd.Annotations = map[string]string{folderLang: workspace.LangAt(dir)}
		plan, err := handin.Of(dir, langOf(cmd))
		if err != nil {
			return err
		}
		page := lesson.On(cmd.OutOrStdout(), plan.Folders[0])
		plan.Zip = cmp.Or(*output, nearby(plan.Zip))
		if err := plan.Write(cmd.Context(), page.Out, *options); err != nil {
			return err
		}
		page.Line("")
		page.Tell(plan.Written(plan.Zip), page.Colour.Bold)
		return nil
	}
	return cmd
}
