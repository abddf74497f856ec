package grader_test

import (
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

// The tests' servers have the packages of built-in labs, so that no more images are prepared for them.
const (
	webServer = `
[nodes.web1]
users = ["deploy"]
aliases = ["192.168.1.21"]
server = true
packages = ["haproxy", "nginx-light", "socat"]
`
	firewalledServer = `
[nodes.web1]
users = ["deploy"]
server = true
packages = ["firewalld"]
offers = ["nginx-light"]
`
)

// onServers grades a submission with an inventory on each runtime, and holds every check to its title.
func onServers(t *testing.T, text string, files ...string) {
	t.Helper()
	t.Parallel()
	lab := nodetest.Lab(t, strings.ReplaceAll(text, "\nrun = ", "\ntimeout = '2m'\nrun = "))
	files = append(files, "ansible.cfg", "[defaults]\ninventory = hosts\n", "hosts", "web1 ansible_user=deploy\n")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nodetest.Files(files...)))
	})
}

const unitsPlaybook = `
- hosts: all
  become: true
  tasks:
    - copy: {dest: "/etc/systemd/system/{{ item.key }}", content: "{{ item.value }}"}
      loop: "{{ units | dict2items }}"
      vars:
        units:
          greeter.service: |
            [Service]
            User=nobody
            ExecStart=/bin/sh -c 'while echo hello from greeter; do sleep 0.2; done'
            Restart=always
            [Install]
            WantedBy=multi-user.target
          hardened.service: |
            [Service]
            ExecStart=/bin/sleep infinity
            PrivateTmp=yes
            ProtectSystem=strict
            ProtectHome=yes
            NoNewPrivileges=yes
            StateDirectory=hardened
            PrivateUsers=yes
          dynamic.service: |
            [Service]
            ExecStart=/bin/sleep infinity
            DynamicUser=yes
          broken.service: |
            [Service]
            ExecStart=/bin/false
          tick.service: |
            [Service]
            Type=oneshot
            ExecStart=/bin/touch /run/ticked
          tick.timer: |
            [Unit]
            StartLimitIntervalSec=0
            [Timer]
            OnCalendar=*:*:0/3
            AccuracySec=1ms
            Persistent=true
            [Install]
            WantedBy=timers.target
    - systemd_service: {name: "{{ item }}", state: started, enabled: true, daemon_reload: true}
      loop: [greeter, tick.timer]
    - systemd_service: {name: hardened, state: started}
`

func TestAServerRunsUnitsTimersAndTheJournalAndReboots(t *testing.T) {
	onServers(t, webServer+`
[[steps]]
id = "units"
run = "ansible-playbook units.yml"
checks = [
  {type = "command", node = "web1", run = "systemctl is-system-running", stdout = "running\n"},
  {type = "service", node = "web1", name = "greeter", enabled = true, user = "nobody"},
  {type = "service", node = "web1", name = "hardened.service", enabled = false},
  {type = "service", node = "web1", name = "tick.timer", enabled = true},
  {type = "command", node = "web1", run = "until [ -e /run/ticked ]; do sleep 0.1; done; journalctl -u greeter -o cat", contains = "hello from greeter"},
]

[[steps]]
id = "again"
run = "ansible-playbook units.yml; ssh web1 'sudo logger noise; sleep 3'"
checks = [{type = "idempotent"}]

[[steps]]
id = "hidden-restart"
run = "ansible-playbook restart.yml"
checks = [{type = "idempotent", title = "fails: greeter"}, {type = "service", node = "web1", name = "greeter", restarted = true}]

[[steps]]
id = "outside-the-unit"
run = "ssh web1 'sudo systemctl start broken dynamic; until systemctl -q is-failed broken; do sleep 0.05; done; sudo systemctl stop nginx; sudo nginx'"
checks = [
  {type = "service", node = "web1", name = "dynamic", title = "error: DynamicUser"},
  {type = "service", node = "web1", name = "broken", title = "fails: not running"},
  {type = "service", node = "web1", name = "nginx", title = "fails: not running"},
]

[[steps]]
id = "reboot"
run = "date +%s > rebooted; ssh web1 'echo kept > kept; sudo hostnamectl set-hostname shop; sudo reboot'"
checks = [
  {type = "command", run = "up=$(ssh web1 cut -d. -f1 /proc/uptime) && ((up <= $(date +%s) - $(cat rebooted) + 3))"},
  {type = "command", run = "sleep 1; up=$(ansible all -i web1, -m setup | sed -n 's/.*uptime_seconds.: //p' | tr -d ,) && ((up > 0 && up <= $(date +%s) - $(cat rebooted) + 3))"},
  {type = "service", node = "web1", name = "greeter", restarted = true},
  {type = "service", node = "web1", name = "hardened", running = false},
  {type = "http", url = "http://web1/"},
  {type = "command", run = "ssh 192.168.1.21 'cat kept; hostname; sudo journalctl -q --list-boots | wc -l'", stdout = "kept\nshop\n2\n"},
]

[[steps]]
id = "power-off"
run = "ssh web1 sudo poweroff"
checks = [
  {type = "service", node = "web1", name = "greeter", running = false},
  {type = "file", node = "web1", path = "/home/deploy/kept"},
  {type = "command", run = "ssh -o ConnectTimeout=1 web1 true", code = 255},
]`, "units.yml", unitsPlaybook,
		"restart.yml", "- {hosts: all, become: true, tasks: [{command: systemctl restart greeter, changed_when: false}]}")
}

