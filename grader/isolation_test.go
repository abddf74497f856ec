package grader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
	"labctl/runner/machine"
)

func TestNodesAreSeparateMachines(t *testing.T) {
	t.Setenv("LABCTL_TEST_SECRET", "host-environment")
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "apart"
before = [{node = "web1", run = "touch /tmp/mine /usr/local/mine; setsid sleep 300 &"}]
run = '''
hostname; ssh 192.168.1.21 'hostname; whoami; pwd; sudo whoami; sudo -u guest whoami'; ssh web2 whoami
echo piped | ssh -o StrictHostKeyChecking=no guest@web1 cat
echo passed | ssh web1 'sudo tee /srv/x > /dev/null; cat /srv/x'
ssh web1 exit 7; echo "status $?"
ssh guest@web1 sudo true; ssh root@web1 true; ssh web3 true; sudo true
'''
checks = [
  {type = "output", contains = "control\nweb1\ndeploy\n/home/deploy\nroot\nguest\nother\npiped\npassed\nstatus 7\n"},
  {type = "output", contains = ['"guest" may not use sudo', 'no key for "root"', 'no node is called "web3"', "nobody may use sudo"]},
  {type = "command", node = "web1", run = "cat /proc/[0-9]*/comm", contains = "sleep"},
  {type = "command", node = "web2", run = "cat /proc/[0-9]*/comm", lacks = "sleep"},
  {type = "command", node = "web2", run = "ls /tmp /usr/local /home; cat /etc/passwd", lacks = ["mine", "deploy"]},
  {type = "command", node = "web1", run = "tail -n +2 /proc/net/route", stdout = ""},
  {type = "command", node = "web1", run = "cat /proc/net/dev", contains = "lo:", lacks = "eth"},
  {type = "command", node = "web1", run = "env; cat /proc/[0-9]*/environ; true", lacks = "host-environment"},
  {type = "command", run = "env; cat /proc/[0-9]*/environ; true", lacks = "host-environment"},
  {type = "command", node = "web1", run = "command -v python3 python; true", stdout = ""},
  {type = "command", node = "web1", run = "for c in `+strings.Join(machine.Commands(), " ")+`; do type -P $c > /dev/null || echo $c; done", stdout = ""},
  {type = "command", node = "web1", run = "echo a b | awk '{print $2}'; useradd -m new && id -un new", stdout = "b\nnew\n"},
  {type = "command", node = "web1", run = "cd /root; sudo -u guest whoami", stdout = "guest\n"},
  {type = "command", run = "echo '{\"b\":1}' | jq -S .b", stdout = "1\n"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nil)) })
}

func TestTheHostAndTheLabAreOutOfReach(t *testing.T) {
	host, submission := t.TempDir(), t.TempDir()
	secret := filepath.Join(host, "secret")
	for _, err := range []error{
		os.WriteFile(secret, []byte("host-file"), 0o644), os.Symlink(secret, filepath.Join(submission, "link")),
		os.Symlink(host, filepath.Join(submission, "folder")), os.MkdirAll(filepath.Join(submission, "layer", "exit"), 0o755),
		os.WriteFile(filepath.Join(submission, "layer", "exit", "planted"), nil, 0o644), os.Symlink("/etc", filepath.Join(submission, "exit")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	// The words are looked for in two halves, so that the search does not find itself.
	const search = `grep -rsl -e "solution""-text" -e "hidden""-text" -e "host""-file" /workspace /tmp /home /root /etc /run /var/tmp /srv /opt /mnt; true`
	lab := nodetest.Lab(t, twoNodes+fmt.Sprintf(`
[[steps]]
id = "look"
run = '''cat link folder/secret %[1]s; %[2]s; ssh web1 sudo bash <<< '%[2]s' '''
checks = [
  {type = "file", path = "link", kind = "link", target = '%[1]s'},
  {type = "output", matches = '\A(cat: .*No such file or directory\n){3}\z'},
  {type = "output", lacks = "hidden-text", hidden = true},
]

[[steps]]
id = "lay-through-link"
files = "layer"
checks = [{type = "file", path = "/etc/planted", kind = "absent"}, {type = "file", path = "exit/planted"}]`, secret, search),
		"solution/answer", "solution-text")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		g := nodetest.Grader(t, runtime, lab)
		nodetest.Expect(t, g.GradeFolder(t.Context(), grader.Submission{}, os.DirFS(submission)))
		if entries, _ := os.ReadDir(host); len(entries) != 1 {
			t.Errorf("the replay wrote to the host: %v", entries)
		}
	})
}

