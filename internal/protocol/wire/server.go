package wire

import "io"

// ServerArg, after AgentArg, makes a container a server.
const ServerArg = "server"

// What the runner asks of a server's agent.
const (
	Boot   Op[None, None]        = "boot"   // returns once systemd has started everything
	Settle Op[None, None]        = "settle" // waits for systemd's queued jobs, and for a reboot that is under way
	Unit   Op[string, UnitState] = "unit"
	// NeedsMounts names a service of which UnitState.NeedsMounts is true, or none.
	NeedsMounts Op[None, string] = "needs-mounts"
)

// LoggedIn is what a process that the server's sshd has started asks of the agent. The reply is a ticket,
// with which an engine has modules run as that login until the server next boots.
const LoggedIn Op[Session, string] = "logged-in"

// What preparing an image needs. Proxy has the agent listen on loopback, and returns the proxy's URL.
// Each connection then reaches the runner as a Fetch, with Stdin frames each way.
const (
	Proxy  Op[None, string] = "proxy"
	Fetch  Op[None, None]   = "fetch"
	Export Op[None, None]   = "export" // the whole file system as a tar archive, in Stdout frames
)

// Places on the nodes of a lab that has servers.
const (
	// OpenSSH is the real ssh, on the control node.
	OpenSSH = "/usr/bin/ssh"
	// PlainNodes lists, on the control node, the names that labctl's own ssh serves.
	PlainNodes = "/run/labctl/plain-nodes"
	// AskPass prints the variable PasswordVariable, for ssh on the control node.
	AskPass          = "/run/labctl/askpass"
	PasswordVariable = "LABCTL_PASSWORD"
	// Python is a link, on every node, to the interpreter for the real Ansible's modules.
	Python = "/var/lib/labctl/python"
)

// Session is what a login gave a process, beyond its ids.
type Session struct {
	Env   []string
	Umask int
}

// UnitState is a systemd unit, as it is now.
type UnitState struct {
	Loaded     bool
	Active     string // systemd's ActiveState
	Sub        string // its SubState
	Enabled    bool   // it starts at boot
	Invocation string // new each time that it starts
	// NeedsMounts is set if it could not start for want of a mount namespace, which root on a node may not make.
	NeedsMounts bool
	// Processes are those in its cgroup: the main one, then the rest, oldest first.
	Processes []Process
}

// Stream is the bytes of a connection's Stdin frames, in both directions.
func (c *Conn) Stream() io.ReadWriter { return &stream{Writer: c.Writer(Stdin), conn: c} }

type stream struct {
	io.Writer
	conn   *Conn
	unread []byte
}

func (s *stream) Read(into []byte) (int, error) {
	for len(s.unread) == 0 {
		kind, payload, err := s.conn.Receive()
		if err != nil || kind != Stdin {
			return 0, io.EOF
		}
		s.unread = payload
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
