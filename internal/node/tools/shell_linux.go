package tools

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// ForRunner reports whether labctl was typed in an interactive shell, with a command that needs the
// learner's folder. The others work on the node's own files.
func ForRunner(args []string) bool {
	return os.Getenv(wire.ShellVariable) != "" && (len(args) == 0 || args[0] != "explain" && args[0] != "--version")
}

// ShellCommand hands its arguments to the runner, and is that command's terminal.
func ShellCommand(args []string) int {
	call := wire.ShellCall{Terminal: os.Getenv(wire.ShellVariable), Args: args, Attended: term.IsTerminal(0) && !readable(0)}
	call.Dir, _ = os.Getwd()
	call.Columns, _, _ = term.GetSize(1)
	exit, err := callRunner(call)
	if err != nil {
		fmt.Fprintln(os.Stderr, "labctl:", err)
		return 2
	}
	return exit.Code
}

func callRunner(call wire.ShellCall) (wire.Exit, error) {
	socket, err := net.Dial("unix", agent.ServiceSocket)
	if err != nil {
		return wire.Exit{}, err
	}
	conn := wire.NewConn(socket)
	if err := wire.Shell.Begin(conn, call); err != nil {
		return wire.Exit{}, err
	}
	return wire.Shell.Await(conn, func(kind wire.Kind, payload []byte) error {
		switch {
		case kind != wire.Stdin:
			return remote.Streams{Stdout: os.Stdout, Stderr: os.Stderr}.Show(kind, payload)
		case string(payload) == wire.ReadAhead:
			return conn.Send(wire.Stdin, readAhead())
		}
		return conn.Send(wire.Stdin, readLine())
	})
}

func readable(waitMilliseconds int) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, waitMilliseconds)
		if err != unix.EINTR {
			return n > 0
		}
	}
}

// readLine takes a byte at a time, so as to leave the next line to the shell.
func readLine() (line []byte) {
	for next := make([]byte, 1); next[0] != '\n'; line = append(line, next[0]) {
		if _, err := os.Stdin.Read(next); err != nil {
			break
		}
	}
	return line
}

func readAhead() (typed []byte) {
	// Only a raw terminal gives up half a line.
	if saved, err := term.MakeRaw(0); err == nil {
		defer func() { _ = term.Restore(0, saved) }()
	}
	for chunk := make([]byte, 4096); len(typed) < 1<<20 && readable(30); {
		n, err := os.Stdin.Read(chunk)
		typed = append(typed, chunk[:n]...)
		if err != nil {
			break
		}
	}
	return typed
}