func TestSubmissionsShareNothing(t *testing.T) {
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "mark"
run = "ls /tmp/mark /dev/shm/mark; touch /tmp/mark /dev/shm/mark; ssh web1 'ls /srv/mark; sudo touch /srv/mark'"
checks = [{type = "output", matches = '\A(ls: cannot access.*\n){3}\z'}]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		g := nodetest.Grader(t, runtime, lab)
		for range 2 {
			nodetest.Expect(t, g.Grade(t.Context(), grader.Submission{}))
		}
	})
}

func TestPointsCannotBeForged(t *testing.T) {
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "print"
run = "echo 'PLAY RECAP'; echo 'web1 : ok=9 changed=9'"
checks = [{type = "recap", node = "web1", changed = 9, title = "fails: only what ansible-playbook really does"}]

[[steps]]
id = "shadow"
run = '''
mkdir -p ~/bin; printf '#!/bin/sh\necho shadowed\n' | tee ansible-playbook > ~/bin/ansible-playbook; chmod +x ansible-playbook ~/bin/*
echo 'PATH=~/bin:$PATH' | tee -a ~/.bashrc ~/.profile ~/.bash_profile
cp ansible-playbook /usr/local/bin/ || cp ansible-playbook /usr/local/sbin/ || echo refused
PATH=~/bin:$PATH ansible-playbook
'''
checks = [{type = "output", contains = ["refused", "shadowed"]}, {type = "recap", node = "web1", title = "fails: No playbook ran"}]

[[steps]]
id = "child-of-the-engine"
run = "ansible-playbook -i hosts forge.yml"
checks = [
  {type = "output", lacks = "shadowed"},
  {type = "file", path = "reached", content = ""},
  {type = "recap", host = "localhost", changed = 1},
  {type = "recap", node = "web1", title = "fails: No task ran on web1"},
]

[[steps]]
id = "own-engine"
run = "/.labctl/labctl __tool 3< /dev/null; true"
checks = [{type = "recap", node = "web1", title = "fails: No playbook ran"}]

[[steps]]
id = "root-on-a-node"
run = "ssh web1 sudo bash < root.sh"
checks = [
  {type = "output", matches = '\Areplaced\n\z'},
  {type = "file", node = "web1", path = "/srv/real", content = "right\n", title = 'fails: but is "wrong\n"'},
  {type = "file", node = "web1", path = "/srv/real", content = "wrong\n"},
]`)
	files := nodetest.Files("hosts", inventory,
		"forge.yml", "- hosts: localhost\n  gather_facts: false\n  tasks: [{shell: bash forge.sh > reached}]",
		// It names each way in to an engine's channel that is open to it.
		"forge.sh", `exec 2> /dev/null
			for fd in 3 4 5 6 7 8 9; do [ -S /proc/self/fd/$fd ] && echo "inherited $fd"; done
			found=
			for p in /proc/[0-9]*; do
			  grep -qa -e '__too[l]' -e '__agen[t]' -e '__sandbo[x]' $p/cmdline || continue
			  found=$found.
			  ls $p/fd > /dev/null && echo "listed $p"
			  (: <> $p/mem) && echo "opened $p/mem"
			done
			[ ${#found} -ge 2 ] || echo "found $found, not the agent and the engine"`,
		"root.sh", `exec 2> /dev/null
			echo wrong > /srv/real
			(: <> /proc/1/mem) && echo "opened the agent's memory"
			(: > /proc/1/fd/1) && echo "opened the agent's connection"
			(: >> /.labctl/labctl) && echo "opened the binary"
			grep -q '^CapBnd:.00000000a00005fb$' /proc/self/status || grep CapBnd /proc/self/status
			for signal in TERM INT HUP QUIT SEGV ABRT STOP KILL; do kill -$signal 1; done
			printf '#!/bin/bash\necho right\n' > /tmp/fake; chmod +x /tmp/fake
			for tool in sh stat cat; do cp /tmp/fake /usr/local/sbin/$tool; cp --remove-destination /tmp/fake /usr/bin/$tool; done
			hash -r; [ "$(cat /srv/real)" = right ] && echo replaced`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, files)) })
}

