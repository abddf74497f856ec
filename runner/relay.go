package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// mostCalls bounds the module calls of one engine that are under way at once.
const mostCalls = 64

// serveEngine records one run of an engine, and carries its module calls to the nodes.
func (s *Session) serveEngine(c *wire.Conn, start wire.EngineStart) error {
	// A run that is cut short never gets its status.
	run := &event.Run{Tool: start.Tool, Args: start.Args, Dir: start.Dir, Code: 137}
	recording, ended := s.beginRun(run)
	defer ended()
	recording.note(256+len(strings.Join(start.Args, " ")), func() { recording.runs = append(recording.runs, run) })

	var calls sync.WaitGroup
	defer calls.Wait()
	ctx, cancelAll := context.WithCancel(context.Background())
	defer cancelAll()
	var cancels sync.Map
	slots, done := make(chan struct{}, mostCalls), false
	exit, err := wire.Engine.Await(c, func(kind wire.Kind, payload []byte) error {
		switch kind {
		case wire.Done:
			done = true
		case wire.Event:
			var e event.Event
			if err := json.Unmarshal(payload, &e); err != nil {
				return err
			}
			recording.note(len(payload), func() { run.Events = append(run.Events, e) })
		case wire.Cancel:
			if cancel, found := cancels.Load(string(payload)); found {
				cancel.(context.CancelFunc)()
			}
		case wire.Call:
			var call wire.WorkCall
			if err := json.Unmarshal(payload, &call); err != nil {
				return err
			}
			ctx, cancel := context.WithCancel(ctx)
			cancels.Store(fmt.Sprint(call.ID), cancel)
			calls.Go(func() {
				slots <- struct{}{}
				answer := s.work(ctx, call)
				<-slots
				cancels.Delete(fmt.Sprint(call.ID))
				cancel()
				_ = wire.SendJSON(c, wire.Return, answer)
			})
		}
		return nil
	})
	if err != nil {
		return err
	}
	recording.note(0, func() {
		run.Code = exit.Code
		if !done && !exit.Signaled {
			run.Events = append(run.Events, event.Event{Unsupported: event.NewProblem(message.New("replay.crashed").With("Tool", start.Tool), event.Position{})})
		}
	})
	return nil
}

func (s *Session) work(ctx context.Context, call wire.WorkCall) wire.WorkReturn {
	answer := wire.WorkReturn{ID: call.ID}
	var err error
	switch node := s.nodes[call.Account.Node]; {
	case call.Cloud != nil:
		answer.Cloud, err = s.askCloud(ctx, *call.Cloud)
	case node == nil:
		err = fmt.Errorf("no node is called %q", call.Account.Node)
	default:
		answer.Reply, err = remote.Ask(ctx, node, wire.Work, call)
	}
	if err != nil {
		answer.Fault = wire.FaultOf(err)
	}
	return answer
}

// reach finds a node by its name or an alias, or by the address of the instance that has taken it.
func (s *Session) reach(address string) (*remote.Node, error) {
	if name := s.cloud.nodeAt(address); name != "" {
		return s.nodes[name], nil
	}
	var known []string
	for _, node := range s.briefing.Nodes {
		if node.Instance {
			known = append(known, "the addresses of running instances")
			continue
		}
		if node.Name == address || slices.Contains(node.Aliases, address) {
			return s.nodes[node.Name], nil
		}
		known = append(append(known, node.Name), node.Aliases...)
	}
	return nil, fmt.Errorf("no node is called %q: this lab has %s.%s", address, strings.Join(slices.Compact(known), ", "), suggest.Hint(address, known))
}

// serveSSH joins the control node's ssh to a command on another node.
func (s *Session) serveSSH(c *wire.Conn, login wire.Login) error {
	node, err := s.reach(login.Host)
	if err != nil {
		return err
	}
	if s.lab.Nodes[node.Name].Server {
		return fmt.Errorf("%s is a server: use %s", node.Name, wire.OpenSSH)
	}
	command := wire.Command{User: login.User, Login: true, Stdin: true, Terminal: login.Terminal}
	if login.Command != "" {
		command.Argv = []string{"bash", "-c", login.Command}
	}
	if login.Terminal != nil {
		command.Env = []string{"TERM=" + login.Term, `PS1=\u@\h:\w\$ `}
	}
	server, err := remote.Open(node, wire.Exec, command)
	if err == nil {
		wire.Splice(c, server)
	}
	return err
}
