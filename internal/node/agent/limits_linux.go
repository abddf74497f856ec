package agent

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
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
	// toolOverhead is more than the memory that a tool process has of its own before it does any work.
	toolOverhead = 8 << 20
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
		processes := a.processes()
		if slices.ContainsFunc(processes, func(p process) bool { return p.running }) {
			quiet = 0
		}
		learners, withOwn := a.usage(processes)
		if withOwn.passed(a.Limits) != "" {
			a.workers.trim(0)
			a.spares.trim(0)
		}
		switch limit := learners.passed(a.Limits); {
		case limit != "":
			a.trip(limit)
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
	if a.Machine.Server {
		// At the cgroup's cap the kernel would otherwise end the agent, which may be the largest process.
		_ = a.Proc.WriteFile(strconv.Itoa(pid)+"/oom_score_adj", []byte("1000"), 0)
	}
	if a.OwnUsers {
		most := uint64(a.Limits.Processes + wire.OwnThreads)
		_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}, nil)
	}
}

// boundSelf sets the limits that every process inherits.
func (a *agent) boundSelf() {
	lower := func(resource int, most uint64) {
		var now unix.Rlimit
		if unix.Getrlimit(resource, &now) == nil {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(most, now.Max), Max: min(most, now.Max)})
		}
	}
	lower(unix.RLIMIT_CORE, 0)
	lower(unix.RLIMIT_FSIZE, uint64(2*a.Limits.Disk))
	if a.OwnUsers {
		lower(unix.RLIMIT_NPROC, uint64(a.Limits.Processes+2*wire.OwnThreads))
	}
	a.freeDisk, _ = diskSpace()
}

// usage is what some processes take of a node.
type usage struct {
	threads int
	memory  int64
}

// passed names the limit that the usage is over, if any.
func (u usage) passed(limits wire.Limits) string {
	switch {
	case u.threads > limits.Processes:
		return wire.ProcessLimit
	case u.memory > limits.Memory:
		return wire.MemoryLimit
	}
	return ""
}

// usage returns what is held against the learner, and the node's whole use. labctl's own processes must
// never cost points: an idle one counts for nothing, and a busy one as a single process, with only the
// memory that the learner's input has made it take.
func (a *agent) usage(processes []process) (learners, withOwn usage) {
	var resident int64
	for _, p := range processes {
		resident += p.resident
	}
	states := a.children.toolStates()
	for _, p := range processes {
		memory := p.resident
		if resident > a.Limits.Memory { // only then is the slower, exact count needed
			memory = a.privateMemory(p.pid)
		}
		withOwn.threads += p.threads
		withOwn.memory += memory
		switch states[p.pid] {
		case notATool:
			learners.threads += p.threads
			learners.memory += memory
		case toolBusy:
			learners.threads++
			learners.memory += max(memory-toolOverhead, 0)
		}
	}
	return learners, withOwn
}

// privateMemory leaves out the pages of programs and libraries, which are shared.
func (a *agent) privateMemory(pid int) int64 {
	status, _ := a.Proc.ReadFile(strconv.Itoa(pid) + "/status")
	anonymous, _ := strconv.ParseInt(firstValue(status, "RssAnon"), 10, 64)
	shared, _ := strconv.ParseInt(firstValue(status, "RssShmem"), 10, 64)
	return (anonymous + shared) << 10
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
	} else if max(a.freeDisk-free, free-a.freeDisk) > a.Limits.Disk/4 || free == 0 {
		// The disk is shared, so a fall in free space is only a reason to count. So is a rise, which may hide a fall.
		written := a.written()
		over = written > a.Limits.Disk && written > a.lastWritten
		a.freeDisk, a.lastWritten = free, written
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
	notOnDisk := func(path string) bool { return slices.Contains([]string{"/proc", "/sys", "/dev", wire.OwnDir}, path) }
	walk(notOnDisk, func(_ string, info *unix.Stat_t) {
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
