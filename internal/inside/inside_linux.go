package inside

import (
	"context"
	"os"

	"golang.org/x/sys/unix"

	"labctl/internal/engines"
	_ "labctl/internal/launcher" // so that an engine's name, typed in a node, reaches the agent
	"labctl/internal/wire"
)

func init() {
	if role := role(); role != nil {
		// Called from init, this goroutine is tied to one thread, which slows every hand-over.
		go func() { os.Exit(role(os.Args[1:])) }()
		select {}
	}
}

func role() func(args []string) int {
	if len(os.Args) == 0 {
		return nil
	}
	if len(os.Args) == 2 {
		switch os.Args[1] {
		case wire.EngineArg:
			return serveEngine
		case wire.WorkerArg:
			return serveWorker
		}
	}
	var command func([]string) int
	switch engines.NameOf(os.Args[0]) {
	case "jq":
		command = jq
	case "labctl":
		if forRunner(os.Args[1:]) {
			command = shellCommand
		}
	case "ssh":
		command = ssh
	case "sudo":
		command = sudo
	}
	if command == nil || unix.Access(wire.Binary, 0) != nil {
		return nil
	}
	return command
}

// privateChannel takes the socket that the agent passed, and keeps it from children and tracers.
func privateChannel() (*wire.Conn, error) {
	const fd = 3
	unix.CloseOnExec(fd)
	return wire.NewConn(os.NewFile(fd, "channel")), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

func serveWorker([]string) int {
	channel, err := privateChannel()
	for err == nil {
		var request []byte
		if _, request, err = channel.Receive(); err == nil {
			err = channel.Send(wire.Return, engines.Worker(context.Background(), request))
		}
	}
	return 0
}
