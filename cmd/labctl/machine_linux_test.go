package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"labctl/grader"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

// These tests run the binary itself: as other users, in a container, and under signals.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sharedFolder returns a folder that any user may read, with labctl, the example lab and its solution.
func sharedFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "labctl-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	self, err := os.Executable()
	must(t, err)
	must(t, exec.Command("sh", "-ec", `cp "$1" "$2/labctl"; cp -R ../../examples/web-config testdata/greet "$2"; cd "$2"
		cp -R web-config/starter solved; cp -R web-config/solution/. solved; chmod -R a+rX .`, "sh", self, dir).Run())
	return dir
}

func outcome(command *exec.Cmd) (string, int) {
	output, err := command.CombinedOutput()
	if err != nil && command.ProcessState == nil {
		return err.Error(), -1
	}
	return string(output), command.ProcessState.ExitCode()
}

func expect(t *testing.T, command *exec.Cmd, code int, texts ...string) {
	t.Helper()
	output, got := outcome(command)
	for _, text := range texts {
		if got != code || !strings.Contains(output, text) {
			t.Errorf("%s\nexited with %d, want %d and %q in:\n%s", command, got, code, text, output)
			return
		}
	}
}

func TestAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		need.Missing(t, "needs root, to become another user")
	}
	nodetest.Need(t, "sandbox")
	for _, program := range []string{"unshare", "setpriv", "newuidmap"} {
		need.Program(t, program)
	}
	dir := sharedFolder(t)
	// The ranges are mounted over /etc's in a namespace, so the machine's own are not touched.
	asNobody := func(ranges string, args ...string) *exec.Cmd {
		must(t, os.WriteFile(filepath.Join(dir, "ranges"), []byte(ranges), 0o644))
		command := exec.Command("unshare", append([]string{"--mount", "sh", "-ec", `mount --bind ranges /etc/subuid; mount --bind ranges /etc/subgid
			exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"`, "sh"}, args...)...)
		command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "DOCKER_HOST=unix://" + dir + "/no-engine.sock"}
		return command
	}
	if output, code := outcome(asNobody("", "unshare", "--user", "--map-root-user", "--mount", "true")); code != 0 {
		need.Missing(t, "needs user namespaces for ordinary users: %s", output)
	}
	expect(t, asNobody("65534:300000:65536\n", "./labctl", "grade", "web-config", "solved"), 0, "11 of 11")
	expect(t, asNobody("", "./labctl", "grade", "web-config", "solved"), 3, "a second user on a node needs", "usermod --add-subuids", "docker: no Docker engine answers")
	expect(t, asNobody("", "./labctl", "doctor"), 3, "serves only labs with no users", "For the others: a second user on a node needs")

	must(t, os.Mkdir(filepath.Join(dir, "alone"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "alone", "lab.toml"), []byte(`format = 1
title = "No second user"
[[steps]]
id = "a"
run = "whoami; grep CapEff /proc/self/status; ls /proc/1/fd; ansible localhost -m copy -a 'dest=made content=x'"
checks = [{type = "output", contains = ["learner", "0000000000000000", "Permission denied"]}, {type = "file", path = "made", owner = "learner"}]
`), 0o644))
	expect(t, asNobody("", "./labctl", "grade", "alone", "solved"), 0, "2 of 2")
}

func TestABinaryThatOthersMayNotRun(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	dir := sharedFolder(t)
	must(t, errors.Join(os.Chmod(dir, 0o700), os.Chmod(filepath.Join(dir, "labctl"), 0o700)))
	expect(t, exec.Command(dir+"/labctl", "grade", dir+"/web-config", dir+"/solved", "--runtime", "sandbox"), 0, "11 of 11")
}

func TestDockerWithNoImageSaysWhatToDo(t *testing.T) {
	need.Thorough(t)
	t.Parallel()
	nodetest.Need(t, "docker")
	dir := sharedFolder(t)
	command := exec.Command(dir+"/labctl", "grade", dir+"/web-config", dir+"/solved", "--runtime", "docker")
	// No registry listens on this port of the engine's own loopback.
	command.Env = append(os.Environ(), "LABCTL_IMAGE=127.0.0.1:1/absent")
	expect(t, command, 3, "Docker answers, but has no image 127.0.0.1:1/absent", "set LABCTL_IMAGE")
}

