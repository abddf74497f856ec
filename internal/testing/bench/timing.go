//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// timing is how long some work took, and the peak memory of its largest process, in bytes.
type timing struct {
	took time.Duration
	peak int64
}

// add runs a command as a part of the work. It must succeed, and print what is expected.
func (t *timing) add(dir string, env []string, expected string, argv ...string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	started := time.Now()
	output, err := command.CombinedOutput()
	t.took += time.Since(started)
	if err != nil || !strings.Contains(string(output), expected) {
		return fmt.Errorf("%s should succeed and print %q (%w):\n%.2000s", command, expected, err, output)
	}
	t.peak = max(t.peak, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	return nil
}

// addOwn runs a command as a part of the work, and samples its own memory: its resource usage would
// include that of the submissions that it runs.
func (t *timing) addOwn(command *exec.Cmd) error {
	started := time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	for peak := int64(1); peak > 0; time.Sleep(50 * time.Millisecond) {
		peak = peakOf(command.Process.Pid)
		t.peak = max(t.peak, peak)
	}
	err := command.Wait()
	t.took += time.Since(started)
	return err
}

// median repeats some work, after one run that warms the caches.
func median(runs int, work func(*timing) error) (*timing, error) {
	var times []time.Duration
	var peak int64
	for range runs + 1 {
		var t timing
		if err := work(&t); err != nil {
			return nil, err
		}
		times, peak = append(times, t.took), max(peak, t.peak)
	}
	times = times[1:]
	slices.Sort(times)
	return &timing{times[len(times)/2], peak}, nil
}

func (t *timing) String() string {
	if t == nil {
		return " | "
	}
	took := fmt.Sprintf("%.1f s", t.took.Seconds())
	if t.took < 2*time.Second {
		took = fmt.Sprintf("%d ms", t.took.Milliseconds())
	}
	return fmt.Sprintf("%s | %d MB", took, t.peak>>20)
}

// row prints a line of the table. Theirs is nil where no real tool does the work.
func row(work string, ours, theirs *timing) {
	ratio := ""
	if theirs != nil {
		ratio = fmt.Sprintf("%.0f×", float64(theirs.took)/float64(ours.took))
	}
	fmt.Printf("| %s | %s | %s | %s |\n", work, ours, theirs, ratio)
}

// peakOf is a running process's own peak memory, or 0 once it has ended.
func peakOf(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}
