//go:build linux

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
	"labctl/runner"
)

// serverLab has one set of packages for every case, because each set takes a minute to prepare.
const serverLab = `
network = true
%s
[limits]
memory = "1GB"
[nodes.web1]
server = true
users = ["deploy"]
packages = ["firewalld", "ufw", "python3-pip", "python3-venv", "python3-debian", "python3-cryptography", "tzdata", "gpg", "libpam-systemd", "bzip2", "xz-utils"]
files = ["node"]
setup = '''
rm -r /etc/systemd/system/firewalld.service.d
systemctl daemon-reload
mkdir -p /root/.ansible/tmp; su deploy -c 'mkdir -p ~/.ansible/tmp' # the real tool warns when it has to make these
bash -e /root/setup
'''
[[steps]]
id = "play"
run = %q
timeout = "10m"
checks = [{type = "exit"}]
`

// TestServers holds the modules that need systemd, a firewall or a reboot to the real tool.
// Each case is a taskList that runs, through sshd and sudo, on a fresh server node.
func TestServers(t *testing.T) {
	engine := chooseEngine(t)
	eachCase(t, "servers", func(t *testing.T, c testCase) (string, string) {
		lab := nodetest.Lab(t, fmt.Sprintf(serverLab, engine, playTasks),
			"node/root/setup", c.section("setup"),
			// firewalld is slow to start, and only its own cases want it.
			"node/etc/systemd/system/firewalld.service.d/later.conf", "[Unit]\nConditionPathExists=/nowhere\n")
		list := c.taskList()
		return list.transcript(wholeOutput(t, lab, nodetest.Files("tasks.yml", list.playbook("become: true")))), ""
	})
}

const dnfLab = `
%s
[nodes.web1]
image = %q
setup = '''%s'''
[[steps]]
id = "play"
run = %q
timeout = "20m"
checks = [{type = "exit"}]
`

// TestDnf holds the dnf module to the real one, with Debian's builds of dnf 4 and 5 and a repository of small packages.
func TestDnf(t *testing.T) {
	engine := chooseEngine(t)
	setup, err := os.ReadFile("dnf/rpms.sh")
	must(t, err)
	eachCase(t, "dnf", func(t *testing.T, c testCase) (string, string) {
		lab, list := nodetest.Lab(t, fmt.Sprintf(dnfLab, engine, c.image(t, true), setup, playTasks)), c.taskList()
		play := list.playbook("vars: {ansible_python_interpreter: /usr/bin/python3}", "module_defaults: {dnf: {use_backend: "+c.option("backend")+"}}")
		return list.transcript(wholeOutput(t, lab, nodetest.Files("tasks.yml", play))), ""
	})
}

// chooseEngine returns a lab's line for the engine under test.
func chooseEngine(t *testing.T) string {
	need.Thorough(t)
	if !*record && !*reference {
		return ""
	}
	t.Setenv("PATH", filepath.Join(need.Reference(t), "collections", "bin")+":"+os.Getenv("PATH"))
	return `engine = "real"`
}

// wholeOutput runs a lab's first step. A grade would keep only the ends of a long output.
func wholeOutput(t *testing.T, lab *labs.Lab, files labs.Files) string {
	nodetest.NeedImages(t, "sandbox", lab)
	r, err := runner.New(t.Context(), lab, runner.Options{Runtime: "sandbox"})
	must(t, err)
	defer r.Close()
	session, err := r.Start(t.Context(), lab)
	must(t, err)
	defer session.Close()
	must(t, session.Lay(t.Context(), files))
	transcript, err := session.Perform(t.Context(), &lab.Steps[0])
	must(t, err)
	return transcript.Output
}
