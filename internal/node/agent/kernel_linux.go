package agent

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// KernelIsAtLeast compares the version of the running Linux.
func KernelIsAtLeast(major, minor int) bool {
	var system unix.Utsname
	var has [2]int
	_ = unix.Uname(&system)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &has[0], &has[1])
	return slices.Compare(has[:], []int{major, minor}) >= 0
}
