package agent

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// A node's processes would inherit these from the host, or from whoever started labctl, and a grade must depend on neither.

// keepFilesFromChildren closes, at each exec, the files that labctl's caller left open, as a shell's `3<secrets` does.
func keepFilesFromChildren(proc *os.Root) error {
	open, err := fs.ReadDir(proc.FS(), "self/fd")
	if err != nil {
		return fmt.Errorf("listing the agent's open files: %w", err)
	}
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return nil
}

// resetLimits gives the soft limits of ulimit their usual values, as far as the hard ones allow.
func resetLimits() {
	for resource, usual := range map[int]uint64{
		unix.RLIMIT_AS: unix.RLIM_INFINITY, unix.RLIMIT_CPU: unix.RLIM_INFINITY, unix.RLIMIT_DATA: unix.RLIM_INFINITY,
		unix.RLIMIT_NOFILE: 16384, unix.RLIMIT_STACK: 8 << 20,
	} {
		var now unix.Rlimit
		if unix.Getrlimit(resource, &now) == nil {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(usual, now.Max), Max: now.Max})
		}
	}
}

// resetNetworkSettings gives this thread's new network namespace the kernel's defaults. It begins with a copy of
// the host's values for these, and a host with Docker, for one, forwards packets.
func resetNetworkSettings() {
	const conf = "/proc/sys/net/ipv4/conf/"
	for _, setting := range []struct{ name, all, others string }{
		{"forwarding", "0", "0"}, // first, since it changes accept_redirects
		{"accept_redirects", "1", "1"}, {"secure_redirects", "1", "1"}, {"send_redirects", "1", "1"},
		{"accept_source_route", "0", "1"}, {"rp_filter", "0", "0"}, {"log_martians", "0", "0"},
		{"arp_announce", "0", "0"}, {"arp_filter", "0", "0"}, {"arp_ignore", "0", "0"}, {"proxy_arp", "0", "0"},
		{"promote_secondaries", "0", "0"}, {"route_localnet", "0", "0"},
	} {
		_ = os.WriteFile(conf+"all/"+setting.name, []byte(setting.all), 0)
		_ = os.WriteFile(conf+"default/"+setting.name, []byte(setting.others), 0)
	}
	AllowPing()
}

// AllowPing lets every user ping from this thread's network namespace, since an image keeps no file capability for it.
func AllowPing() {
	_ = os.WriteFile("/proc/sys/net/ipv4/ping_group_range", []byte("0 65535"), 0)
}
