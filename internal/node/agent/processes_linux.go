package agent

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc, on every architecture.
const clockTick = 10 * time.Millisecond

// process is a line of the node's process table.
type process struct {
	pid, parent, session, threads int
	resident                      int64         // bytes, shared pages included
	started                       int64         // clock ticks since boot
	used                          time.Duration // by it, and by the children that it has waited for
	running, ended                bool
}

// processes lists what is alive on the node, less the agent.
func (a *agent) processes() []process {
	self, all := os.Getpid(), a.readTable(".")
	if self == 1 {
		return slices.DeleteFunc(all, func(p process) bool { return p.ended })
	}
	// With no process namespace, the node is the agent's descendants.
	parents := map[int]int{}
	for _, p := range all {
		parents[p.pid] = p.parent
	}
	return slices.DeleteFunc(all, func(p process) bool {
		ancestor := p.parent
		for hops := 0; ancestor != self && ancestor != 0 && hops < len(parents); hops++ {
			ancestor = parents[ancestor]
		}
		return p.ended || ancestor != self
	})
}

// readTable reads a folder of /proc that lists processes, or the threads of one. It leaves out the agent.
func (a *agent) readTable(name string) (all []process) {
	opened, err := a.Proc.Open(name)
	if err != nil {
		return nil
	}
	defer opened.Close()
	dir, self, line := descriptor(opened.Fd()), os.Getpid(), make([]byte, 2048)
	for _, name := range dir.names() {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == self {
			continue
		}
		file, err := openAt(dir, name+"/stat", 0)
		if err != nil {
			continue
		}
		size, _ := file.Read(line)
		file.close()
		stat := line[:size]
		// The fields are numbered as in proc(5), from the third: the name before them may hold anything.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 22 {
			continue
		}
		field := func(n int) int { value, _ := strconv.Atoi(fields[n-3]); return value }
		all = append(all, process{
			pid: pid, parent: field(4), session: field(6), threads: field(20), started: int64(field(22)),
			resident: int64(field(24)) * int64(os.Getpagesize()), used: time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
			running: fields[0] == "R", ended: fields[0] == "Z" && field(20) <= 1,
		})
	}
	return all
}

// kill ends the chosen processes, and returns once they are gone.
func (a *agent) kill(chosen func(process) bool) {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		left := slices.DeleteFunc(a.processes(), func(p process) bool { return !chosen(p) })
		if len(left) == 0 {
			return
		}
		for _, p := range left {
			_ = unix.Kill(p.pid, unix.SIGKILL)
		}
	}
}

// killSession ends a child and what it started, except daemons: those have left its session, and have
// no parent in it.
func (a *agent) killSession(leader int) {
	_ = unix.Kill(-leader, unix.SIGSTOP)
	inTree, sessions, processes := map[int]bool{}, map[int]bool{leader: true}, a.processes()
	for grew := true; grew; {
		grew = false
		for _, p := range processes {
			if !inTree[p.pid] && (sessions[p.session] || inTree[p.parent]) {
				inTree[p.pid], sessions[p.session], grew = true, true, true
			}
		}
	}
	_ = unix.Kill(-leader, unix.SIGKILL)
	if len(inTree) > 0 {
		a.kill(func(p process) bool { return sessions[p.session] })
	}
}

func (a *agent) killAll() {
	a.signalAll(unix.SIGKILL)
	a.kill(func(process) bool { return true })
}

func (a *agent) signalAll(signal unix.Signal) {
	if os.Getpid() == 1 {
		_ = unix.Kill(-1, signal) // all at once, so that no process can fork ahead of it
		return
	}
	for _, p := range a.processes() {
		_ = unix.Kill(p.pid, signal)
	}
}
