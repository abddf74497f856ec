package boot

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
)

// Container is the first process of a container, where the engine has made the machine already.
func Container(args []string) int {
	return agent.Main(func() (agent.Machine, error) { return container(slices.Contains(args, wire.ServerArg)) })
}

func container(server bool) (agent.Machine, error) {
	// Below its heading, this file has a line for each route.
	if routes, _ := os.ReadFile("/proc/net/route"); bytes.Count(routes, []byte("\n")) > 1 {
		return agent.Machine{}, errors.New("the container has a network, although labctl asked for none")
	}
	proc, err := os.OpenRoot("/proc")
	if err == nil && server {
		err = becomeServer()
	}
	return agent.Machine{Path: cmp.Or(os.Getenv("PATH"), SystemPath), Proc: proc, Server: server, ContainerRoot: agent.FindContainerRoot()}, err
}
