package agent

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// restartUptime gives this thread's later children a time namespace in which the machine has just booted.
// The date stays the host's. Where the kernel cannot do it, they keep the host's uptime too.
func restartUptime() error {
	// An older kernel then refuses the kind of fork that Go makes.
	if !KernelIsAtLeast(6, 2) || unix.Access("/proc/self/ns/time", unix.F_OK) != nil {
		return nil
	}
	var awake, sinceBoot unix.Timespec
	err := errors.Join(unix.ClockGettime(unix.CLOCK_MONOTONIC, &awake), unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot), unix.Unshare(unix.CLONE_NEWTIME))
	if err != nil {
		return err
	}
	// Offsets count from the host's clocks, which are the agent's unless labctl itself runs in such a namespace.
	file := fmt.Sprintf("/proc/%d/timens_offsets", unix.Gettid())
	inherited, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var monotonic, boottime, nanoseconds int64
	if _, err := fmt.Sscanf(string(inherited), "monotonic %d %d\nboottime %d", &monotonic, &nanoseconds, &boottime); err != nil {
		return err
	}
	return os.WriteFile(file, fmt.Appendf(nil, "monotonic %d 0\nboottime %d 0\n", monotonic-seconds(awake)+1, boottime-seconds(sinceBoot)+1), 0)
}

func seconds(t unix.Timespec) int64 { return t.Nano() / 1e9 }
