package tools

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"labctl/internal/node/launcher"
	"labctl/internal/protocol/wire"
)

// Sudo has the agent run a command as another user, so that an image needs no sudo of its own.
func Sudo(args []string) int {
	user := "root"
	var shell, login, keepEnv bool
	args, err := takeOptions(args, "up", func(letter byte, value string) error {
		switch letter {
		case 'u':
			user = value
		case 'i':
			login = true
		case 's':
			shell = true
		case 'E':
			keepEnv = true
		case 'H', 'n', 'S', 'k', 'p': // no password is ever asked for, and HOME is always set
		default:
			return fmt.Errorf("a lab's sudo has no option -%c", letter)
		}
		return nil
	})
	if err == nil && len(args) == 0 && !shell && !login {
		err = fmt.Errorf("usage: sudo [-u USER] [-i | -s] [COMMAND]")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sudo:", err)
		return 1
	}
	if len(args) == 0 {
		args = []string{"bash"}
	}
	if keepEnv {
		args = append(os.Environ(), args...)
	}
	if strings.Contains(args[0], "=") {
		args = append([]string{"env"}, args...)
	}
	if login {
		args = append([]string{"bash", "-c", `cd; exec "$@"`, "bash"}, args...)
	}
	if !term.IsTerminal(0) || !term.IsTerminal(1) {
		return launcher.Run(launcher.Launch{Tool: "sudo", User: user, Args: args})
	}
	// An editor or a shell needs a controlling terminal, and this one belongs to the caller's session.
	dir, _ := os.Getwd()
	command := wire.Command{Argv: args, User: user, Dir: dir, Terminal: terminalSize(), Env: []string{"TERM=" + os.Getenv("TERM")}}
	exit, err := converse(wire.Sudo, command, os.Stdin, true)
	if err != nil {
		fmt.Fprintln(os.Stderr, "sudo:", err)
		return 1
	}
	return exit.Code
}
