package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labctl/internal/base/term"
	"labctl/internal/learn/workbench"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Take labs in the browser: guide, editor, terminals and grade side by side",
		Long: "Serve opens the workbench, a page for this machine only, which needs no internet.\n\n" +
			"If DIR is a started lab, the page shows that lab. Otherwise it shows the catalogue, and each lab\n" +
			"that you start gets a folder in DIR.",
		Example:           "  labctl serve\n  labctl serve ~/labs --lang ja\n  labctl serve state-drift --port 8000",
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
		fmt.Fprintf(out, "Open this link in your browser, and keep it to yourself:\n\n  %s\n\nYour work is kept in %s. Ctrl-C ends the server and its nodes.\n",
			term.For(out).Cyan(server.URL()), term.Line(server.Dir()))
		return server.Serve(cmd.Context())
	}
	return cmd
}
