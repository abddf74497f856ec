// Package janitor removes what a killed labctl leaves on a Docker engine.
//
// A running node ends by itself when labctl is killed, but a container that was made and not yet started
// would stay for ever. The janitor is a process that outlives labctl just long enough to remove those.
package janitor

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"

	"labctl/internal/node/dockerhost"
)

// Arg starts the binary as a janitor.
const Arg = "__janitor"

// RunLabel holds, on a container, the id of the run that made it.
const RunLabel = "labctl.run"

// Janitor is a running janitor.
type Janitor struct {
	process *exec.Cmd
	input   io.WriteCloser // when it ends with nothing written, labctl has died
}

// Start starts a janitor for the containers of one run.
func Start(run string) (*Janitor, error) { return start(Arg, run) }

func start(args ...string) (*Janitor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(self, args...)
	process.SysProcAttr = detached()
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &Janitor{process, input}, process.Start()
}

// Close ends the janitor with nothing removed: labctl has cleaned up itself.
func (j *Janitor) Close() error {
	_, err := j.input.Write([]byte("done"))
	return errors.Join(err, j.input.Close(), j.process.Wait())
}

// Sweep has the janitor do its work as if labctl had died, and does not wait for it.
func (j *Janitor) Sweep() error {
	go func() { _ = j.process.Wait() }()
	return j.input.Close()
}

// dismissed waits for labctl to end, and reports whether it cleaned up itself.
func dismissed() bool {
	said, _ := io.ReadAll(os.Stdin)
	return len(said) > 0
}

// Main is the janitor's process. Its argument is the run's id.
func Main(args []string) int {
	if dismissed() || len(args) != 1 {
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	engine, err := dockerhost.Connect(ctx)
	if err != nil {
		return 1
	}
	// The engine may still be making a container that labctl asked for, so look more than once.
	for quiet := 0; quiet < 3 && ctx.Err() == nil; quiet++ {
		left, _ := engine.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", RunLabel+"="+args[0]))})
		for _, c := range left {
			Remove(engine, c.ID)
			quiet = 0
		}
		time.Sleep(700 * time.Millisecond)
	}
	return 0
}

// Remove returns once a container is gone, whether this call or Docker's own removal does it.
func Remove(engine client.APIClient, id string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if engine.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true}) == nil {
		return
	}
	removed, failed := engine.ContainerWait(ctx, id, container.WaitConditionRemoved)
	select {
	case <-removed:
	case <-failed:
	}
}
