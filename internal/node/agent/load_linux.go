package agent

import (
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

func (a *agent) load(*wire.Conn, wire.None) (wire.ProcessorUse, error) {
	var ended unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_CHILDREN, &ended); err != nil {
		return wire.ProcessorUse{}, err
	}
	use := wire.ProcessorUse{Used: time.Duration(ended.Utime.Nano() + ended.Stime.Nano())}
	for _, p := range a.processes() {
		use.Used += p.used
		use.Runnable = use.Runnable || p.running || p.threads > 1 && a.hasRunnableThread(p.pid)
	}
	return use, nil
}

func (a *agent) hasRunnableThread(pid int) bool {
	return slices.ContainsFunc(a.readTable(strconv.Itoa(pid)+"/task"), func(thread process) bool { return thread.running })
}
