// Package roles has the one table of what a process of labctl can be, other than the program that was built.
//
// labctl starts copies of its own binary: as a node's agent, as an engine, as the node's ssh. The table is
// read from init, and a process that has a role exits without reaching main. So any program that imports
// the runner, a test included, serves as its own agent with no set-up.
//
// One role starts earlier, before most packages have initialised: see package launcher.
package roles

import (
	"os"

	"labctl/internal/engine/ansible/executor"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/engines"
	"labctl/internal/node/janitor"
	_ "labctl/internal/node/launcher" // so that an engine's name, typed in a node, reaches the agent
	"labctl/internal/node/skipprocscan"
	"labctl/internal/protocol/wire"
)

// role is one thing that a process can be. Either its first argument or its program's name selects it.
type role struct {
	arg     string
	program string
	when    func(args []string) bool // a further condition; nil means none
	main    func(args []string) int  // it gets the arguments that follow what selected it
}

func table() []role {
	return append([]role{
		{arg: janitor.Arg, main: janitor.Main},
		{arg: wire.ProbeArg, main: func([]string) int { return 0 }}, // shows that the binary starts in an image
		{arg: executor.BecomeWorkerArg, main: executor.BecomeWorker},
		{program: modules.JobProgram, main: modules.RunJob},
	}, nodeRoles()...)
}

func init() {
	skipprocscan.Restore() // testcontainers has initialised by now, because janitor imports it through dockerhost
	if main, args := find(os.Args); main != nil {
		// During init this goroutine is tied to one thread, which would slow every hand-over between goroutines.
		go func() { os.Exit(main(args)) }()
		select {}
	}
}

// find returns nil for a command line that is the program's own.
func find(argv []string) (main func([]string) int, args []string) {
	if len(argv) == 0 {
		return nil, nil
	}
	program, args := engines.NameOf(argv[0]), argv[1:]
	for _, r := range table() {
		switch {
		case r.arg != "" && len(args) > 0 && args[0] == r.arg:
			return r.main, args[1:]
		case r.program != "" && r.program == program && (r.when == nil || r.when(args)):
			return r.main, args
		}
	}
	return nil, nil
}
