package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"labctl/internal/shell"
	"labctl/internal/workspace"
	"labctl/labs"
	"labctl/runner"
)

// language is the value of --lang.
type language string

func (l *language) String() string { return string(*l) }
func (l *language) Type() string   { return "LANG" }

func (l *language) Set(text string) error {
	lang, err := workspace.ParseLang(text)
	*l = language(lang)
	return err
}

func langFlag(root *cobra.Command) {
	root.PersistentFlags().Var(new(language), "lang", "the language of guides and hints, such as ja (default the folder's, or the locale's)")
	_ = root.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"en", "ja"}, cobra.ShellCompDirectiveNoFileComp))
}

// langOf is the language that was asked for, if any.
func langOf(cmd *cobra.Command) string { return cmd.Flag("lang").Value.String() }

// localised is how to load a lab for the person at the terminal.
func localised(cmd *cobra.Command) labs.Options {
	return labs.Options{Lang: cmp.Or(langOf(cmd), workspace.LocaleLang())}
}

// openFolder opens the learner's folder: the one in the arguments, or else the current one.
func openFolder(cmd *cobra.Command, args []string) (*workspace.Folder, error) {
	return workspace.Open(append(args, ".")[0], langOf(cmd))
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

func newChecker(cmd *cobra.Command, folder *workspace.Folder, options runner.Options) (*workspace.Checker, error) {
	g, err := newGrader(cmd, folder.Lab, options)
	return &workspace.Checker{Folder: folder, Grader: g}, err
}

// stepInHand is the step with an id, or else the first unfinished one, or nil. It starts nodes only if it must.
func stepInHand(cmd *cobra.Command, folder *workspace.Folder, id string, options runner.Options) (*labs.Step, error) {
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
