package grader_test

import (
	"testing"

	"labctl/internal/nodetest"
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
