package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// ticketPrefix tells Login's line from what a start-up file may print.
const ticketPrefix = "labctl-ticket "

// Login is the command that an engine has a server's sshd run. It prints a ticket for that login.
func Login([]string) int {
	socket, err := net.Dial("unix", agent.ServiceSocket)
	var ticket string
	if err == nil {
		conn := wire.NewConn(socket)
		_ = wire.LoggedIn.Begin(conn, wire.Session{Env: os.Environ(), Umask: syscall.Umask(0)}) // Await fails too
		ticket, err = wire.LoggedIn.Await(conn, nil)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "labctl:", err)
		return 1
	}
	fmt.Println(ticketPrefix + ticket)
	return 0
}

// loginKey tells logins apart: by their node, and by all that ssh was given.
type loginKey struct{ node, how string }

func (l *lab) HasServers() bool {
	return slices.ContainsFunc(l.briefing.Nodes, func(node tool.Node) bool { return node.Server })
}

func (l *lab) Disconnect(node string) {
	l.tickets.Range(func(key, _ any) bool {
		if key.(loginKey).node == node {
			l.tickets.Delete(key)
		}
		return true
	})
}

// workOnServer logs in with the real ssh once in a run, as Ansible's shared connection does, and again after a reboot.
func (l *lab) workOnServer(ctx context.Context, as tool.Account, request []byte) ([]byte, error) {
	access := cmp.Or(as.Server, &tool.ServerAccess{Address: as.Node})
	args := sshArguments(as.User, access)
	key := loginKey{as.Node, fmt.Sprint(args, access.Password)}
	if ticket, known := l.tickets.Load(key); known {
		reply, err := l.call(ctx, wire.WorkCall{Account: as, Ticket: ticket.(string), Request: request})
		if fault, refused := errors.AsType[*wire.Fault](err); !refused || !fault.LogInAgain {
			return reply, err
		}
	}
	ticket, err := logIn(ctx, args, access.Password)
	if err != nil {
		return nil, err
	}
	l.tickets.Store(key, ticket)
	return l.call(ctx, wire.WorkCall{Account: as, Ticket: ticket, Request: request})
}

func sshArguments(user string, access *tool.ServerAccess) []string {
	// ssh keeps the first value of an option. No connection outlasts a run, or a grade would depend on timing.
	args := []string{"-o", "ControlMaster=no", "-o", "ControlPath=none", "-o", "NumberOfPasswordPrompts=1"}
	if access.Password == "" {
		args = append(args, "-o", "BatchMode=yes")
	}
	if user != "" {
		args = append(args, "-l", user)
	}
	return slices.Concat(args, access.Options, []string{"--", access.Address, wire.Binary + " " + wire.LoginArg})
}

func logIn(ctx context.Context, args []string, password string) (ticket string, err error) {
	ssh := exec.CommandContext(ctx, wire.OpenSSH, args...)
	if password != "" {
		ssh.Env = append(os.Environ(), "SSH_ASKPASS="+wire.AskPass, "SSH_ASKPASS_REQUIRE=force", wire.PasswordVariable+"="+password)
	}
	var stdout, stderr bytes.Buffer
	ssh.Stdout, ssh.Stderr, ssh.WaitDelay = &stdout, &stderr, time.Second
	err = ssh.Run()
	if _, rest, found := strings.Cut(stdout.String(), ticketPrefix); found {
		ticket, _, _ = strings.Cut(rest, "\n")
		return strings.TrimSpace(ticket), nil
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	said := strings.TrimSpace(strings.ReplaceAll(stderr.String()+stdout.String(), "\r", ""))
	return "", &wire.Fault{Message: cmp.Or(said, fmt.Sprint("the login ran no command: ", err)), Login: true}
}
