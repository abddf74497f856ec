package sandbox

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
	"labctl/internal/node/agent"
	"labctl/internal/node/boot"
	"labctl/internal/node/cgroup"
	"labctl/internal/node/janitor"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

type sandbox struct {
	host machine.Host
	ids  func() (idRange, error)

	mu           sync.Mutex // guards the rest, which is set when it is first needed
	imagesDir    string
	imagesLock   *os.File
	cgroups      cgroup.Parent
	cgroupPrefix string
	servers      int
	janitor      *janitor.Janitor
}

// Open returns the runtime. Whether the kernel allows it shows when the first machine starts.
func Open(context.Context) (machine.Runtime, error) {
	host := machine.ExamineHost("/")
	if host.Programs["bash"] == "" {
		return nil, message.New("machine.no-bash")
	}
	return &sandbox{host: host, ids: sync.OnceValues(findIDs)}, nil
}

func (s *sandbox) Close() error {
	_ = s.imagesLock.Close()
	if s.janitor != nil {
		return s.janitor.Close()
	}
	return nil
}

func (s *sandbox) Differences() []message.Message { return s.host.Differences }

func (*sandbox) Uncapped(context.Context) []string {
	if !agent.KernelIsAtLeast(5, 14) { // until then, a user's processes were not counted for each namespace
		return []string{wire.MemoryLimit, wire.ProcessLimit}
	}
	return []string{wire.MemoryLimit}
}

func (s *sandbox) Check(_ context.Context, spec machine.Spec) error {
	if _, noRange := s.ids(); noRange != nil && (spec.SecondUser || os.Geteuid() == 0) {
		return noRange
	}
	if spec.Network {
		if err := unix.Access(agent.TunnelDevice, unix.R_OK|unix.W_OK); err != nil {
			return message.New("machine.no-tunnel").With("Cause", err.Error())
		}
	}
	if spec.Image != "" {
		if err := canOverlay(); err != nil {
			return err
		}
	}
	if spec.Server {
		return canServe()
	}
	return nil
}

func (s *sandbox) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	plan := boot.Plan{Name: spec.Name, Limits: spec.Limits, Network: spec.Network, Mounts: spec.Mounts, Server: spec.Server}
	plan.Programs, plan.Commands, plan.AllPrograms = s.host.Programs, machine.Commands(), spec.AllPrograms
	n := &node{origin: "sandbox"}
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWCGROUP,
		Setsid: true,
		// Until it has an id in the namespace, only ambient capabilities outlast the exec.
		AmbientCaps: boot.Capabilities,
	}
	ids, noRange := s.ids()
	if noRange != nil { // Check has found that one id will do
		plan.SingleID = true
		id := 0
		if spec.Name == wire.Control {
			id = 1000 // the learner's
		}
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getegid(), Size: 1}}
	}
	var err error
	if spec.Cached != nil {
		n.origin, plan.Path = spec.Cached.ID, spec.Cached.Path
		plan.Image, err = s.unpacked(ctx, spec.Cached, ids)
		if err != nil {
			return nil, err
		}
	}
	if spec.Server {
		n.cgroup, err = s.newCgroup(spec)
		if err != nil {
			return nil, fmt.Errorf("making the node's cgroup: %w", err)
		}
		attr.UseCgroupFD, attr.CgroupFD = true, int(n.cgroup.Dir.Fd())
	}
	if err := n.launch(ctx, attr, plan, ids); err != nil {
		_ = n.Close()
		return nil, explain(err)
	}
	return n, nil
}

// node is a running sandbox. Its agent is process 1, so when that ends the kernel ends all the rest,
// and the mounts go with their namespace.
type node struct {
	*machine.Process
	origin string
	cgroup *cgroup.Group // nil unless it is a server
}

func (n *node) launch(ctx context.Context, attr *syscall.SysProcAttr, plan boot.Plan, ids idRange) (err error) {
	n.Process, err = machine.StartProcess(&exec.Cmd{Args: []string{"labctl", wire.SandboxArg}, Dir: "/", SysProcAttr: attr})
	if err != nil {
		return fmt.Errorf("making namespaces: %w", err)
	}
	if n.cgroup != nil {
		err = n.cgroup.Cap(n.PID())
	}
	if err == nil && !plan.SingleID {
		err = ids.grant(n.PID())
	}
	if err == nil {
		encoded, _ := json.Marshal(plan)
		_, err = n.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...))
	}
	if err != nil {
		return err
	}
	return n.AwaitReady(ctx)
}

func (n *node) Origin() string { return n.origin }

func (n *node) Close() error {
	var grace time.Duration
	if n.cgroup != nil {
		grace = 10 * time.Second // only the agent may remove the cgroups that systemd made
	}
	if n.Process != nil {
		n.Stop(grace)
	}
	if n.cgroup != nil {
		return n.cgroup.Close()
	}
	return nil
}

// explain adds the likely cause of a failed start, and its cure.
func explain(err error) error {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}
	text := err.Error()
	denied := strings.Contains(text, unix.EPERM.Error()) || strings.Contains(text, unix.EACCES.Error())
	var cure message.Message
	switch {
	case strings.Contains(text, "sudo "):
		return err // it names its own cure
	case denied && os.Geteuid() != 0 && setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
		cure = message.New("machine.apparmor")
	case denied && setting("kernel.unprivileged_userns_clone") == "0":
		cure = message.New("machine.namespaces-off").With("Setting", "kernel.unprivileged_userns_clone=1")
	case setting("user.max_user_namespaces") == "0":
		cure = message.New("machine.namespaces-off").With("Setting", "user.max_user_namespaces=15000")
	case strings.Contains(text, unix.ENOSYS.Error()):
		cure = message.New("machine.needs-newer-linux")
	case denied:
		cure = message.New("machine.namespaces-denied")
	default:
		return err
	}
	return message.New("machine.with-cure").WithMessage("Cause", message.Of(err)).WithMessage("Cure", cure)
}
