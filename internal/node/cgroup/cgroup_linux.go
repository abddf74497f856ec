package cgroup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
)

// Mount is where the kernel's cgroups are by convention.
const Mount = "/sys/fs/cgroup"

// Parent is where this process may make cgroups.
type Parent struct {
	Unified string // in cgroup v2
	Memory  string // in the memory hierarchy of cgroup v1, where the machine has that and it is writable
}

// Find returns this process's place. Its error says why there is none, and the cure.
func Find() (Parent, error) {
	own := map[string]string{} // by controller; v2 has none
	lines, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(lines)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			own[fields[1]] = fields[2]
		}
	}
	var parent Parent
	for _, mount := range []string{Mount, Mount + "/unified"} {
		var system unix.Statfs_t
		if unix.Statfs(mount, &system) == nil && system.Type == unix.CGROUP2_SUPER_MAGIC {
			parent.Unified = filepath.Join(mount, own[""])
		}
	}
	switch {
	case parent.Unified == "":
		return parent, message.New("node.no-cgroup2")
	case !writable(parent.Unified):
		return parent, message.New("node.cgroup-not-delegated").With("Path", parent.Unified)
	}
	// A v2 cgroup that holds processes cannot cap its children, so nodes go beside it. Not if it has a
	// cap of its own, though: they would escape that.
	if above := filepath.Dir(parent.Unified); !capsChildren(parent.Unified) && capsChildren(above) && writable(above) && read(parent.Unified, "memory.max") == "max" {
		parent.Unified = above
	}
	if path, v1 := own["memory"]; v1 && writable(filepath.Join(Mount, "memory", path)) {
		parent.Memory = filepath.Join(Mount, "memory", path)
	}
	return parent, nil
}

func writable(dir string) bool {
	return unix.Access(dir, unix.W_OK) == nil && unix.Access(dir+"/cgroup.procs", unix.W_OK) == nil
}

func read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(text))
}

func write(dir, name string, value int64) error {
	return os.WriteFile(filepath.Join(dir, name), strconv.AppendInt(nil, value, 10), 0)
}

func capsChildren(dir string) bool {
	return slices.Contains(strings.Fields(read(dir, "cgroup.subtree_control")), "memory")
}

// CapsMemory reports whether the kernel will hold a Group here to its memory.
func (p Parent) CapsMemory() bool { return p.Memory != "" || capsChildren(p.Unified) }

// Paths lists where a group of that name is.
func (p Parent) Paths(name string) []string {
	paths := []string{filepath.Join(p.Unified, name)}
	if p.Memory != "" {
		paths = append(paths, filepath.Join(p.Memory, name))
	}
	return paths
}

// Group is one node's cgroup.
type Group struct {
	// Dir is the v2 cgroup in which to start the node's first process.
	Dir   *os.File
	paths []string
}

// mostDescendants is far more cgroups than a server's units need.
const mostDescendants = 1024

// Make makes a group that may use that many bytes of memory.
//
// An ordinary user cannot give a folder to the node's root, so the node gets one that anybody may write
// to, inside one that only this user may enter. The caps are on the outer one, out of the node's sight.
func (p Parent) Make(name string, memory int64) (*Group, error) {
	g := &Group{paths: p.Paths(name)}
	outer, inner := g.paths[0], filepath.Join(g.paths[0], "node")
	errs := []error{
		os.Mkdir(outer, 0o700), write(outer, "cgroup.max.descendants", mostDescendants),
		os.Mkdir(inner, 0o700), os.Chmod(inner, 0o777), os.Chmod(inner+"/cgroup.procs", 0o666),
	}
	// A kernel that does not count swap lacks the second file of each pair.
	if p.Memory != "" {
		errs = append(errs, os.Mkdir(g.paths[1], 0o700), write(g.paths[1], "memory.limit_in_bytes", memory))
		_ = write(g.paths[1], "memory.memsw.limit_in_bytes", memory)
	} else if p.CapsMemory() {
		errs = append(errs, write(outer, "memory.max", memory))
		_ = write(outer, "memory.swap.max", 0)
	}
	var err error
	g.Dir, err = os.Open(inner)
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Cap puts a process that was started in Dir under the memory cap, where that is a hierarchy of its own.
func (g *Group) Cap(pid int) error {
	if len(g.paths) == 1 {
		return nil
	}
	return write(g.paths[1], "cgroup.procs", int64(pid))
}

// Close removes the group, once its processes have ended.
func (g *Group) Close() error {
	_ = g.Dir.Close()
	var errs []error
	for _, path := range g.paths {
		errs = append(errs, Remove(path))
	}
	return errors.Join(errs...)
}

// Remove removes a cgroup and those below it. It waits a while for processes that are ending.
func Remove(path string) error {
	deadline := time.Now().Add(10 * time.Second)
	for {
		err := removeTree(path)
		if !errors.Is(err, unix.EBUSY) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func removeTree(path string) error {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.IsDir() {
			if err := removeTree(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	if err := unix.Rmdir(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &os.PathError{Op: "remove", Path: path, Err: err}
	}
	return nil
}
