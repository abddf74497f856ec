package inside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/engines"
	"labctl/internal/event"
	"labctl/internal/explain"
	"labctl/internal/realtools"
	"labctl/internal/tool"
	"labctl/internal/wire"
)

// serveEngine runs one command of a built-in tool for the agent.
func serveEngine([]string) int {
	channel, err := privateChannel()
	var orders wire.EngineOrders
	if err == nil {
		orders, err = takeOrders(channel)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "labctl: cannot start the engine:", err)
		return 1
	}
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
	code := explain.Tapped(engine)(ctx, tool.Call{
		Name: orders.Tool, Args: orders.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Lab: lab,
		Emit: func(e event.Event) { _ = wire.SendJSON(channel, wire.Event, e) },
	})
	_ = channel.Send(wire.Done, nil)
	return code
}

// takeOrders turns this process into what the caller would have started.
func takeOrders(channel *wire.Conn) (wire.EngineOrders, error) {
	var orders wire.EngineOrders
	_, payload, err := channel.Receive()
	if err == nil {
		err = json.Unmarshal(payload, &orders)
	}
	if err != nil {
		return orders, err
	}
	if os.Getuid() != orders.UID {
		err = errors.Join(syscall.Setgroups(orders.Groups), syscall.Setgid(orders.GID), syscall.Setuid(orders.UID),
			unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	} else {
		// This takes from children the capability that shielded the start. It fails in a cgo build.
		_, _, _ = syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0, 0)
	}
	if err != nil {
		return orders, err
	}
	for _, entry := range orders.Env {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	syscall.Umask(orders.Umask)
	return orders, os.Chdir(orders.Dir)
}

func refuse(_ context.Context, call tool.Call) int {
	message := fmt.Sprintf("labctl's built-in engine has no %s. Do without it, or run the lab with --engine real.", call.Name)
	fmt.Fprintln(call.Stderr, message)
	call.Emit(event.Event{Unsupported: &event.Problem{Message: message}})
	return 1
}

// lab is an engine's way to the nodes, through the runner.
type lab struct {
	channel  *wire.Conn
	briefing wire.Briefing

	mu      sync.Mutex
	lastID  int
	pending map[int]chan wire.WorkReturn
}

func (l *lab) Watched() []string { return l.briefing.Watched }

func (l *lab) Node(address string) (tool.Node, bool) {
	for _, node := range l.briefing.Nodes {
		if node.Name == address || slices.Contains(node.Aliases, address) {
			return node, true
		}
	}
	return tool.Node{}, false
}

func (l *lab) Work(ctx context.Context, as tool.Account, request []byte) ([]byte, error) {
	returned := make(chan wire.WorkReturn, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.pending[id] = returned
	l.mu.Unlock()
	if err := wire.SendJSON(l.channel, wire.Call, wire.WorkCall{ID: id, Account: as, Request: request}); err != nil {
		return nil, err
	}
	select {
	case answer := <-returned:
		if answer.Fault != nil {
			return nil, answer.Fault
		}
		return answer.Reply, nil
	case <-ctx.Done():
		_ = wire.SendJSON(l.channel, wire.Cancel, id)
		return nil, ctx.Err()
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
