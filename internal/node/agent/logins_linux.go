package agent

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// On a server the node's own sshd and sudo decide who may do what, and the agent then starts a worker
// with what they granted. The worker itself is not their child, so that it stays out of root's reach.

// login is what sshd gave to one connection.
type login struct {
	user account
	wire.Session
}

const (
	// mostLogins bounds what the node's processes can make the agent remember.
	mostLogins = 4096
	// becomePatience bounds sudo, which waits a few seconds after a wrong password.
	becomePatience = 30 * time.Second
)

// serveLogin gives a process a ticket for the ids that the kernel says it has.
func (a *agent) serveLogin(b *serverBoot, conn *net.UnixConn) {
	wire.Serve(wire.NewConn(conn), wire.LoggedIn.Handle(func(_ *wire.Conn, session wire.Session) (string, error) {
		peer, err := peerOf(conn)
		if err != nil {
			return "", err
		}
		user, err := a.account(readUsers().NameOf(int(peer.Uid)))
		if err != nil {
			return "", err
		}
		// A login keeps the groups that it began with, which is why Ansible has reset_connection.
		status, _ := a.Proc.ReadFile(strconv.Itoa(int(peer.Pid)) + "/status")
		user.groups = nil
		for _, group := range valuesOf(status, "Groups") {
			id, _ := strconv.Atoi(group)
			user.groups = append(user.groups, id)
		}
		ticket := rand.Text()
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(b.logins) >= mostLogins {
			clear(b.logins) // their engines log in again
		}
		b.logins[ticket] = login{user, session}
		return ticket, nil
	}))
}

// admitToServer returns the user of a module request, and the orders for its worker.
func (a *agent) admitToServer(call wire.WorkCall) (account, wire.Orders, error) {
	b := a.server.current.Load()
	b.mu.Lock()
	granted, found := b.logins[call.Ticket]
	b.mu.Unlock()
	if !found || isClosed(b.ended) {
		return account{}, wire.Orders{}, &wire.Fault{Message: "Shared connection to " + a.Name + " closed.", Login: true, LogInAgain: true}
	}
	orders := wire.Orders{EngineStart: wire.EngineStart{Dir: granted.user.startDir()}, Env: granted.Env, Umask: granted.Umask}
	access := cmp.Or(call.Account.Server, &tool.ServerAccess{})
	// Unless told to, Ansible does not call sudo to become the user that it already is.
	if call.Account.Become == "" || call.Account.Become == granted.user.name && !access.BecomeSameUser {
		return granted.user, orders, nil
	}
	env, err := a.askToBecome(granted, call.Account.Become, access)
	if err != nil {
		return account{}, orders, &wire.Fault{Message: err.Error(), Become: true}
	}
	name := call.Account.Become
	if id, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil && name[0] == '#' {
		name = readUsers().NameOf(id)
	}
	user, err := a.account(name)
	if err != nil {
		return user, orders, &wire.Fault{Message: err.Error(), Become: true}
	}
	orders.Env, orders.Umask = env, granted.Umask|0o022 // as sudo does by default
	for _, setting := range env {
		if dir, found := strings.CutPrefix(setting, "PWD="); found && len(access.BecomeFlags) > 0 {
			orders.Dir = dir // a login shell starts in its user's home
		}
	}
	return user, orders, nil
}

// askToBecome runs sudo or su as Ansible would for each task, and returns the environment that it gave.
// The errors are in the real Ansible's words.
func (a *agent) askToBecome(from login, user string, access *tool.ServerAccess) ([]string, error) {
	const success = "BECOME-SUCCESS\n"
	script := "echo " + strings.TrimSpace(success) + " ; env -0"
	method, password, flags := cmp.Or(access.BecomeMethod, "sudo"), access.BecomePassword, access.BecomeFlags
	argv := slices.Concat([]string{"su"}, flags, []string{user, "-c", script})
	if method == "sudo" {
		prompt := []string{"-n"}
		if password != "" {
			prompt = []string{"-p", ""}
		}
		if len(flags) == 0 {
			flags = []string{"-H"}
		}
		argv = slices.Concat([]string{"sudo", "-S"}, flags, prompt, []string{"-u", user, "/bin/sh", "-c", script})
	}
	ran, err := a.capture(from.user, wire.Command{Argv: argv, Env: from.Env}, password+"\n", becomePatience)
	if err != nil {
		return nil, fmt.Errorf("/bin/sh: %w", err)
	}
	if _, env, granted := bytes.Cut(ran.stdout, []byte(success)); granted {
		return strings.FieldsFunc(string(env), func(r rune) bool { return r == 0 }), nil
	}
	switch said := strings.TrimSpace(string(ran.stderr) + string(ran.stdout)); {
	case strings.Contains(said, "Sorry, try again."):
		return nil, errors.New("Incorrect sudo password")
	case strings.Contains(said, "a password is required"):
		return nil, errors.New("Missing sudo password")
	case strings.Contains(said, "Authentication failure") && password == "":
		return nil, errors.New("Timeout (12s) waiting for privilege escalation prompt")
	case strings.Contains(said, "Authentication failure"):
		return nil, errors.New("Incorrect su password")
	default:
		return nil, errors.New(cmp.Or(said, method+" failed"))
	}
}
