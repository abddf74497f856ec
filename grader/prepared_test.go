package grader_test

import (
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
)

func TestSetupRunsOnceAndItsFilesAreKept(t *testing.T) {
	const text = `
[nodes.web]
users = ["deploy"]
files = "web"
setup = """
useradd -m app; install -o app -m 4750 /opt/given /srv/made; ln -s made /srv/link; rm /etc/shells
cat /proc/sys/kernel/random/uuid > /srv/once; touch -d 2001-01-01 /srv/made /run/gone; setsid sleep 300 &
"""

[[steps]]
id = "look"
run = "ssh web cat /srv/once"
checks = [
  {type = "file", node = "web", path = "/srv/link", owner = "app", mode = "4750", content = "given"},
  {type = "file", node = "web", path = "/etc/shells", kind = "absent"},
  {type = "file", node = "web", path = "/run/gone", kind = "absent"},
  {type = "command", node = "web", run = "date -r /srv/made +%Y; cat /proc/[0-9]*/comm", contains = "2001", lacks = "sleep"},
]`
	nodetest.Each(t, func(t *testing.T, runtime string) {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		var stamps []string
		for _, extra := range []string{"", "", "changed"} {
			result := nodetest.Grade(t, runtime, nodetest.Lab(t, text, "web/opt/given", "given", "web/opt/extra", extra), nil)
			nodetest.Expect(t, result)
			stamps = append(stamps, result.Steps[0].Output)
		}
		if stamps[0] != stamps[1] || stamps[1] == stamps[2] {
			t.Errorf("setup should run for the first and the third replay only, and left %q", stamps)
		}
	})
}

func TestAFailedSetupIsAnError(t *testing.T) {
	nodetest.Need(t, "sandbox")
	lab := nodetest.Lab(t, "[nodes.web]\nsetup = 'echo why; false; true'\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	if result := nodetest.Grade(t, "sandbox", lab, nil); result.Status != grader.Error || !strings.Contains(result.Message, "web: its setup in lab.toml exited with 1:\nwhy") {
		t.Errorf("got %s: %s", result.Status, result.Message)
	}
}
