package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/learn/lesson"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
	"labctl/labs"
	"labctl/runner"
)

// openFolder opens the learner's folder: the one in the arguments, or else the current one.
func openFolder(cmd *cobra.Command, args []string) (*workspace.Folder, error) {
	folder, err := workspace.Open(append(args, ".")[0], langOf(cmd))
	if err == nil {
		cmd.Annotations = map[string]string{folderLang: folder.Lang}
	}
	return folder, err
}

// inFolder makes a command take an optional DIR.
func inFolder(cmd *cobra.Command) *cobra.Command {
	cmd.Args = arguments(0, 1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return cmd
}

func stepFlag(cmd *cobra.Command, usage string) *string {
	id := cmd.Flags().String("step", "", usage+" (default the first unfinished one)")
	_ = cmd.RegisterFlagCompletionFunc("step", func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var steps []cobra.Completion
		if folder, err := openFolder(cmd, args); err == nil {
			for _, step := range folder.Lab.Steps {
				steps = append(steps, cobra.CompletionWithDesc(step.ID, step.Title))
			}
		}
		return steps, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	})
	return id
}

// openAtStep is openFolder for a command with --step, which also takes a step in place of DIR.
func openAtStep(cmd *cobra.Command, args []string, id *string) (*workspace.Folder, error) {
	if len(args) == 1 && *id == "" {
		if _, absent := os.Stat(args[0]); absent != nil && !strings.ContainsAny(args[0], `/\`) {
			if _, err := openFolder(cmd, nil); err == nil {
				*id, args = args[0], nil
			}
		}
	}
	folder, err := openFolder(cmd, args)
	if err == nil && *id != "" {
		_, err = folder.Step(*id)
	}
	return folder, err
}

// withChecker gives a command --step and the node flags, and runs it with a checker of the learner's folder.
func withChecker(cmd *cobra.Command, stepUsage string, run func(checker *workspace.Checker, step string) error) *cobra.Command {
	id := stepFlag(inFolder(cmd), stepUsage)
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := openAtStep(cmd, args, id)
		if err != nil {
			return err
		}
		checker, err := newChecker(cmd, folder, *options)
		if err != nil {
			return err
		}
		defer checker.Close()
		return run(checker, *id)
	}
	return cmd
}

func newChecker(cmd *cobra.Command, folder *workspace.Folder, options runner.Options) (*workspace.Checker, error) {
	g, err := newGrader(cmd, folder.Lab, options)
	return &workspace.Checker{Folder: folder, Grader: g}, err
}

// currentStep is the step with an id, or else the first unfinished one, or nil. It starts nodes only if it must.
func currentStep(cmd *cobra.Command, folder *workspace.Folder, id string, options runner.Options) (*labs.Step, error) {
	if id != "" {
		return folder.Step(id)
	}
	if step, known := folder.Unfinished(); known {
		return step, nil
	}
	checker, err := newChecker(cmd, folder, options)
	if err != nil {
		return nil, err
	}
	defer checker.Close()
	checker.Once = true
	return shell.Current(cmd.Context(), checker, "")
}

// nearby is the shorter way to name a folder from here.
func nearby(dir string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, dir); err == nil && len(relative) < len(dir) {
		return relative
	}
	return dir
}

// pageWithoutLab is a page for a command that is about no one lab. A course's language, if any, comes before the locale's.
func pageWithoutLab(cmd *cobra.Command, courseLang string) lesson.Page {
	return lesson.On(cmd.OutOrStdout(), &workspace.Folder{Lang: cmp.Or(langOf(cmd), courseLang, workspace.LocaleLang())})
}
