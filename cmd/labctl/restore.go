package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"labctl/internal/learn/lesson"
)

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE...",
		Short:   "Put back a file as the lab gave it, and keep a copy of yours",
		Example: "  labctl restore inventory.ini",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := openFolder(cmd, nil)
			if err != nil {
				return err
			}
			page := lesson.On(cmd.OutOrStdout(), folder)
			for _, arg := range args {
				at, _ := filepath.Abs(arg)
				name, err := filepath.Rel(folder.Dir, at)
				if err != nil {
					return err
				}
				name = filepath.ToSlash(name)
				given, err := folder.Given(name)
				if err != nil {
					return err
				}
				if err := page.Restore(name, given); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
