package agent

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

const (
	watchInterval = 40 * time.Millisecond
	// After quietLooks with nothing running, as in a shell left open, the agent looks less often.
	quietLooks   = 50
	idleInterval = 400 * time.Millisecond
	// processSlack lets a node pass its limit, so that the agent sees it and can name the cause.
	processSlack = 64
	spareThreads = 6
)

// watch stops the node's processes whenever they pass a limit. The kernel's own bounds, where the
// runtime has any, lie a little further out: they hold the node until the agent looks.
func (a *agent) watch() {
	time.AfterFunc(watchInterval, keepSpareThreads)
	for quiet := 0; ; quiet++ {
		if quiet < quietLooks {
			time.Sleep(watchInterval)
		} else {
			select {
			case <-time.After(idleInterval):
			case <-a.asked:
				quiet = 0
			}
		}
		processes, threads := a.processes(), 0
		for _, p := range processes {
			if threads += p.threads; p.running {
				quiet = 0
			}
		}
		switch {
		case threads > a.Limits.Processes:
			a.trip(wire.ProcessLimit)
		case a.overMemory(processes):
			a.trip(wire.MemoryLimit)
		case len(processes) > 0:
			a.checkDisk()
		}
	}
}

// keepSpareThreads makes threads now, for the runtime to reuse when the node can have no more.
func keepSpareThreads() {
	var locked sync.WaitGroup
	locked.Add(spareThreads)
	for range spareThreads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		}()
	}
}

// bound gives a new process the limits that the kernel can hold it to.
func (a *agent) bound(pid int) {
	if a.OwnUsers {
		most := uint64(a.Limits.Processes + processSlack)
		_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}, nil)
	}
}

// boundSelf sets the limits that every process inherits.
func (a *agent) boundSelf() {
	lower := func(resource int, most uint64) {
		var now unix.Rlimit
		if unix.Getrlimit(resource, &now) == nil && most <= now.Max {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
		}
	}
	lower(unix.RLIMIT_CORE, 0)
	lower(unix.RLIMIT_FSIZE, uint64(2*a.Limits.Disk))
	if a.OwnUsers {
		lower(unix.RLIMIT_NPROC, uint64(a.Limits.Processes+4*processSlack))
	}
	a.freeDisk, _ = diskSpace()
}

func (a *agent) overMemory(processes []process) bool {
	var resident, own int64
	for _, p := range processes {
		resident += p.resident
	}
	if resident <= a.Limits.Memory {
		return false
	}
	// Programs' own pages are shared, and not the learner's doing.
	for _, p := range processes {
		status, _ := a.Proc.ReadFile(strconv.Itoa(p.pid) + "/status")
		for line := range strings.Lines(string(status)) {
			if fields := strings.Fields(line); len(fields) == 3 && (fields[0] == "RssAnon:" || fields[0] == "RssShmem:") {
				kilobytes, _ := strconv.ParseInt(fields[1], 10, 64)
				own += kilobytes << 10
			}
		}
	}
	return own > a.Limits.Memory
}

func diskSpace() (free int64, noInodes bool) {
	var info unix.Statfs_t
	if unix.Statfs("/", &info) != nil {
		return math.MaxInt64, false
	}
	return int64(info.Bavail) * info.Bsize, info.Files > 0 && info.Ffree == 0
}

// checkDisk trips the limit when the node has just passed it. A node that stays over it trips again
// only by writing more, so that a later step can still tidy up.
func (a *agent) checkDisk() {
	a.tripping.Lock()
	free, noInodes := diskSpace()
	var over bool
	if a.OwnDisk {
		full := free == 0 || noInodes
		over, a.diskFull = full && !a.diskFull, full
	} else if a.freeDisk-free > a.Limits.Disk/4 || free == 0 {
		// The disk is shared, so a fall in free space is only a reason to count.
		written := a.written()
		over = written > a.Limits.Disk && written > a.lastWritten
		a.freeDisk, a.lastWritten = free, written
	} else {
		a.freeDisk = max(a.freeDisk, free)
	}
	a.tripping.Unlock()
	if over {
		a.trip(wire.DiskLimit)
	} else if !a.OwnDisk && (free == 0 || noInodes) {
		a.trip(wire.HostDiskFull)
	}
}

// written adds up the files that are new or changed since the node started.
func (a *agent) written() int64 {
	var total int64
	walk([]string{"/proc", "/sys", "/dev", wire.OwnDir}, func(_ string, info *unix.Stat_t) {
		if info.Ctim.Nano() >= a.started.UnixNano() {
			total += max(info.Blocks*512, int64(os.Getpagesize()))
		}
	})
	return total
}

// trip tells the runner before anything dies, so that the step fails for the limit and not for its effects.
func (a *agent) trip(limit string) {
	a.tripping.Lock()
	defer a.tripping.Unlock()
	a.signalAll(unix.SIGSTOP)
	if conn, err := dial(a, wire.Limit, limit); err == nil {
		_, _ = wire.Limit.Await(conn, nil)
		_ = conn.Close()
	}
	a.killAll()
}
