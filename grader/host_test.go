package grader_test

import (
	"testing"

	"labctl/internal/testing/nodetest"
	"labctl/runner/machine"
)

func TestANodeIsTheSameOnEveryHost(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
[nodes.web1]
[[steps]]
id = "look"
run = "true"
checks = [
  {type = "command", node = "web1", run = "for sh in sh /bin/sh /usr/bin/sh; do $sh -c 'source /dev/null' 2>/dev/null; echo $?; done", stdout = "127\n127\n127\n"},
  {type = "command", node = "web1", run = "awk -W version 2>/dev/null | head -c 4; /usr/bin/awk -W version 2>/dev/null | head -c 4", stdout = "mawkmawk"},
  {type = "command", node = "web1", run = "PATH=/usr/bin:/bin:/usr/sbin:/sbin; for c in python3 git gcc curl make; do type -P $c; done; type -P cat", stdout = "/usr/bin/cat\n"},
  {type = "command", node = "web1", run = "umask; date +%Z; printf 'é' | wc -m; printf 'b\\nB\\na\\n' | sort | tr -d '\\n'", stdout = "0022\nUTC\n1\nBab"},
  {type = "command", node = "web1", run = "TZ=Asia/Tokyo date -d @0 +%H; locale -a | xargs; cat /proc/sys/net/ipv4/ip_unprivileged_port_start", stdout = "09\nC C.utf8 POSIX\n1024\n"},
  {type = "command", node = "web1", run = "useradd -m -G audio,plugdev bob && echo bob:secret | chpasswd && grep -c '^bob:[$].*:0:99999:7:' /etc/shadow; ls -A ~bob", stdout = "1\n.bash_logout\n.bashrc\n.profile\n"},
  {type = "command", node = "web1", run = "stat -c '%G %a' /etc/shadow /var/mail; ls -d /usr/share/doc/git /etc/alternatives/editor; mkdir /usr/share/nginx && echo made", stdout = "shadow 640\nmail 2775\nmade\n"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, nil)
		if differences := machine.ExamineHost("/").Differences; runtime == "sandbox" && len(differences) > 0 {
			if len(result.Notes) != len(differences) {
				t.Errorf("the host differs by %v, and the result notes %v", differences, result.Notes)
			}
			return
		}
		nodetest.Expect(t, result)
	})
}
