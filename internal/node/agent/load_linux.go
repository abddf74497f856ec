package agent

import (
	"bytes"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// clockTick is the unit of the times in /proc, on every architecture.
const clockTick = 10 * time.Millisecond

func (a *agent) load(*wire.Conn, wire.None) (wire.ProcessorUse, error) {
	var ended unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_CHILDREN, &ended); err != nil {
		return wire.ProcessorUse{}, err
	}
	use := wire.ProcessorUse{Used: time.Duration(ended.Utime.Nano() + ended.Stime.Nano())}
	for _, p := range a.processes() {
		dir := strconv.Itoa(p.pid)
		// Fields 14 to 17 of proc(5) are the times of the process, and of the children that it has waited for.
		if fields := a.statFields(dir); len(fields) > 17-3 {
			for _, field := range fields[14-3 : 18-3] {
				ticks, _ := strconv.Atoi(field)
				use.Used += time.Duration(ticks) * clockTick
			}
		}
		use.Runnable = use.Runnable || p.running || p.threads > 1 && a.hasRunnableThread(dir)
	}
	return use, nil
}

// statFields gives the fields of a stat file from the third on, or none if the process has gone.
func (a *agent) statFields(dir string) []string {
	stat, _ := a.Proc.ReadFile(dir + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func (a *agent) hasRunnableThread(dir string) bool {
	threads, _ := fs.ReadDir(a.Proc.FS(), dir+"/task")
	for _, thread := range threads {
		if fields := a.statFields(dir + "/task/" + thread.Name()); len(fields) > 0 && fields[0] == "R" {
			return true
		}
	}
	return false
}
