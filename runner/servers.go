package runner

import (
	"context"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"labctl/internal/base/message"
	"labctl/internal/base/passwd"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// loginKey is the learner's key, which the servers' users accept. ssh tries this name by default, and it
// leaves the usual ones, id_ed25519 and id_rsa, for a learner to make.
const loginKey = "/home/" + wire.Learner + "/.ssh/id_ecdsa"

func (s *Session) servers() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !s.lab.Nodes[name].Server })
}

// bootServers lets the control node in to each server, boots them, and runs their setup.
func (s *Session) bootServers(ctx context.Context) error {
	control := s.nodes[wire.Control]
	script := fmt.Sprintf(`mkdir -pm 700 %s; [ -e %[2]s ] || ssh-keygen -q -t ecdsa -N '' -C %[3]s@%[4]s -f %[2]s`, path.Dir(loginKey), loginKey, wire.Learner, wire.Control)
	if err := runScript(ctx, control, wire.Learner, script); err != nil {
		return fmt.Errorf("making the control node's key: %w", err)
	}
	key, err := readFile(ctx, control, loginKey+".pub")
	if err != nil {
		return err
	}
	servers := s.servers()
	knownHosts := make([]string, len(servers))
	var group errgroup.Group
	for i, name := range servers {
		group.Go(func() error {
			hostKey, err := s.bootServer(ctx, name, key)
			if err != nil {
				return fmt.Errorf("the node %s: %w", name, err)
			}
			address := netip.AddrFrom4(addressOf(slices.Index(s.Names(), name))).String()
			knownHosts[i] = strings.Join(append([]string{name, address}, s.lab.Nodes[name].Aliases...), ",") + " " + hostKey
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return control.Put(ctx, wire.Upload{Dir: "/", Owner: "root", Files: s.clientFiles(strings.Join(knownHosts, ""))})
}

// bootServer returns the server's public host key.
func (s *Session) bootServer(ctx context.Context, name, key string) (string, error) {
	node, users := s.nodes[name], usersOf(s.lab, name)
	if len(users) == 0 {
		users = []string{"root"}
	}
	for _, user := range users {
		if err := authorize(ctx, node, user, key); err != nil {
			return "", err
		}
	}
	files := unitDropIns()
	if users[0] != "root" {
		files = append(files, textFile("etc/sudoers.d/10-labctl", 0o440, users[0]+" ALL=(ALL:ALL) NOPASSWD: ALL\n"))
	}
	if err := node.Put(ctx, wire.Upload{Dir: "/", Owner: "root", Files: files}); err != nil {
		return "", err
	}
	if _, err := s.layNodeFiles(ctx, name); err != nil {
		return "", err
	}
	if _, err := remote.Ask(ctx, node, wire.Boot, wire.None{}); err != nil {
		return "", err
	}
	// This setup is not cached: it acts on running services, and those that it starts stay.
	if setup := s.lab.Nodes[name].Setup; setup != "" {
		if err := runScript(ctx, node, "root", setup); err != nil {
			return "", err
		}
		if _, err := remote.Ask(ctx, node, wire.Settle, wire.None{}); err != nil {
			return "", err
		}
	}
	return readFile(ctx, node, "/etc/ssh/ssh_host_ed25519_key.pub")
}

// unitDropIns fit packages' units to a node, whether they are installed now or later.
func unitDropIns() []wire.File {
	dropIn := func(unit, setting string) wire.File {
		return textFile("usr/lib/systemd/system/"+unit+".d/labctl.conf", 0o644, "[Service]\n"+setting+"\n")
	}
	return []wire.File{
		// Root may make no namespaces. systemd does without most of its hardening then, but insists on these.
		dropIn("service", "PrivateUsers=no"),
		dropIn("haproxy.service", "BindReadOnlyPaths="),
		// Ansible's login would keep its user's own systemd running. Ours ends at once, and ten seconds later so would that.
		textFile("usr/lib/systemd/logind.conf.d/labctl.conf", 0o644, "[Login]\nUserStopDelaySec=infinity\n"),
		// firewalld takes its name on the bus before it has loaded its rules, and answers only afterwards.
		// A check made in between would find every port open.
		dropIn("firewalld.service", "ExecStartPost=-busctl --quiet --timeout=80 call org.fedoraproject.FirewallD1 / org.freedesktop.DBus.Peer Ping"),
	}
}

func authorize(ctx context.Context, node *remote.Node, user, key string) error {
	accounts, err := readFile(ctx, node, "/etc/passwd")
	if err != nil {
		return err
	}
	account, _ := passwd.ParseUsers([]byte(accounts)).Named(user)
	return node.Put(ctx, wire.Upload{Dir: account.Home, Owner: user, Files: []wire.File{
		{Path: ".ssh", Kind: wire.Directory, Mode: 0o700}, textFile(".ssh/authorized_keys", 0o600, key),
	}})
}

// clientFiles are what the control node's OpenSSH needs to reach each server by any of its names, as its login user.
func (s *Session) clientFiles(knownHosts string) []wire.File {
	return append(routeFiles(s.briefing.Nodes),
		textFile("etc/ssh/ssh_known_hosts", 0o644, knownHosts),
		textFile(wire.AskPass[1:], 0o755, "#!/bin/sh\nprintf '%s\\n' \"$"+wire.PasswordVariable+"\"\n"))
}

// routeFiles are those of clientFiles that say where each name leads.
func routeFiles(nodes []tool.Node) []wire.File {
	var config strings.Builder
	var plain []string
	for _, node := range nodes {
		names := append([]string{node.Name}, node.Aliases...)
		if node.Server {
			fmt.Fprintf(&config, "Host %s\n  HostName %s\n  User %s\n", strings.Join(names, " "), node.Name, node.Login)
		} else {
			plain = append(plain, names...)
		}
	}
	// The default key exchange takes a tenth of a second longer.
	config.WriteString("Host *\n  KexAlgorithms ^curve25519-sha256\n  GSSAPIAuthentication no\n")
	return []wire.File{
		textFile("etc/ssh/ssh_config.d/10-labctl.conf", 0o644, config.String()),
		textFile(wire.PlainNodes[1:], 0o644, strings.Join(plain, "\n")),
	}
}

// linkPython gives the real Ansible one path to a Python on every node: a server's own, which has the
// bindings for apt and firewalld, and elsewhere the one that Ansible itself runs on.
func (s *Session) linkPython(ctx context.Context, name string) error {
	target := s.briefing.Real.Python
	if s.lab.Nodes[name].Server || target == "" {
		target = "/usr/bin/python3"
	}
	return s.nodes[name].Put(ctx, wire.Upload{Dir: "/", Owner: "root", Files: []wire.File{{Path: wire.Python[1:], Kind: wire.Link, Target: target}}})
}

// settle waits for what a command has left systemd doing on any server.
func (s *Session) settle(ctx context.Context) error {
	var group errgroup.Group
	for _, name := range s.servers() {
		group.Go(func() error {
			_, err := remote.Ask(ctx, s.nodes[name], wire.Settle, wire.None{})
			return err
		})
	}
	return group.Wait()
}

// UnitRefusal names a unit on a server that could not start only because a node may make no mounts. It is zero if there is none.
func (s *Session) UnitRefusal(ctx context.Context) (labs.Message, error) {
	for _, name := range s.servers() {
		unit, err := remote.Ask(ctx, s.nodes[name], wire.NeedsMounts, wire.None{})
		if err != nil {
			return labs.Message{}, err
		} else if unit != "" {
			return message.New("node.unit-needs-mounts").With("Unit", unit).With("Node", name), nil
		}
	}
	return labs.Message{}, nil
}

func textFile(name string, mode uint32, text string) wire.File {
	return wire.File{Path: name, Kind: wire.Regular, Mode: mode, Data: []byte(text)}
}

func readFile(ctx context.Context, node *remote.Node, name string) (string, error) {
	file, err := remote.Ask(ctx, node, wire.Stat, wire.Lookup{Path: name, Follow: true, Read: 1 << 20})
	if err == nil && file.Kind != wire.Regular {
		err = fmt.Errorf("%s has no file %s", node.Name, name)
	}
	return string(file.Data), err
}
