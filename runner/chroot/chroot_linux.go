package chroot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

// bootArg starts the binary as the agent of the folder that is its working directory.
const bootArg = "__chroot"

func init() {
	if len(os.Args) == 2 && os.Args[1] == bootArg {
		agent.Main(boot)
	}
}

func boot() (agent.Machine, error) {
	root, err := os.Getwd()
	if err != nil {
		return agent.Machine{}, err
	}
	proc, noProc := os.OpenRoot("/proc")
	outside, noParent := os.OpenRoot(filepath.Dir(filepath.Dir(root)))
	if err := errors.Join(noProc, noParent, syscall.Chroot("."), os.Chdir("/")); err != nil {
		return agent.Machine{}, fmt.Errorf("entering the node's folder: %w", err)
	}
	return agent.Machine{
		Path: machine.Path, Proc: proc, SharedNetwork: true,
		// If labctl is killed, nobody else would.
		Leave: func() { _ = outside.RemoveAll(filepath.Base(filepath.Dir(root))) },
	}, nil
}

type folders struct{ borrowed map[string]string }

// Open returns the runtime, for root alone.
func Open(context.Context) (machine.Runtime, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("it needs root, in a container that is thrown away after grading")
	}
	syscall.Umask(0o022) // a node's users must be able to read what it is furnished with
	borrowed, err := programsAndLibraries()
	return folders{borrowed}, err
}

func (folders) Close() error { return nil }

func (folders) Uncapped(context.Context) []string {
	return []string{wire.MemoryLimit, wire.ProcessLimit, wire.DiskLimit}
}

func (f folders) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	switch {
	case spec.Image != "":
		return nil, fmt.Errorf("the node %s names an image, which needs Docker", spec.Name)
	case spec.Network:
		return nil, errors.New("a lab with network = true needs the sandbox or Docker")
	case len(spec.Mounts) > 0:
		return nil, errors.New("--engine real needs the sandbox or Docker")
	}
	// The outer folder is root's alone, so that nobody outside can reach what a learner leaves there.
	outer, err := os.MkdirTemp("", "labctl-"+spec.Name+"-")
	if err != nil {
		return nil, err
	}
	n := &node{outer: outer}
	root := filepath.Join(outer, "root")
	if err = furnish(root, spec.Name, f.borrowed); err == nil {
		n.Process, err = machine.StartProcess(&exec.Cmd{Args: []string{"labctl", bootArg}, Dir: root, SysProcAttr: &syscall.SysProcAttr{Setsid: true}})
	}
	if err == nil {
		err = n.AwaitReady(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

type node struct {
	*machine.Process
	outer string
}

func (*node) Origin() string { return "chroot" }

func (n *node) Close() error {
	if n.Process != nil {
		// Only the agent knows which processes are the node's, so it is given time to end them.
		n.Stop(10 * time.Second)
	}
	return os.RemoveAll(n.outer)
}
