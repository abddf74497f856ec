package grader_test

import (
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestOneEngineProcessServesCommandsAsIfEachWereNew(t *testing.T) {
	lab := nodetest.Lab(t, `
[[steps]]
id = "commands"
run = '''
pid() { ansible localhost -m shell -a 'echo $PPID' | tail -1; }
say() { ansible localhost -m debug -a "msg={{ $1 }}" 2> /dev/null | grep -o '"msg.*'; }
[ "$(pid)" = "$(pid)" ] && echo reused
ONCE=1 say "lookup('env', 'ONCE')"; say "lookup('env', 'ONCE')"
(cd /tmp; say "lookup('pipe', 'pwd')"); say "lookup('pipe', 'pwd')"
(umask 077; ansible localhost -m copy -a 'dest=private content=x'); ansible localhost -m copy -a 'dest=public content=x'
ansible-playbook missing.yml; echo "status $?"
kill -9 "$(pid)"; say "'after a kill'"
'''
checks = [
  {type = "output", contains = ["reused\n\"msg\": \"1\"\n\"msg\": \"\"\n\"msg\": \"/tmp\"\n\"msg\": \"/workspace\"\n", "status 1\n", "after a kill"]},
  {type = "file", path = "private", mode = "0600"},
  {type = "file", path = "public", mode = "0644"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nil)) })
}

func TestJQCarriesNothingOverToTheNextCall(t *testing.T) {
	lab := nodetest.Lab(t, `
[[steps]]
id = "calls"
checks = [
  {type = "command", run = "echo '\"a\"' | jq -Cr . | jq -R . >/dev/null; echo '\"a\"' | jq .", stdout = "\"a\"\n"},
  {type = "command", run = "A=1 jq -n env.A; jq -n env.A", stdout = "\"1\"\nnull\n"},
  {type = "command", run = "echo 1 > /tmp/n; (cd /tmp; jq . n); jq . n 2>/dev/null || echo none", stdout = "1\nnone\n"},
  {type = "command", run = "jq -ne false; echo $?; jq -n '1 | halt_error(7)'; echo $?; jq -n 2; echo $?", stdout = "false\n1\n7\n2\n0\n"},
  {type = "command", run = "jq -n 'repeat(1)' | head -1; jq -cn --slurpfile a <(echo 3) '$a'", stdout = "1\n[3]\n"},
  {type = "command", run = "timeout 0.3 jq -n 'last(repeat(1))'; echo $?; jq -n 4", stdout = "124\n4\n"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nil))
	})
}

func TestAnEngineStartsTheSameWithoutBash(t *testing.T) {
	// Quotes leave a command to bash.
	lab := nodetest.Lab(t, `
[[steps]]
id = "bash"
run = "ansible-playbook 'look.yml' -e to=bash"
checks = [{type = "exit", code = 2}, {type = "command", run = "grep -c '^launchers=1$' bash", stdout = "1\n"}]
[[steps]]
id = "direct"
run = "ansible-playbook look.yml -e to=direct"
checks = [
  {type = "exit", code = 2},
  {type = "recap", node = "control", failed = 1},
  {type = "output", contains = ["PLAY RECAP", "[WARNING]"]},
  {type = "command", run = "grep -qx PWD=/workspace direct && sed s/launchers=0/launchers=1/ direct | diff bash - && ! cmp -s bash direct"},
]
[[steps]]
id = "lines"
run = "ansible-playbook look.yml -e to=first\nansible-playbook look.yml -e to=second\nansible-inventory --graph"
checks = [
  {type = "exit", code = 0},
  {type = "output", matches = '(?s)PLAY RECAP.*PLAY RECAP.*@all'},
  {type = "command", run = "cmp direct first && cmp direct second"},
]
[[steps]]
id = "slow-lines"
timeout = "1s"
run = "ansible localhost -m wait_for -a timeout=600\nansible-playbook look.yml -e to=late"
checks = [{type = "exit", title = "fails: time limit"}]
[[steps]]
id = "after-the-limit"
checks = [{type = "command", run = "test ! -e late"}]
[[steps]]
id = "shut-out"
before = [{run = "chmod 0 /workspace"}]
run = "ansible-playbook look.yml"
checks = [{type = "exit", title = "fails: permission denied"}]`)
	files := nodetest.Files("look.yml", `
- hosts: localhost
  gather_facts: false
  tasks:
    - copy:
        dest: "{{ to }}"
        content: |
          {{ lookup('pipe', 'env | sort; umask; id; pwd') }}
          {{ lookup('env', 'SHLVL', '_', 'PWD', 'OLDPWD') }}
          launchers={{ lookup('pipe', 'cat /proc/[0-9]*/comm 2>/dev/null | grep -c ^ansible; true') }}
    - fail:`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, files)) })
}
