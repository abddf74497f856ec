package docker

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
)

// janitorArg starts the binary as a janitor. A running node ends by itself when labctl is killed, but
// a container that was made and not yet started would stay for ever. The janitor outlives labctl just
// long enough to remove those.
const janitorArg = "__janitor"

func init() {
	if len(os.Args) == 3 && os.Args[1] == janitorArg {
		if dismissal, _ := io.ReadAll(os.Stdin); len(dismissal) == 0 {
			sweep(os.Args[2])
		}
		os.Exit(0)
	}
}

type janitor struct {
	process  *exec.Cmd
	lifeline io.WriteCloser
}

func startJanitor(run string) (*janitor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	j := &janitor{process: exec.Command(self, janitorArg, run)}
	j.process.SysProcAttr = detached()
	if j.lifeline, err = j.process.StdinPipe(); err != nil {
		return nil, err
	}
	return j, j.process.Start()
}

// Close dismisses the janitor: labctl has tidied up itself.
func (j *janitor) Close() error {
	_, err := j.lifeline.Write([]byte("done"))
	return errors.Join(err, j.lifeline.Close(), j.process.Wait())
}

func sweep(run string) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	provider, err := connect(ctx)
	if err != nil {
		return
	}
	e := &engine{client: provider.Client()}
	// The engine may still be making a container that labctl asked for, so look more than once.
	for quiet := 0; quiet < 3 && ctx.Err() == nil; quiet++ {
		left, _ := e.client.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", runLabel+"="+run))})
		for _, c := range left {
			e.remove(c.ID)
			quiet = 0
		}
		time.Sleep(700 * time.Millisecond)
	}
}
