package tools

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

const sshFailed = 255

// SSH runs a command or a shell on another node. No packet is sent: the runner carries the streams.
func SSH(args []string) int {
	if forOpenSSH(args) {
		err := unix.Exec(wire.OpenSSH, append([]string{"ssh"}, args...), os.Environ())
		fmt.Fprintln(os.Stderr, "ssh:", err)
		return sshFailed
	}
	options, err := parseSSH(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "ssh:", err)
		return sshFailed
	}
	var input io.Reader = os.Stdin
	if options.noInput {
		input = strings.NewReader("")
	}
	if !options.noTerminal && (options.terminal || options.Command == "") {
		options.Terminal, options.Term = terminalSize(), os.Getenv("TERM")
	}
	exit, err := converse(wire.SSH, options.Login, input, options.Terminal != nil)
	if err != nil {
		fmt.Fprintln(os.Stderr, "ssh:", err)
		return sshFailed
	}
	return exit.Code
}

// forOpenSSH reports whether the lab has servers, and the destination is none of its other nodes.
func forOpenSSH(args []string) bool {
	plain, err := os.ReadFile(wire.PlainNodes)
	if err != nil {
		return false
	}
	rest, _ := takeOptions(args, "BbcDEeFIiJLlmOoPpQRSWw", func(byte, string) error { return nil })
	return len(rest) == 0 || !slices.Contains(strings.Fields(string(plain)), rest[0][strings.LastIndex(rest[0], "@")+1:])
}

type sshOptions struct {
	wire.Login
	noInput, terminal, noTerminal bool
}

func parseSSH(args []string) (sshOptions, error) {
	var options sshOptions
	take := func(letter byte, value string) error {
		switch letter {
		case 'l':
			options.User = value
		case 'o':
			if name, user, _ := strings.Cut(strings.Replace(value, " ", "=", 1), "="); strings.EqualFold(name, "user") {
				options.User = user
			}
		case 'n':
			options.noInput = true
		case 't':
			options.terminal = true
		case 'T':
			options.noTerminal = true
		case 'i', 'p', 'F', 'q', 'v', 'A', 'a', 'C', 'x', '4', '6': // keys, ports and settings mean nothing between nodes
		default:
			return fmt.Errorf("a lab's ssh has no option -%c", letter)
		}
		return nil
	}
	args, err := takeOptions(args, "loipF", take)
	if err != nil {
		return options, err
	}
	if len(args) == 0 {
		return options, errors.New("usage: ssh [USER@]NODE [COMMAND]")
	}
	options.Host = args[0]
	if user, host, named := strings.Cut(args[0], "@"); named {
		options.User, options.Host = user, host
	}
	args, err = takeOptions(args[1:], "loipF", take)
	options.Command = strings.Join(args, " ")
	return options, err
}

// takeOptions reads leading one-letter options, of which those in valued take a value, and returns the rest.
func takeOptions(args []string, valued string, take func(letter byte, value string) error) ([]string, error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		letters := args[0][1:]
		args = args[1:]
		if letters == "-" {
			break
		}
		if letters[0] == '-' {
			return nil, fmt.Errorf("no option -%s here; use its one-letter form", letters)
		}
		for letters != "" {
			letter, value := letters[0], ""
			letters = letters[1:]
			if strings.IndexByte(valued, letter) >= 0 {
				value, letters = letters, ""
				if value == "" {
					if len(args) == 0 {
						return nil, fmt.Errorf("option -%c needs a value", letter)
					}
					value, args = args[0], args[1:]
				}
			}
			if err := take(letter, value); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}

// terminalSize is nil unless standard input is a terminal.
func terminalSize() *wire.Size {
	cols, rows, err := term.GetSize(0)
	if err != nil {
		return nil
	}
	return &wire.Size{Rows: uint16(rows), Cols: uint16(cols)}
}

// converse has the agent run something whose streams are this process's own.
func converse[In any](op wire.Op[In, wire.Exit], request In, input io.Reader, terminal bool) (wire.Exit, error) {
	socket, err := net.Dial("unix", agent.ServiceSocket)
	if err != nil {
		return wire.Exit{}, err
	}
	conn := wire.NewConn(socket)
	if err := op.Begin(conn, request); err != nil {
		return wire.Exit{}, err
	}
	sizes := make(chan wire.Size)
	if terminal {
		if saved, err := term.MakeRaw(0); err == nil {
			defer func() { _ = term.Restore(0, saved) }()
		}
		resized := make(chan os.Signal, 1)
		signal.Notify(resized, unix.SIGWINCH)
		go func() {
			for range resized {
				if size := terminalSize(); size != nil {
					sizes <- *size
				}
			}
		}()
	}
	streams := remote.Streams{Stdin: input, Stdout: os.Stdout, Stderr: os.Stderr, Resize: sizes}
	go streams.Feed(conn, nil)
	return op.Await(conn, streams.Show)
}
