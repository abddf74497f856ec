package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
)

const (
	idCount = 65536
	// rootsRange is where a node's ids lie when labctl is root: above what useradd and systemd hand out.
	rootsRange = 0x7000_0000
)

// idRange is where a node's user and group ids lie among the host's. It never includes the caller's
// own id, so root on a node owns nothing of the host.
type idRange struct {
	uid, gid int
	helpers  bool // newuidmap and newgidmap must write the maps
}

func findIDs() (idRange, error) {
	if os.Geteuid() == 0 {
		own, _ := os.ReadFile("/proc/self/uid_map")
		if strings.Join(strings.Fields(string(own)), " ") != "0 0 4294967295" {
			return idRange{}, errors.New("labctl is root only within a user namespace, which has no spare ids for nodes; use --runtime chroot in such a container")
		}
		return idRange{uid: rootsRange, gid: rootsRange}, nil
	}
	number := strconv.Itoa(os.Geteuid())
	name := number
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	ids := idRange{uid: subordinate("/etc/subuid", name, number), gid: subordinate("/etc/subgid", name, number), helpers: true}
	var cures []string
	if _, err := exec.LookPath("newuidmap"); err != nil {
		cures = append(cures, "install newuidmap (`sudo apt install uidmap`; the package is shadow-utils on Fedora)")
	}
	if ids.uid == 0 || ids.gid == 0 {
		cures = append(cures, fmt.Sprintf("add a range to /etc/subuid and /etc/subgid (`sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 %s`)", name))
	}
	if cures != nil {
		return ids, fmt.Errorf("this lab needs a second user on a node, and so subordinate ids: %s", strings.Join(cures, ", and "))
	}
	return ids, nil
}

// subordinate returns the start of the user's first range that is large enough, or 0.
func subordinate(file, name, number string) int {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 3 || fields[0] != name && fields[0] != number {
			continue
		}
		start, _ := strconv.Atoi(fields[1])
		if count, _ := strconv.Atoi(fields[2]); count >= idCount {
			return start
		}
	}
	return 0
}

// grant maps the range into a process's new user namespace.
func (r idRange) grant(pid int) error {
	failures := make(chan error)
	for kind, start := range map[string]int{"uid": r.uid, "gid": r.gid} {
		go func() {
			mapping := []string{"0", strconv.Itoa(start), strconv.Itoa(idCount)}
			if !r.helpers {
				failures <- os.WriteFile(fmt.Sprintf("/proc/%d/%s_map", pid, kind), []byte(strings.Join(mapping, " ")), 0)
				return
			}
			output, err := exec.Command("new"+kind+"map", append([]string{strconv.Itoa(pid)}, mapping...)...).CombinedOutput()
			if err != nil {
				err = fmt.Errorf("new%smap: %w: %s", kind, err, strings.TrimSpace(string(output)))
			}
			failures <- err
		}()
	}
	return errors.Join(<-failures, <-failures)
}
