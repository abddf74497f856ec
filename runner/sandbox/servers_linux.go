package sandbox

import (
	"crypto/rand"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
	"labctl/internal/node/agent"
	"labctl/internal/node/cgroup"
	"labctl/internal/node/janitor"
	"labctl/runner/machine"
)

// canServe says why this process cannot run a server, or returns nil.
func canServe() error {
	if flag, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); flag == 1 {
		return message.New("node.no-new-privileges")
	}
	tunnel, err := agent.OpenTunnel()
	if err != nil {
		return err
	}
	_ = unix.Close(tunnel)
	_, err = cgroup.Find()
	return err
}

// newCgroup makes a server's cgroup. The first also starts the janitor, which removes them all if labctl is killed.
func (s *sandbox) newCgroup(spec machine.Spec) (*cgroup.Group, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.janitor == nil {
		parent, err := cgroup.Find()
		if err != nil {
			return nil, err
		}
		s.cgroups, s.cgroupPrefix = parent, "labctl-"+strconv.Itoa(os.Getpid())+"-"+rand.Text()[:6]+"-"
		s.janitor, err = janitor.StartForCgroups(parent.Paths(s.cgroupPrefix)...)
		if err != nil {
			return nil, err
		}
	}
	s.servers++
	// The node's disk is held in memory, and so counts too.
	return s.cgroups.Make(s.cgroupPrefix+strconv.Itoa(s.servers), spec.MemoryCap()+spec.Limits.Disk)
}
