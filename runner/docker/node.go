package docker

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"

	"labctl/internal/node/janitor"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

// createGrace is how long an interrupted labctl waits to hear of a container that it has asked for.
const createGrace = 5 * time.Second

// node is a container, attached to by its standard streams. Its agent exits when they close, as they
// do if labctl dies, and Docker then removes it.
type node struct {
	io.Reader
	engine   *engine
	id       string
	origin   string
	attached types.HijackedResponse
	output   *io.PipeReader
	log      machine.Log
	closing  sync.Once
}

func (e *engine) startNode(ctx context.Context, img *nodeImage, spec machine.Spec) (*node, error) {
	if !strings.HasPrefix(e.client.DaemonHost(), "unix://") {
		spec.Mounts = nil // the host's paths mean nothing to a remote engine
	}
	entrypoint := []string{wire.Binary, wire.AgentArg}
	if spec.Server {
		entrypoint = append(entrypoint, wire.ServerArg)
	}
	id, err := e.create(ctx, img, entrypoint, func(config *container.Config) {
		config.Hostname, config.Labels[nodeLabel] = spec.Name, spec.Name
		config.OpenStdin, config.StdinOnce, config.AttachStdin = true, true, true
	}, func(host *container.HostConfig) {
		confine(host, spec)
		if e.noMemoryCap.Load() {
			host.Memory, host.MemorySwap = 0, 0
		}
	})
	if err != nil {
		return nil, err
	}
	n := &node{engine: e, id: id, origin: img.id}
	n.attached, err = e.client.ContainerAttach(ctx, n.id, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		// Podman sets a container up when it is attached to, and says what went wrong only when it is started.
		err = cmp.Or(e.client.ContainerStart(ctx, id, container.StartOptions{}), err)
		e.remove(n.id)
		return nil, err
	}
	output, demultiplexed := io.Pipe()
	n.Reader, n.output = output, output
	go func() {
		_, err := stdcopy.StdCopy(demultiplexed, &n.log, n.attached.Reader)
		_ = demultiplexed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, n.attached.Close)()
	err = e.client.ContainerStart(ctx, id, container.StartOptions{})
	if err == nil {
		err = machine.AwaitReady(n)
	}
	if err != nil {
		_ = n.Close()
		return nil, n.log.Or(err)
	}
	return n, nil
}

// confine sets the kernel's bounds a little beyond the limits, which the agent enforces by name.
func confine(host *container.HostConfig, spec machine.Spec) {
	processes := int64(spec.Limits.Processes + wire.OwnThreads + 64)
	host.PidsLimit = &processes
	host.Memory = spec.MemoryCap()
	host.MemorySwap = host.Memory
	host.AutoRemove = true
	host.SecurityOpt = []string{"no-new-privileges"}
	// Each engine has its own values for these. As on the sandbox, only root may listen on a low port, and anybody may ping.
	host.Sysctls = map[string]string{"net.ipv4.ip_unprivileged_port_start": "1024", "net.ipv4.ping_group_range": "0 65535"}
	if spec.Network {
		host.CapAdd = []string{"NET_ADMIN"} // for the agent alone: it drops this for every child
		host.Devices = []container.DeviceMapping{{PathOnHost: "/dev/net/tun", PathInContainer: "/dev/net/tun", CgroupPermissions: "rw"}}
	}
	if spec.Server {
		// The agent mounts and makes namespaces, which AppArmor's default profile forbids. It keeps SYS_ADMIN
		// and SYS_TIME from every child, and filters their system calls. sudo needs new privileges.
		host.CapAdd = append(host.CapAdd, "SYS_ADMIN", "SYS_BOOT", "SYS_TIME", "SYS_CHROOT", "NET_RAW", "AUDIT_WRITE")
		host.SecurityOpt = []string{"apparmor=unconfined"}
		host.CgroupnsMode = container.CgroupnsModePrivate
	}
	host.Mounts[0].ReadOnly = true
	for _, path := range spec.Mounts {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: path, Target: path, ReadOnly: true})
	}
}

// create makes a container with no network, and with labctl's volume as its first mount, and returns its id.
//
// It asks the engine directly. testcontainers would start Ryuk, which needs a pull and fails on Podman,
// and can be told not to only for the whole process, which may have containers of its own.
func (e *engine) create(ctx context.Context, img *nodeImage, entrypoint []string,
	configure func(*container.Config), place func(*container.HostConfig),
) (string, error) {
	config := &container.Config{
		Image: img.id, Entrypoint: entrypoint, Labels: map[string]string{janitor.RunLabel: e.run},
		User: "0:0", WorkingDir: "/",
		NetworkDisabled: true, // even for the network none, Docker would run a copy of itself to set it up
	}
	if img.hasHealthcheck { // Podman 4 starts a timer on the host even for one that is switched off
		config.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
	}
	host := &container.HostConfig{
		NetworkMode: "none",
		Init:        new(bool), // the agent must be process 1
		LogConfig:   container.LogConfig{Type: "none"},
		Mounts: []mount.Mount{{
			Type: mount.TypeVolume, Source: img.volume, Target: wire.OwnDir,
			VolumeOptions: &mount.VolumeOptions{NoCopy: true, Labels: map[string]string{binaryLabel: "true"}},
		}},
	}
	configure(config)
	place(host)
	// A cancelled request may still make a container, whose id nobody would then know. So it gets a little longer.
	request, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(createGrace, cancel) })()
	created, err := e.client.ContainerCreate(request, config, host, nil, nil, "")
	if request.Err() != nil {
		e.mayHaveStrays.Store(true)
	}
	return created.ID, err
}

func (e *engine) remove(id string) { janitor.Remove(e.client, id) }

func (n *node) Write(data []byte) (int, error) { return n.attached.Conn.Write(data) }

func (n *node) Origin() string { return n.origin }

func (n *node) Close() error {
	n.closing.Do(func() {
		n.attached.Close()
		_ = n.output.Close()
		n.engine.remove(n.id)
	})
	return nil
}
