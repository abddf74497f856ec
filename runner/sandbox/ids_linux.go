package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/passwd"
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
			return idRange{}, message.New("machine.root-in-namespace")
		}
		return idRange{uid: rootsRange, gid: rootsRange}, nil
	}
	number := strconv.Itoa(os.Geteuid())
	name := number
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	users, groups := readDelegations("/etc/subuid"), readDelegations("/etc/subgid")
	ids := idRange{uid: subordinate(users, name, number), gid: subordinate(groups, name, number), helpers: true}
	var cures []message.Message
	if _, err := exec.LookPath("newuidmap"); err != nil {
		cures = append(cures, message.New("machine.install-newuidmap"))
	}
	if ids.uid == 0 || ids.gid == 0 {
		first := firstFree(slices.Concat(users, groups, accountIDs()))
		command := fmt.Sprintf("sudo usermod --add-subuids %[1]d-%[2]d --add-subgids %[1]d-%[2]d %[3]s", first, first+idCount-1, name)
		cures = append(cures, message.New("machine.add-ids").With("Command", command))
	}
	if cures != nil {
		return ids, message.New("machine.needs-ids").WithMessage("Cures", message.And(cures...))
	}
	return ids, nil
}

// delegation is a line of /etc/subuid or /etc/subgid.
type delegation struct {
	owner        string
	start, count int
}

func readDelegations(file string) []delegation {
	text, _ := os.ReadFile(file)
	var all []delegation
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 3 {
			start, _ := strconv.Atoi(fields[1])
			count, _ := strconv.Atoi(fields[2])
			all = append(all, delegation{fields[0], start, count})
		}
	}
	return all
}

// accountIDs are the ids of the machine's own accounts, and the caller's, which a directory service may have given.
func accountIDs() []delegation {
	taken := []delegation{{start: os.Geteuid(), count: 1}, {start: os.Getegid(), count: 1}}
	users, _ := os.ReadFile("/etc/passwd")
	for _, account := range passwd.ParseUsers(users) {
		taken = append(taken, delegation{start: account.UID, count: 1}, delegation{start: account.GID, count: 1})
	}
	return taken
}

// subordinate returns the start of the user's first range that is large enough, or 0.
func subordinate(all []delegation, name, number string) int {
	for _, d := range all {
		if (d.owner == name || d.owner == number) && d.count >= idCount {
			return d.start
		}
	}
	return 0
}

// firstFree returns the start of a range that overlaps nobody's. Two users with one range could reach each other's nodes.
func firstFree(taken []delegation) int {
	slices.SortFunc(taken, func(a, b delegation) int { return cmp.Compare(a.start, b.start) })
	first := 100000 // where useradd begins
	for _, d := range taken {
		if d.start < first+idCount {
			first = max(first, d.start+d.count)
		}
	}
	return first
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
