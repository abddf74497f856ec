package chroot

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

type folders struct {
	borrowed    map[string]string
	differences []message.Message
}

// Open returns the runtime, for root alone.
func Open(context.Context) (machine.Runtime, error) {
	if os.Geteuid() != 0 {
		return nil, message.New("machine.chroot-needs-root")
	}
	syscall.Umask(0o022) // a node's users must be able to read what it is furnished with
	host := machine.ExamineHost("/")
	borrowed, err := programsAndLibraries(host)
	return folders{borrowed, host.Differences}, err
}

func (folders) Check(context.Context, machine.Spec) error { return nil }

func (folders) Close() error { return nil }

func (f folders) Differences() []message.Message { return f.differences }

func (folders) Uncapped(context.Context) []string {
	return []string{wire.MemoryLimit, wire.ProcessLimit, wire.DiskLimit}
}

func (f folders) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	// The outer folder is root's alone, so that nobody outside can reach what a learner leaves there.
	outer, err := os.MkdirTemp("", "labctl-"+spec.Name+"-")
	if err != nil {
		return nil, err
	}
	n := &node{outer: outer}
	root := filepath.Join(outer, "root")
	err = furnish(root, spec.Name, f.borrowed)
	if err == nil {
		n.Process, err = machine.StartProcess(&exec.Cmd{Args: []string{"labctl", wire.ChrootArg}, Dir: root, SysProcAttr: &syscall.SysProcAttr{Setsid: true}})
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
