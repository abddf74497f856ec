package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"labctl/internal/base/message"
	"labctl/internal/engine/engines"
	"labctl/internal/engine/realtools"
	"labctl/internal/lab/explain"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tofuargs"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

// serveEngine runs one command of a built-in tool for the agent.
func serveEngine(channel *wire.Conn, orders wire.Orders) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	lab := &lab{channel: channel, briefing: orders.Briefing, pending: map[int]chan wire.WorkReturn{}}
	go lab.listen()
	engine := engines.Table[orders.Tool]
	if orders.Briefing.Real != nil {
		engine = realtools.Engine(*orders.Briefing.Real)
	} else if engine == nil {
		engine = refuse
	}
	if orders.Tool == "tofu" || orders.Tool == "terraform" {
		orders.Tool = tofuargs.Parse(orders.Args).InitialisedAs(orders.Tool)
	}
	code := explain.Tapped(engine)(ctx, tool.Call{
		Name: orders.Tool, Args: orders.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Lab: lab, Cloud: lab.journal(),
		Emit: func(e event.Event) { _ = wire.SendJSON(channel, wire.Event, e) },
	})
	_ = channel.Send(wire.Done, nil)
	return code
}

func refuse(_ context.Context, call tool.Call) int {
	why := message.New("replay.no-such-engine").With("Tool", call.Name)
	fmt.Fprintln(call.Stderr, why)
	call.Emit(event.Event{Unsupported: event.NewProblem(why, event.Position{})})
	return 1
}

// lab is an engine's way to the nodes, through the runner.
type lab struct {
	channel  *wire.Conn
	briefing wire.Briefing
	tickets  sync.Map // for the logins to servers so far, by loginKey

	mu      sync.Mutex
	lastID  int
	pending map[int]chan wire.WorkReturn
}

func (l *lab) Watched() []string { return l.briefing.Watched }

func (l *lab) Node(address string) (tool.Node, bool) {
	for _, node := range l.briefing.Nodes {
		if !node.Instance && (node.Name == address || slices.Contains(node.Aliases, address)) {
			return node, true
		}
	}
	return l.instanceAt(address)
}

func (l *lab) Work(ctx context.Context, as tool.Account, request []byte) ([]byte, error) {
	if l.named(as.Node).Server {
		return l.workOnServer(ctx, as, request)
	}
	return l.call(ctx, wire.WorkCall{Account: as, Request: request})
}

func (l *lab) call(ctx context.Context, call wire.WorkCall) ([]byte, error) {
	answer, err := l.exchange(ctx, call)
	return answer.Reply, err
}

func (l *lab) exchange(ctx context.Context, call wire.WorkCall) (wire.WorkReturn, error) {
	returned := make(chan wire.WorkReturn, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.pending[id] = returned
	l.mu.Unlock()
	call.ID = id
	if err := wire.SendJSON(l.channel, wire.Call, call); err != nil {
		return wire.WorkReturn{}, err
	}
	select {
	case answer := <-returned:
		if answer.Fault != nil {
			return wire.WorkReturn{}, answer.Fault
		}
		return answer, nil
	case <-ctx.Done():
		_ = wire.SendJSON(l.channel, wire.Cancel, id)
		return wire.WorkReturn{}, ctx.Err()
	}
}

func (l *lab) listen() {
	for {
		_, payload, err := l.channel.Receive()
		var answer wire.WorkReturn
		if err != nil || json.Unmarshal(payload, &answer) != nil {
			return
		}
		l.mu.Lock()
		if returned := l.pending[answer.ID]; returned != nil {
			returned <- answer
			delete(l.pending, answer.ID)
		}
		l.mu.Unlock()
	}
}
