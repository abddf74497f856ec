package boot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"labctl/internal/node/agent"
)

// Chroot is the agent of the folder that is its working directory.
func Chroot([]string) int { return agent.Main(chroot) }

func chroot() (agent.Machine, error) {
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
		Path: Path, Proc: proc, SharedNetwork: true,
		// The agent removes its own folder, because labctl may have been killed.
		Leave: func() { _ = outside.RemoveAll(filepath.Base(filepath.Dir(root))) },
	}, nil
}
