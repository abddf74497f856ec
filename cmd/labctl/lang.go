package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"labctl/internal/learn/workspace"
	"labctl/labs"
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
	root.PersistentFlags().Var(new(language), "lang", "the language of guides, hints and messages, such as ja (default the folder's, or the locale's)")
	_ = root.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"en", "ja"}, cobra.ShellCompDirectiveNoFileComp))
}

// langOf is the language that was asked for, if any.
func langOf(cmd *cobra.Command) string { return cmd.Flag("lang").Value.String() }

const folderLang = "folder-lang" // the annotation in which a command notes its folder's language

// spokenLang is the language of a command's messages: the one asked for, its folder's or the current one's, or the locale's.
func spokenLang(cmd *cobra.Command) string {
	return cmp.Or(langOf(cmd), cmd.Annotations[folderLang], workspace.LangAt("."), workspace.LocaleLang())
}

// localised is how to load a lab for the person at the terminal.
func localised(cmd *cobra.Command) labs.Options {
	return labs.Options{Lang: spokenLang(cmd)}
}
