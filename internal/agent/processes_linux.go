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

// process is a line of the node's process table.
type process struct {
	pid, parent, session, threads int
	resident                      int64 // bytes, shared pages included
}

// processes lists what is alive on the node, less the agent.
func (a *agent) processes() []process {
	dir, err := a.Proc.Open(".")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	self, parents := os.Getpid(), map[int]int{}
	var all []process
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == self {
			continue
		}
		stat, _ := a.Proc.ReadFile(name + "/stat")
		// The fields are numbered as in proc(5), from the third: the name before them may hold anything.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 22 {
			continue
		}
		field := func(n int) int { value, _ := strconv.Atoi(fields[n-3]); return value }
		parents[pid] = field(4)
		if fields[0] != "Z" || field(20) > 1 {
			all = append(all, process{pid, field(4), field(6), field(20), int64(field(24)) * int64(os.Getpagesize())})
		}
	}
	if self == 1 {
		return all
	}
	// With no process namespace, the node is the agent's descendants.
	return slices.DeleteFunc(all, func(p process) bool {
		ancestor := p.parent
		for hops := 0; ancestor != self && ancestor != 0 && hops < len(parents); hops++ {
			ancestor = parents[ancestor]
		}
		return ancestor != self
	})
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

// killSession ends a child and what it started, except daemons, which have left its session.
func (a *agent) killSession(leader int) {
	_ = unix.Kill(-leader, unix.SIGKILL)
	a.kill(func(p process) bool { return p.session == leader })
}

func (a *agent) killAll() {
	a.signalAll(unix.SIGKILL)
	a.kill(func(process) bool { return true })
}

func (a *agent) signalAll(signal unix.Signal) {
	if os.Getpid() == 1 {
		_ = unix.Kill(-1, signal) // in one stroke, which no fork outruns
		return
	}
	for _, p := range a.processes() {
		_ = unix.Kill(p.pid, signal)
	}
}
