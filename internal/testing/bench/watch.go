//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"labctl/internal/node/image"
	"labctl/labs"
)

// watch times `check --watch` from a save to the new grade, in each built-in lab that has no servers.
// The lab is finished, so that every step runs.
func (b *bench) watch() error {
	builtin, err := labs.Builtin(labs.Options{})
	if err != nil {
		return err
	}
	for _, lab := range builtin {
		if lab.HasServers() {
			continue
		}
		if err := b.watchLab(lab.Name); err != nil {
			return fmt.Errorf("%s: %w", lab.Name, err)
		}
	}
	return nil
}

func (b *bench) watchLab(lab string) error {
	cache, err := image.CacheDir("")
	if err != nil {
		return err
	}
	env := append(os.Environ(), "LABCTL_CACHE="+cache, "HOME="+b.dir, "XDG_CONFIG_HOME=", "XDG_STATE_HOME=", "XDG_DATA_HOME=", "LC_ALL=C.UTF-8")
	labctl := func(args ...string) *exec.Cmd {
		command := exec.Command(b.labctl, args...)
		command.Dir, command.Env, command.Stderr = b.dir, env, os.Stderr
		return command
	}
	const learner = "watcher"
	dir := filepath.Join(b.dir, learner, lab)
	if err := errors.Join(solve(lab, filepath.Dir(dir)), labctl("start", lab, dir, "--learner", learner).Run(), labctl("check", dir).Run()); err != nil {
		return err
	}
	watching := labctl("check", "--watch", dir)
	keys, noKeys := watching.StdinPipe()
	screen, noScreen := watching.StdoutPipe()
	if err := errors.Join(noKeys, noScreen, watching.Start()); err != nil {
		return err
	}
	lines := bufio.NewScanner(screen)
	graded := func() error {
		for lines.Scan() {
			if strings.Contains(lines.Text(), "Graded at") {
				return nil
			}
		}
		return errors.New("check --watch ended")
	}
	var took *timing
	if err = graded(); err == nil {
		saves := 0
		took, err = median(11, func(t *timing) error {
			// A person's saves are apart, and fall anywhere between two polls.
			saves++
			time.Sleep(time.Duration(300+7*saves) * time.Millisecond)
			saved := time.Now()
			err := errors.Join(os.WriteFile(dir+"/notes.txt", fmt.Append(nil, saves), 0o644), graded())
			t.took, t.peak = time.Since(saved), peakOf(watching.Process.Pid)
			return err
		})
	}
	_, _ = keys.Write([]byte("q"))
	if err = errors.Join(err, watching.Wait()); err == nil {
		row("From a save to the new grade, "+lab, took, nil)
	}
	return err
}