func TestChrootInADefaultContainer(t *testing.T) {
	need.Thorough(t)
	t.Parallel()
	nodetest.Need(t, "docker")
	need.Program(t, "docker")
	dir := sharedFolder(t)
	must(t, os.Mkdir(filepath.Join(dir, "nosy"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "nosy", "lab.toml"), []byte(`format = 1
title = "What a node can see"
[nodes.web]
[[steps]]
id = "a"
run = "ssh web 'hostname; env; ls /given; : < /dev/tcp/127.0.0.1/1; echo x > /usr/bin/cat; setsid sleep 300 &'"
checks = [{type = "output", contains = ["web\n", "cannot access '/given'", "Network is unreachable"], lacks = "container-secret"}, {type = "command", run = "ansible -i web, all -m setup -a filter=ansible_hostname | cat", contains = '"web"'}]
`), 0o644))
	image := os.Getenv("LABCTL_IMAGE")
	if image == "" {
		image = "debian:bookworm-slim"
	}
	expect(t, exec.Command("docker", "run", "--rm", "--network", "none", "-e", "SECRET=container-secret", "-v", dir+":/given:ro", "-w", "/given", image, "sh", "-c", `
		./labctl grade web-config solved; echo "auto: $?"
		./labctl grade web-config solved web-config/starter --runtime chroot; echo "class: $?"
		./labctl grade nosy solved --runtime chroot; echo "nosy: $?"
		echo "left: [$(ls /tmp; grep -l sleep /proc/[0-9]*/comm)]"`),
		0, "use --runtime chroot", "auto: 3", "11/11", "0/11", "class: 1", "nosy: 0", "left: []")

	// A disk that fills during a step, with the node within its limit, is our failure.
	must(t, os.WriteFile(filepath.Join(dir, "nosy", "lab.toml"), []byte(`format = 1
title = "A full disk"
limits = {disk = "1GB"}
steps = [{id = "a", run = "head -c 400M /dev/zero > big", checks = [{type = "exit"}]}]
`), 0o644))
	expect(t, exec.Command("docker", "run", "--rm", "--network", "none", "--tmpfs", "/tmp:exec,dev,size=250m", "-v", dir+":/given:ro", "-w", "/given", image,
		"./labctl", "grade", "nosy", "solved", "--runtime", "chroot"), 3, "The disk that holds the node control is full")
}

// processesWith lists the host's processes whose command line has a word.
func processesWith(word string) []string {
	var found []string
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(word)) {
			found = append(found, filepath.Base(filepath.Dir(file)))
		}
	}
	return found
}

// descendants lists every process below one.
func descendants(pid string) []string {
	var found []string
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			found = append(append(found, child), descendants(child)...)
		}
	}
	return found
}

// followFamily returns a function that reports whether the present descendants of a process have all ended.
// It holds on to each, because a busy machine soon gives the same ids to others.
func followFamily(pid int) (ended func() bool) {
	var family []*os.Process
	for _, member := range descendants(strconv.Itoa(pid)) {
		id, _ := strconv.Atoi(member)
		process, _ := os.FindProcess(id) // which never fails on Linux
		family = append(family, process)
	}
	return func() bool {
		return !slices.ContainsFunc(family, func(process *os.Process) bool {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process.Pid)) // a zombie has none
			return len(line) > 0 && process.Signal(syscall.Signal(0)) == nil
		})
	}
}

// patience is how long a test waits for any one thing. Only a failure takes that long.
const patience = 2 * time.Minute

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	nodetest.Each(t, func(t *testing.T, runtime string) {
		dir := sharedFolder(t)
		for _, ending := range []struct {
			name   string
			signal syscall.Signal
			early  bool // while the nodes are starting
		}{{"failure", 0, false}, {"Ctrl-C", syscall.SIGINT, false}, {"kill", syscall.SIGKILL, false}, {"early kill", syscall.SIGKILL, true}} {
			t.Run(ending.name, func(t *testing.T) {
				// The node's name and the daemon's tell this run's leavings from other tests'.
				name, wait := "n"+strings.ToLower(rand.Text()), "sleep 300"
				if ending.signal == 0 {
					wait = "false"
				}
				must(t, os.WriteFile(filepath.Join(dir, "lab.toml"), fmt.Appendf(nil, `format = 1
title = "Leavings"
[nodes.%[1]s]
[[steps]]
id = "a"
before = [{node = "%[1]s", run = "setsid bash -c 'sleep 300; :' daemon-$(hostname) &"}]
run = "%s"
timeout = "5m"
checks = [{type = "exit"}]`, name, wait), 0o644))
				containers := func() bool {
					if runtime != "docker" {
						return false
					}
					listed, code := outcome(exec.Command(need.Program(t, "docker"), "ps", "--all", "--quiet", "--filter", "label=labctl.node="+name))
					return listed != "" || code != 0
				}
				var report bytes.Buffer
				command := exec.Command(dir+"/labctl", "grade", dir, dir+"/solved", "--runtime", runtime, "--format", "json")
				command.Stdout = &report
				must(t, command.Start())
				familyEnded := func() bool { return true }
				if pid := fmt.Sprint(command.Process.Pid); ending.signal != 0 {
					eventually(t, "the start", func() bool {
						if ending.early {
							return containers() || runtime != "docker" && len(descendants(pid)) > 0
						}
						return len(processesWith("daemon-"+name)) > 0
					})
					familyEnded = followFamily(command.Process.Pid)
					must(t, command.Process.Signal(ending.signal))
				}
				_ = command.Wait()
				gone := func() bool { return familyEnded() && len(processesWith("daemon-"+name)) == 0 && !containers() }
				if ending.signal == syscall.SIGKILL {
					eventually(t, "the end of every process and container", gone)
					return
				}
				if !gone() {
					t.Error("a process or a container outlived labctl")
				}
				var result grader.Result
				must(t, json.Unmarshal(report.Bytes(), &result))
				if code := command.ProcessState.ExitCode(); fmt.Sprintf("%s %d", result.Status, code) != map[bool]string{true: "failed 1", false: "error 3"}[ending.signal == 0] {
					t.Errorf("the result is %s, and the exit status %d", result.Status, code)
				}
			})
		}
		if mounts, _ := os.ReadFile("/proc/self/mountinfo"); bytes.Contains(mounts, []byte("/.labctl")) {
			t.Errorf("a node's mount is in the host's table:\n%s", mounts)
		}
	})
}
