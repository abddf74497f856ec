package inside

import (
	"os"

	"golang.org/x/sys/unix"

	"labctl/internal/engine/engines"
	_ "labctl/internal/node/launcher" // so that an engine's name, typed in a node, reaches the agent
	"labctl/internal/node/noscan"
	"labctl/internal/protocol/wire"
)

func init() {
	if role := role(); role != nil {
		noscan.Restore()
		// Called from init, this goroutine is tied to one thread, which slows every hand-over.
		go func() { os.Exit(role(os.Args[1:])) }()
		select {}
	}
}

func role() func(args []string) int {
	if len(os.Args) == 0 {
		return nil
	}
	if len(os.Args) == 2 && os.Args[1] == wire.DeputyArg {
		return serveDeputy
	}
	var command func([]string) int
	switch engines.NameOf(os.Args[0]) {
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
