package agent

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// startEngine returns a child that ends once the engine's command has, and the runner has every event, so that a
// step never ends ahead of them. An engine that can serve again has joined the spares by then.
func (a *agent) startEngine(user account, orders wire.Orders, files []int) (child, error) {
	orders.Briefing = a.Briefing
	engine, err := a.assign(user, orders, files)
	if err != nil {
		return child{}, err
	}
	report := func(wire.Exit) {}
	if orders.Tool != wire.JQ {
		report, err = a.relayEngine(engine.conn, orders.EngineStart)
	}
	if err != nil {
		a.killSession(engine.pid)
		_, _ = engine.conn.Close(), engine.control.Close()
		return child{}, err
	}
	ended := make(chan wire.Exit, 1)
	go func() {
		exit, servesAgain := engine.awaitCommand()
		report(exit)
		_ = engine.conn.Close()
		if servesAgain {
			a.children.setToolState(engine.pid, toolIdle)
			a.spares.keep(&toolProcess{child: engine.child, control: engine.control, setting: engine.setting})
		}
		ended <- exit
	}()
	return child{engine.pid, ended}, nil
}

func (d *toolProcess) awaitCommand() (exit wire.Exit, servesAgain bool) {
	status := make([]byte, 1)
	if _, err := d.control.Read(status); err != nil {
		_ = d.control.Close()
		return <-d.ended, false
	}
	return wire.Exit{Code: int(status[0])}, true
}

// relayEngine carries an engine's channel to the runner. report adds how it ended, and waits until the runner has it all.
func (a *agent) relayEngine(engine *wire.Conn, start wire.EngineStart) (report func(wire.Exit), err error) {
	runner, err := dial(a, wire.Engine, start)
	if err != nil {
		return nil, err
	}
	sent, heard := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(sent)
		wire.Relay(runner, engine)
	}()
	go func() {
		defer close(heard)
		wire.Relay(engine, runner)
		runner.Discard()
	}()
	return func(exit wire.Exit) {
		defer runner.Close()
		<-sent
		_ = wire.SendJSON(runner, wire.Reply, exit)
		<-heard
	}, nil
}

// directOrders are those that a launcher would send, if bash would do nothing with a command but start one.
// Two processes are then spared. Anything unusual is left to bash, which knows how to complain.
func (a *agent) directOrders(user account, command wire.Command) (orders wire.Orders, direct bool) {
	if len(command.Words) == 0 || !slices.Contains(a.Engines, command.Words[0]) {
		return orders, false
	}
	name := command.Words[0]
	program, _ := lookPath(name, a.Path)
	if target, _ := os.Readlink(program); target != wire.Binary || !user.ownsAndMayEnter(command.Dir) {
		return orders, false
	}
	return wire.Orders{
		EngineStart: wire.EngineStart{Tool: name, Args: command.Words[1:], Dir: command.Dir},
		Env:         a.environment(user, "PWD="+command.Dir, "SHLVL=0", "_="+program), Umask: 0o022, Files: []int{0, 1, 2},
	}, true
}

func (user account) ownsAndMayEnter(dir string) bool {
	const wanted = unix.S_IFDIR | unix.S_IXUSR
	var info unix.Stat_t
	return unix.Lstat(dir, &info) == nil && int(info.Uid) == user.uid && info.Mode&(unix.S_IFMT|unix.S_IXUSR) == wanted
}
