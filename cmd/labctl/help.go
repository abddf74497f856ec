package main

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"labctl/internal/base/message"
)

//go:embed help.ja.toml
var japaneseHelp string

// helpTranslation replaces the help of learners' commands, whose English stands with each command.
type helpTranslation struct {
	Headings map[string]string // by the English in cobra's template, or a group's title
	Flags    map[string]string // that several commands share
	Commands map[string]struct {
		Short, Long string
		Flags       map[string]string
	}
}

// translateHelp has --help follow the language of the other messages.
func translateHelp(root *cobra.Command) {
	show := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		var translation helpTranslation
		if spokenLang(cmd) == message.Japanese && toml.Unmarshal([]byte(japaneseHelp), &translation) == nil {
			translation.apply(root)
		}
		show(cmd, args)
	})
}

func (h helpTranslation) apply(root *cobra.Command) {
	template := root.UsageTemplate()
	for english, heading := range h.Headings {
		template = strings.ReplaceAll("\n"+template, "\n"+english, "\n"+heading)[1:]
	}
	root.SetUsageTemplate(template)
	for _, group := range root.Groups() {
		group.Title = cmp.Or(h.Headings[group.Title], group.Title)
	}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		own := h.Commands[cmd.Name()]
		cmd.Short, cmd.Long = cmp.Or(own.Short, cmd.Short), cmp.Or(own.Long, cmd.Long)
		for _, usages := range []map[string]string{h.Flags, own.Flags} {
			for name, usage := range usages {
				if flag := cmd.Flag(name); flag != nil && own.Long != "" {
					flag.Usage = usage
				}
			}
		}
	}
}