func TestSshdAndSudoDecideWhatAnsibleMayDo(t *testing.T) {
	onServers(t, webServer+`
[[steps]]
id = "wrong-key"
run = "ssh-keygen -q -t ed25519 -N '' -f other; ssh -i other -o IdentitiesOnly=yes web1 true"
checks = [{type = "exit", code = 255}, {type = "output", contains = "Permission denied (publickey"}]

[[steps]]
id = "one-command"
before = [{node = "web1", run = "echo 'deploy ALL=(root) NOPASSWD: /usr/bin/id' > /etc/sudoers.d/10-labctl"}]
run = "ssh web1 sudo -n id -un; ansible-playbook become.yml"
checks = [{type = "output", matches = '\Aroot$'}, {type = "task", node = "web1", outcome = "failed", message = "Missing sudo password"}]

[[steps]]
id = "password"
before = [{node = "web1", run = "echo 'deploy ALL=(ALL) ALL' > /etc/sudoers.d/10-labctl; echo deploy:right | chpasswd"}]
run = "ansible-playbook become.yml -e ansible_become_password=wrong; ansible-playbook become.yml -e ansible_become_password=right"
checks = [{type = "output", contains = "Incorrect sudo password"}, {type = "file", node = "web1", path = "/root/became"}]

[[steps]]
id = "flags"
run = '''
where() { ansible web1 -b -m shell -a 'echo "$PWD $HOME"' -e ansible_become_password=right -e "ansible_become_flags='$1'" | tail -1; }
echo "$(where '-H -S -n'), $(where -i), $(where -E)"
'''
checks = [{type = "output", contains = "/home/deploy /root, /root /root, /home/deploy /home/deploy"}]

[[steps]]
id = "garbage-for-a-key"
run = "ssh web1 'echo garbage > .ssh/authorized_keys'; ssh -i /nope web1 echo got in; ansible web1 -m ping -e ansible_password=right; ansible-playbook become.yml"
checks = [
  {type = "output", contains = ["pong", "Failed to connect to the host via ssh: deploy@web1: Permission denied (publickey,password)."], lacks = "got in"},
  {type = "recap", node = "web1", unreachable = 1},
  {type = "file", node = "web1", path = "/home/deploy/.ssh/authorized_keys", content = "garbage\n"},
]

[[steps]]
id = "no-sshd"
before = [{node = "web1", run = "systemctl stop ssh"}]
run = "ansible-playbook become.yml"
checks = [
  {type = "output", contains = "ssh: connect to host web1 port 22: Connection refused"},
  {type = "service", node = "web1", name = "ssh", running = false},
]`, "become.yml", "- {hosts: all, become: true, gather_facts: false, tasks: [{command: touch /root/became}]}")
}

func TestOffersInstallWithNoRouteOutAndAFirewallLocksOut(t *testing.T) {
	onServers(t, firewalledServer+`
[[steps]]
id = "offered"
run = "ansible web1 -b -m apt -a 'name=nginx-light update_cache=true'; ansible web1 -b -m apt -a name=haproxy"
checks = [
  {type = "package", node = "web1", name = "nginx-light"},
  {type = "output", contains = "No package matching 'haproxy' is available"},
  {type = "http", node = "web1", url = "http://localhost/"},
  {type = "http", url = "http://web1/", title = "fails: web1"},
]

[[steps]]
id = "locked-out"
run = "ssh web1 sudo firewall-cmd --remove-service=ssh; ansible web1 -m ping"
checks = [
  {type = "output", contains = ["UNREACHABLE", "ssh: connect to host web1 port 22: No route to host"]},
  {type = "service", node = "web1", name = "firewalld"},
  {type = "command", node = "web1", run = "firewall-cmd --query-service=ssh", code = 1},
]`)
}
