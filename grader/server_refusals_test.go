package grader_test

import (
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestWhatAServerCannotDoCostsNoPoints(t *testing.T) {
	onServers(t, webServer+`
[[steps]]
id = "own-fault"
run = "ssh web1 sudo systemd-run --unit broken --wait false"
checks = [{type = "http", url = "http://web1:8080/", title = "fails: web1"}]

[[steps]]
id = "no-user-manager"
run = "ansible web1 -m systemd_service -a 'scope=user daemon_reload=true'"
checks = [{type = "exit", title = "error: libpam-systemd"}]

[[steps]]
id = "dynamic-user"
run = "ssh web1 sudo systemd-run --unit shop -p DynamicUser=yes -p ExecStartPre=/bin/true socat tcp-listen:8080 /dev/null"
checks = [{type = "http", url = "http://web1:8080/", title = "error: shop.service on web1 needs mounts"}]

[[steps]]
id = "restarting"
run = "ssh web1 'sudo systemctl reset-failed; sudo systemd-run --unit again -p DynamicUser=yes -p Restart=always -p RestartSec=1h sleep 1h; until systemctl status again | grep -q 226/; do sleep 0.1; done'"
checks = [{type = "http", url = "http://web1:8080/", title = "error: again.service"}]

[[steps]]
id = "beside-the-point"
run = "true"
checks = [{type = "http", url = "http://web1/"}]`)
}

func TestAServerHonoursTheInterpreterAndSSHRetries(t *testing.T) {
	onServers(t, webServer+`
[[steps]]
id = "interpreter"
run = '''
ansible web1 -m ping -e ansible_python_interpreter=/usr/bin/python
ANSIBLE_PYTHON_INTERPRETER=/bin/false ansible web1 -m copy -a 'dest=made content=x'
ansible web1 -m raw -a 'echo raw ran' -e ansible_python_interpreter=/usr/bin/python
ansible web1 -m ping -e ansible_python_interpreter=$(ssh web1 readlink -f /usr/bin/python3)
'''
checks = [
  {type = "output", contains = ["The module interpreter '/usr/bin/python' was not found.", '"rc": 127', "No start of json char found", "raw ran", "pong"]},
  {type = "command", node = "web1", run = "test -e /home/deploy/made", code = 1},
]

[[steps]]
id = "retries"
run = '''
# The proxy lets only every third login through.
echo 'echo >> tries; (($(wc -l < tries) % 3)) || exec ssh -o ProxyCommand=none -W localhost:22 deploy@web1' > proxy
export ANSIBLE_SSH_ARGS="-o 'ProxyCommand=bash proxy'"
ANSIBLE_SSH_RETRIES=1 ansible web1 -m ping; echo "one retry: $? after $(wc -l < tries)"; rm tries
ansible web1 -m ping -e ansible_ssh_retries=5; echo "five: $? after $(wc -l < tries)"
'''
checks = [{type = "output", contains = ["one retry: 4 after 2", "five: 0 after 3"]}]

[[steps]]
id = "network-settings"
run = "ssh web1 'cd /proc/sys/net/ipv4; cat ip_forward conf/all/rp_filter ping_group_range' | xargs"
checks = [{type = "output", contains = "0 0 0 65535"}]`)
}

func TestANodeThatIsNoServerTakesAnyInterpreter(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	nodetest.Expect(t, nodetest.Grade(t, "sandbox", nodetest.Lab(t, `
[nodes.web1]
[[steps]]
id = "ping"
run = "ansible web1,localhost -i web1, -m ping -e ansible_python_interpreter=/usr/bin/python3.11"
checks = [{type = "exit"}]`), nil))
}