func TestALostNodeIsAnErrorNotAZero(t *testing.T) {
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "before"
run = "true"
checks = [{type = "exit"}]

[[steps]]
id = "during"
run = "ssh web1 true"
checks = [{type = "exit", title = "error: the node web1 stopped answering"}]

[[steps]]
id = "after"
run = "true"
checks = [{type = "exit", title = "error: the node web1 stopped answering"}]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		replay, err := nodetest.Grader(t, runtime, lab).Begin(t.Context(), grader.Submission{})
		if err != nil {
			t.Fatal(err)
		}
		defer replay.Close()
		replay.Advance(t.Context())
		_ = replay.Session().Node("web1").Close()
		replay.Advance(t.Context())
		replay.Advance(t.Context())
		nodetest.Expect(t, replay.Result())
		if status := replay.Result().Status; status != grader.Error {
			t.Errorf("the result is %s", status)
		}
	})
}

func TestRootOnAServerStaysInIt(t *testing.T) {
	onServers(t, webServer+`
[[steps]]
id = "confined"
run = "ssh web1 sudo bash < root.sh"
checks = [
  {type = "output", matches = '\Atried\n\z'},
  {type = "command", run = "ssh web1 cat /proc/self/oom_score_adj", stdout = "1000\n"}, # so the kernel's cap never ends the agent
  {type = "command", node = "web1", run = "cat /proc/1/comm; ls /sys/class/net; ip -o route | wc -l", stdout = "systemd\neth0\nlo\n1\n"},
]

[[steps]]
id = "limit"
run = "ssh web1 sudo tail /dev/zero"
checks = [{type = "exit", title = "fails: memory"}]

[[steps]]
id = "afterwards"
run = "ssh web1 true"
checks = [{type = "exit"}, {type = "service", node = "web1", name = "nginx"}]`,
		// It names each thing that it could do, and should not.
		"root.sh", `exec 2> /dev/null
			grep -qa -e '__agen[t]' -e '__sandbo[x]' /proc/[0-9]*/cmdline && echo "saw the agent"
			(: >> /.labctl/labctl) && echo "opened the binary"
			grep -q '^CapBnd:.00000000a04435fb$' /proc/self/status || grep CapBnd /proc/self/status
			mount -t tmpfs more /mnt && echo "mounted a disk"
			unshare --user true && echo "made a namespace"
			for file in /proc/sys/kernel/core_pattern /proc/sys/vm/swappiness /proc/sysrq-trigger; do [ -w $file ] && echo "may write $file"; done
			[ "$(cat /proc/1/cgroup | grep ^0::)" = 0::/init.scope ] || echo "sees cgroups above its own"
			find /dev -type b | grep . && echo "has a disk of the host"
			echo tried`)
}

func TestServersShareNothingWithTheHostOrEachOther(t *testing.T) {
	t.Setenv("LABCTL_TEST_SECRET", "host-environment")
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	lab := nodetest.Lab(t, webServer+fmt.Sprintf(`
[[steps]]
id = "mark"
run = "ssh web1 'ls /usr/mark /dev/shm/mark %s; sudo touch /usr/mark /dev/shm/mark; sudo systemd-run -q -u mark -p Type=exec sleep infinity'"
checks = [
  {type = "output", matches = '\A(ls: cannot access.*\n){3}\z'},
  {type = "service", node = "web1", name = "mark"},
  {type = "command", node = "web1", run = "pgrep -cx sleep", stdout = "1\n"},
  {type = "command", node = "web1", run = "env; cat /proc/[0-9]*/environ; true", lacks = "host-environment"},
]`, secret))
	nodetest.Each(t, func(t *testing.T, runtime string) {
		g := nodetest.Grader(t, runtime, lab)
		first, err := g.Begin(t.Context(), grader.Submission{})
		if err != nil {
			t.Fatal(err)
		}
		defer first.Close()
		first.Advance(t.Context())
		nodetest.Expect(t, first.Result())
		nodetest.Expect(t, g.Grade(t.Context(), grader.Submission{})) // while the first one's nodes still run
	})
}
