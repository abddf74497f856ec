//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"labctl/internal/node/cgroup"
	"labctl/labs"
	"labctl/runner"
)

const serverExample = "examples/web-server"

// servers needs scripts/install-reference --collections, and the network once, to prepare the images.
func (b *bench) servers() error {
	for _, count := range []int{1, 10} {
		ready, err := median(5, func(t *timing) error { return bootServers(t, count) })
		if err != nil {
			return err
		}
		row(fmt.Sprintf("Server nodes ready for a login: %d", count), ready, nil)
	}
	solved, err := b.folder("served", serverExample+"/starter", serverExample+"/solution")
	if err != nil {
		return err
	}
	grade := func(engine string) func(*timing) error {
		env := []string{"PATH=" + b.reference + "/collections/bin:" + os.Getenv("PATH")}
		return func(t *timing) error {
			return t.add("", env, "Passed", b.labctl, "grade", serverExample, solved, "--runtime", "sandbox", "--engine", engine)
		}
	}
	ours, err := median(5, grade(runner.Builtin))
	if err != nil {
		return err
	}
	theirs, err := median(3, grade(runner.Real))
	if err == nil {
		row("`labctl grade` of web-server, beside `--engine real` on the same nodes", ours, theirs)
	}
	return err
}

// bootServers times a session's start, the control node's included. Its memory is what the kernel charges
// to the servers' cgroups.
func bootServers(t *timing, count int) error {
	text := "format = 1\ntitle = 'Servers'\nsteps = [{id = 'a', run = 'true', checks = [{type = 'exit'}]}]\n"
	for i := range count {
		text += fmt.Sprintf("nodes.web%d = {server = true, users = ['deploy']}\n", i)
	}
	lab, err := labs.Load(fstest.MapFS{labs.FileName: {Data: []byte(text)}}, "servers", labs.Options{})
	if err != nil {
		return err
	}
	ctx, started := context.Background(), time.Now()
	r, err := runner.New(ctx, lab, runner.Options{Runtime: "sandbox"})
	if err != nil {
		return err
	}
	defer r.Close()
	session, err := r.Start(ctx, lab)
	if err != nil {
		return err
	}
	defer session.Close()
	t.took = time.Since(started)
	t.peak, err = serversMemory()
	return err
}

func serversMemory() (total int64, err error) {
	parent, err := cgroup.Find()
	if err != nil {
		return 0, err
	}
	for _, group := range parent.Paths(fmt.Sprintf("labctl-%d-*", os.Getpid())) {
		current, _ := filepath.Glob(group + "/memory.current")
		usage, _ := filepath.Glob(group + "/memory.usage_in_bytes") // cgroup v1's
		for _, file := range append(current, usage...) {
			text, _ := os.ReadFile(file)
			var bytes int64
			_, _ = fmt.Fscan(strings.NewReader(string(text)), &bytes)
			total += bytes
		}
	}
	return total, nil
}
