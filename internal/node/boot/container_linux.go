package boot

import (
	"bytes"
	"cmp"
	"errors"
	"os"

	"labctl/internal/node/agent"
)

// Container is the first process of a container, where the engine has made the machine already.
func Container([]string) int { return agent.Main(container) }

func container() (agent.Machine, error) {
	// Below its heading, this file has a line for each route.
	if routes, _ := os.ReadFile("/proc/net/route"); bytes.Count(routes, []byte("\n")) > 1 {
		return agent.Machine{}, errors.New("the container has a network, although labctl asked for none")
	}
	proc, err := os.OpenRoot("/proc")
	return agent.Machine{Path: cmp.Or(os.Getenv("PATH"), SystemPath), Proc: proc}, err
}
