// Labctl runs hands-on labs and grades them. Called by the name of one of its built-in tools, it is that tool.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/base/version"
	"labctl/internal/engine/engines"
)

func main() {
	if name := engines.NameOf(os.Args[0]); engines.Table[name] != nil {
		os.Exit(engines.RunAlone(name, os.Args[1:]))
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends labctl at once. The nodes then end by themselves.
	context.AfterFunc(ctx, stop)

	cobra.EnableCommandSorting = false
	cmd, err := execute(ctx, os.Args[1:])
	if err == nil {
		return exitPassed
	}
	exit := &exitError{code: exitWrongCall, cause: err}
	errors.As(err, &exit)
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, term.For(os.Stderr).Red("labctl:"), term.Safe(message.Of(exit.cause).In(spokenLang(cmd))))
	}
	return exit.code
}

// execute runs a command line, and returns the command that it named.
func execute(ctx context.Context, args []string) (*cobra.Command, error) {
	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if _, _, unknown := root.Find(args); err != nil && cmd == root && unknown != nil {
		err = unknownCommand(root, args)
	}
	return cmd, err
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "labctl",
		Short: "Hands-on Ansible and OpenTofu labs, graded by what really happened",
		Long: "labctl runs hands-on Ansible and OpenTofu labs on container nodes, and grades what really happened.\n\n" +
			"Exit status: 0 all passed, 1 graded and something failed, 2 wrong call or broken lab, 3 could not grade.",
		Example:       "  labctl demo\n  labctl list\n  labctl start idempotence my-lab\n  labctl grade idempotence class/*",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(flagError)
	langFlag(root)
	translateHelp(root)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Getting started:", []*cobra.Command{
			demoCommand(),
			listCommand(),
			doctorCommand(),
			prepareCommand(),
		}},
		{"Taking a lab:", []*cobra.Command{
			startCommand(),
			shellCommand(),
			serveCommand(),
			checkCommand(),
			saveCommand(),
			hintCommand(),
			solutionCommand(),
			explainCommand(),
			restoreCommand(),
			packCommand(),
		}},
		{"Grading:", []*cobra.Command{
			gradeCommand(),
			reportCommand(),
		}},
		{"Writing a lab:", []*cobra.Command{
			newCommand(),
			lintCommand(),
			testCommand(),
			exportCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}
