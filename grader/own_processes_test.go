package grader_test

import (
	"testing"

	"labctl/internal/testing/nodetest"
)

// Each account needs a worker of its own, and twenty of those are more than these limits allow.
func TestLabctlsOwnProcessesCostNoPoints(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, twoNodes+`
[limits]
memory = "32MB"
processes = 32

[[steps]]
id = "many-accounts"
run = "ansible-playbook -i hosts site.yml"
timeout = "2m"
checks = [
  {type = "exit"},
  {type = "file", node = "web1", path = "/tmp/user20", owner = "user20"},
  {type = "command", node = "web1", run = "until test $(grep -la '__too[l]' /proc/[0-9]*/cmdline | wc -l) -le 6; do sleep 0.05; done"},
]`)
	files := nodetest.Files("hosts", inventory, "site.yml", `
- hosts: web[0]
  gather_facts: false
  become: true
  tasks:
    - shell: for i in $(seq 20); do echo user$i:x:$((2000 + i)):100::/:/bin/sh; done >> /etc/passwd
    - copy: {content: mine, dest: "/tmp/user{{ item }}"}
      become_user: "user{{ item }}"
      loop: "{{ range(1, 21) | list }}"
`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, files)) })
}
