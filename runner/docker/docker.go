// Package docker runs nodes as containers, on Docker or Podman, here or at a remote DOCKER_HOST.
// It is the runner's to use: programs choose it by name, through runner.Options.
package docker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/docker/docker/client"
	"golang.org/x/sync/singleflight"

	"labctl/internal/base/message"
	"labctl/internal/node/dockerhost"
	"labctl/internal/node/janitor"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

// Abilities are what this runtime can do.
var Abilities = machine.Abilities{Isolate: true, Images: true, Servers: true, DefaultImage: true, Network: true, Mounts: true}

// nodeLabel names the node that a container is.
const nodeLabel = "labctl.node"

type engine struct {
	client  client.APIClient
	run     string
	janitor *janitor.Janitor
	// mayHaveStrays is set once a request for a container has gone unanswered.
	mayHaveStrays atomic.Bool
	// noMemoryCap is set once the engine has refused a container, and has said that it cannot cap memory.
	noMemoryCap atomic.Bool

	finding singleflight.Group
	mu      sync.Mutex
	images  map[string]*nodeImage
}

// nodeImage is an image that the engine has, and the volume with a labctl that starts in it.
type nodeImage struct {
	name, id, arch string
	hasHealthcheck bool

	mu     sync.Mutex
	volume string
	filled bool // this process has itself put the binary there
}

// Open connects to the engine that the environment selects.
func Open(ctx context.Context) (machine.Runtime, error) {
	connected, err := dockerhost.Connect(ctx)
	if err != nil {
		return nil, err
	}
	e := &engine{client: connected, run: rand.Text(), images: map[string]*nodeImage{}}
	e.janitor, err = janitor.Start(e.run)
	if err != nil {
		return nil, errors.Join(err, connected.Close())
	}
	return e, nil
}

func (e *engine) Close() error {
	if e.mayHaveStrays.Load() {
		return errors.Join(e.janitor.Sweep(), e.client.Close())
	}
	return errors.Join(e.janitor.Close(), e.client.Close())
}

func (*engine) Check(context.Context, machine.Spec) error { return nil }

func (*engine) Differences() []message.Message { return nil }

func (e *engine) Uncapped(ctx context.Context) []string {
	uncapped := []string{wire.DiskLimit}
	info, _ := e.client.Info(ctx)
	// Rootless Podman claims caps that it cannot set without cgroup v2.
	noCgroups := slices.Contains(info.SecurityOptions, "name=rootless") && info.CgroupVersion == "1"
	if !info.MemoryLimit || noCgroups {
		uncapped = append(uncapped, wire.MemoryLimit)
	}
	if !info.PidsLimit || noCgroups {
		uncapped = append(uncapped, wire.ProcessLimit)
	}
	return uncapped
}

// cannotCapMemory is slow, so it is asked only after a failure.
func (e *engine) cannotCapMemory(ctx context.Context) bool {
	info, err := e.client.Info(ctx)
	return err == nil && !info.MemoryLimit
}

func (e *engine) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	img, err := e.image(ctx, spec)
	if err != nil {
		return nil, err
	}
	// The volume is nearly always filled already, and asking would cost as much as trying.
	img.mu.Lock()
	filled := img.filled
	img.mu.Unlock()
	askedForCap := !e.noMemoryCap.Load()
	n, err := e.startNode(ctx, img, spec)
	if err != nil && askedForCap && e.cannotCapMemory(ctx) { // Docker goes on without the cap, and Podman does not
		e.noMemoryCap.Store(true)
		n, err = e.startNode(ctx, img, spec)
	}
	if err != nil && ctx.Err() == nil && (!filled || strings.Contains(err.Error(), "no such file")) {
		if err := e.fill(ctx, img, filled); err != nil {
			return nil, err
		}
		n, err = e.startNode(ctx, img, spec)
	}
	if err != nil {
		return nil, fmt.Errorf("starting a container of %s: %w", img.name, err)
	}
	return n, nil
}
