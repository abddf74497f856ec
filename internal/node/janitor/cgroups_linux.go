package janitor

import (
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/node/cgroup"
)

// CgroupsArg starts the binary as a janitor of cgroups.
const CgroupsArg = "__janitor-cgroups"

// StartForCgroups starts a janitor for the cgroups whose paths begin with any of the prefixes. A node's
// processes end by themselves when labctl is killed, but cannot remove the cgroup that they are in.
func StartForCgroups(prefixes ...string) (*Janitor, error) {
	return start(append([]string{CgroupsArg}, prefixes...)...)
}

// CgroupsMain is that janitor's process.
func CgroupsMain(prefixes []string) int {
	if dismissed() {
		return 0
	}
	for _, prefix := range prefixes {
		entries, _ := os.ReadDir(filepath.Dir(prefix))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), filepath.Base(prefix)) {
				_ = cgroup.Remove(filepath.Join(filepath.Dir(prefix), entry.Name()))
			}
		}
	}
	return 0
}
