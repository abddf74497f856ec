package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/workbench"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Take labs in the browser: guide, editor, terminals and grade side by side",
		Long: "Serve opens the workbench, a page for this machine only, which needs no internet.\n\n" +
			"If DIR is a started lab or course, the page shows that. Otherwise it shows the catalogue, and each lab\n" +
			"that you start gets a folder in DIR.",
		Example:           "  labctl serve\n  labctl serve ~/labs --lang ja\n  labctl serve my-lab --port 8000",
		Args:              arguments(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	nodes := nodeFlags(cmd)
	port := cmd.Flags().Uint16("port", 0, fmt.Sprintf("the port on 127.0.0.1 (default %d, or any that is free)", workbench.DefaultPort))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := nodes.Validate(); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		server, err := workbench.Listen(workbench.Options{
			Dir: append(args, ".")[0], Port: int(*port), Lang: langOf(cmd), Nodes: *nodes,
			Notify: func(notice string) { fmt.Fprintln(out, term.Safe(notice)) },
		})
		if err != nil {
			return err
		}
		opening := message.New("command.serving")
		fmt.Fprintln(out, opening.With("Link", term.For(out).Cyan(server.URL())).With("Dir", term.Line(server.Dir())).In(server.Language()))
		return server.Serve(cmd.Context())
	}
	return cmd
}
