package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/protocol/wire"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

func TestANodeInheritsNothingFromLabctlsCaller(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	dir := sharedFolder(t)
	must(t, os.WriteFile(filepath.Join(dir, "lab.toml"), []byte(`format = 1
title = "What a node inherits"
[[steps]]
id = "a"
run = "true"
checks = [
  {type = "command", run = "cat <&7", code = 1},
  {type = "command", run = "grep -E '^Sig(Blk|Ign)' /proc/self/status | cut -f2 | cut -c9-", stdout = "00000000\n00000000\n"},
  {type = "command", run = "(($(ulimit -n) >= 1024)) && ulimit -s && umask", stdout = "8192\n0022\n"},
]
`), 0o644))
	under := func(setting string) *exec.Cmd {
		const blockSignals = `use POSIX; sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGPIPE, SIGALRM)); exec @ARGV`
		command := exec.Command("bash", "-c", setting+`; exec "$@"`, "bash", need.Program(t, "perl"), "-e", blockSignals,
			"./labctl", "grade", ".", "solved", "--runtime", "sandbox")
		command.Dir = dir
		return command
	}
	expect(t, under(`exec 7<lab.toml; trap '' HUP INT PIPE TSTP TTOU; ulimit -S -n 200 -s 1024; umask 077`), 0, "3 of 3")
	expect(t, under(`ulimit -t 600`), 0, "3 of 3", "-t`")
}

// An engine on a machine with only cgroup v2 mounts it before the agent starts. The engine under test may not, so a script does.
func TestAServersAgentStartsWhereTheEngineHasMountedItsCgroup(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "docker")
	const script = `umount -R /sys/fs/cgroup; mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup && exec /given/labctl "$@"`
	output, _ := outcome(exec.Command(need.Program(t, "docker"), "run", "--rm", "--network", "none", "--cgroupns", "private",
		"--cap-add", "SYS_ADMIN", "--security-opt", "apparmor=unconfined", "-v", sharedFolder(t)+":/given:ro",
		cmp.Or(os.Getenv("LABCTL_IMAGE"), "debian:bookworm-slim"), "sh", "-c", script, "sh", wire.AgentArg, wire.ServerArg))
	if !strings.HasPrefix(output, string(rune(wire.Ready))) {
		t.Errorf("the agent said %q, and not that it is ready", output)
	}
}

// asRootWith returns a command in a private mount namespace, after a script has changed the host there.
func asRootWith(t *testing.T, dir, script string, args ...string) *exec.Cmd {
	t.Helper()
	if os.Geteuid() != 0 {
		need.Missing(t, "needs root, to mount")
	}
	nodetest.Need(t, "sandbox")
	command := exec.Command(need.Program(t, "unshare"), append([]string{"--mount", "sh", "-ec", script + `; exec "$@"`, "sh"}, args...)...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "DOCKER_HOST=unix://" + dir + "/no-engine.sock"}
	return command
}

func TestAHostWhoseUsrLocalIsALinkToNothing(t *testing.T) {
	t.Parallel()
	dir := sharedFolder(t)
	const script = `mkdir top; ln -s ../var/no-such-folder top/local; mount -t overlay -o lowerdir=top:/usr usr /usr`
	expect(t, asRootWith(t, dir, script, "./labctl", "grade", "web-config", "solved", "--runtime", "sandbox"), 0, "11 of 11")
}

func TestTheSuggestedIDsLeaveOutTheUsersOwn(t *testing.T) {
	t.Parallel()
	dir := sharedFolder(t)
	const script = `touch none; mount --bind none /etc/subuid; mount --bind none /etc/subgid`
	expect(t, asRootWith(t, dir, script, need.Program(t, "setpriv"), "--reuid", "123456", "--regid", "100", "--clear-groups",
		"./labctl", "grade", "web-config", "solved"), 3, "--add-subuids 123457-188992")
}
