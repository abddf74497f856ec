package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"labctl/internal/base/message"
	"labctl/internal/lab/check"
	"labctl/internal/node/tools"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner/machine"
)

// Session is one set of fresh nodes. It runs one step or probe at a time.
type Session struct {
	lab      *labs.Lab
	machines []machine.Machine
	nodes    map[string]*remote.Node
	briefing wire.Briefing
	history  []event.Run
	noted    bool
	notes    []message.Message // not yet given by Notes
	endTurn  func()
	cloud    *cloud // nil if the lab has none

	attendant atomic.Pointer[Attendant] // nil in a replay

	mu        sync.Mutex
	recording *recording // of the command that is running, if any
	tripped   error      // a limit that a node hit while none was
}

// Start returns fresh nodes, set up for the lab that the Runner was made for, or another form of it.
// Engines report every setting of the variables that its checks watch, and of any named here.
func (r *Runner) Start(ctx context.Context, lab *labs.Lab, watch ...string) (*Session, error) {
	if len(watch) == 0 {
		if warm := r.takeWarm(lab); warm != nil {
			return warm, nil
		}
	}
	return r.start(ctx, lab, watch, false)
}

func (r *Runner) start(ctx context.Context, lab *labs.Lab, watch []string, early bool) (*Session, error) {
	endTurn, err := r.awaitTurn(ctx)
	if err != nil {
		return nil, err
	}
	s := &Session{lab: lab, endTurn: endTurn, machines: r.takeSpare(), nodes: map[string]*remote.Node{}, briefing: brief(lab, watch)}
	s.briefing.Real, s.notes = r.real, r.notes
	if s.machines == nil {
		s.machines, err = r.startMachines(ctx)
	}
	if err == nil {
		err = s.openCloud(ctx)
	}
	if err == nil {
		err = s.setUp(ctx, early)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func brief(lab *labs.Lab, watch []string) wire.Briefing {
	briefing := wire.Briefing{Watched: slices.Clone(watch), Cloud: lab.Cloud != ""}
	for _, name := range lab.NodeNames() {
		briefing.Nodes = append(briefing.Nodes, tool.Node{Name: name, Aliases: lab.Nodes[name].Aliases, Login: append(usersOf(lab, name), "root")[0], Server: lab.Nodes[name].Server, Instance: lab.Nodes[name].Instance})
	}
	for _, step := range lab.Steps {
		for _, c := range step.Checks {
			if watcher, watches := c.Spec.(check.Watcher); watches {
				briefing.Watched = append(briefing.Watched, watcher.Watches()...)
			}
		}
	}
	slices.Sort(briefing.Watched)
	briefing.Watched = slices.Compact(briefing.Watched)
	return briefing
}

func usersOf(lab *labs.Lab, node string) []string {
	if node == wire.Control {
		return []string{wire.Learner}
	}
	return slices.Clone(lab.Nodes[node].Users)
}

func (s *Session) setUp(ctx context.Context, early bool) error {
	for i, name := range s.Names() {
		handlers := []wire.Handler{wire.Limit.Handle(func(_ *wire.Conn, limit string) (wire.None, error) {
			s.trip(name, limit)
			return wire.None{}, nil
		})}
		if name == wire.Control {
			handlers = append(handlers, wire.Engine.Forward(s.serveEngine), wire.SSH.Forward(s.serveSSH), wire.Shell.Handle(s.serveShell))
		}
		node, err := remote.Connect(name, s.machines[i], handlers...)
		if err != nil {
			return err
		}
		s.nodes[name] = node
	}
	var group errgroup.Group
	for i, name := range s.Names() {
		group.Go(func() error {
			_, err := remote.Ask(ctx, s.nodes[name], wire.Init, s.setupOf(name, early))
			if err == nil && s.briefing.Real != nil && s.briefing.Real.Servers {
				err = s.linkPython(ctx, name)
			}
			if err == nil && !s.lab.Nodes[name].Server {
				err = s.prepare(ctx, name, s.machines[i].Origin())
			}
			if err != nil {
				return fmt.Errorf("the node %s: %w", name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || !s.lab.Network {
		return err
	}
	if err := s.joinNetwork(); err != nil || !s.lab.HasServers() {
		return err
	}
	return s.bootServers(ctx)
}

func (s *Session) setupOf(name string, early bool) wire.Setup {
	setup := wire.Setup{
		Name: name, Early: early, Users: usersOf(s.lab, name), Tools: []string{"sudo"}, Env: []string{"TZ=UTC"},
		Hosts: s.hosts(name), Limits: nodeLimits(s.lab, s.briefing.Real), Briefing: wire.Briefing{Real: s.briefing.Real},
	}
	if s.lab.Nodes[name].Server {
		setup.Tools, setup.Env, setup.Briefing = nil, nil, wire.Briefing{} // it has the real sudo, and a time zone of its own
	}
	if name == wire.Control {
		setup.Briefing, setup.Engines = s.briefing, append(tools.Engines(), wire.JQ)
		if s.lab.Cloud == "" { // such a lab may bring an aws of its own
			setup.Engines = slices.DeleteFunc(setup.Engines, func(name string) bool { return name == "aws" })
		}
		setup.Tools = append([]string{"ssh", "sudo", "labctl"}, setup.Engines...)
		if len(s.servers()) > 0 && len(s.servers()) == len(s.Names())-1 {
			setup.Tools = setup.Tools[1:] // OpenSSH reaches every other node
		}
		if s.lab.Ansible != "" {
			setup.Env = append(setup.Env, "LABCTL_ANSIBLE_VERSION="+s.lab.Ansible)
		}
	}
	return setup
}

// Names lists the nodes, control first.
func (s *Session) Names() []string { return s.lab.NodeNames() }

// Node returns the connection to a node's agent, or nil if the lab has no such node.
func (s *Session) Node(name string) *remote.Node { return s.nodes[name] }

// History lists every run of a tool in a step, a before command or a probe so far.
func (s *Session) History() []event.Run { return s.history }

// lost returns an error if any node has stopped answering.
func (s *Session) lost() error {
	for _, name := range s.Names() {
		if err := s.nodes[name].Lost(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the nodes, and returns once nothing of them is left.
func (s *Session) Close() {
	closeAll(s.machines)
	for _, node := range s.nodes {
		_ = node.Close()
	}
	s.endTurn()
}
