package grader_test

import (
	"os"
	"testing"

	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

func needTUN(t *testing.T) {
	t.Helper()
	device, err := os.OpenFile("/dev/net/tun", os.O_RDWR, 0)
	if err != nil {
		need.Missing(t, "needs /dev/net/tun: %v", err)
	}
	_ = device.Close()
}

func TestAPrivateNetworkJoinsTheNodesAndNothingElse(t *testing.T) {
	// Perl is in the default image and on most hosts, though not on a sandbox's PATH.
	lab := nodetest.Lab(t, `
network = true
[nodes.db]
aliases = ["db.example.test"]
[nodes.web]

[[steps]]
id = "talk"
before = [{node = "db", run = '''
/usr/bin/perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => 5432, Listen => 5); exit if fork; while ($c = $s->accept) { print $c "x" x 300000; close $c }'
'''}]
run = "wc -c < /dev/tcp/db/5432; ssh web 'wc -c < /dev/tcp/db.example.test/5432'; : < /dev/tcp/web/5432"
checks = [
  {type = "output", contains = ["300000\n300000\n", "Connection refused"]},
  {type = "command", node = "web", run = "tail -n +2 /proc/net/route | cut -f 2,3,8", stdout = "000012C6\t00000000\t0000FFFF\n"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		if runtime == "sandbox" {
			need.Program(t, "/usr/bin/perl")
			needTUN(t)
		}
		nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nil))
	})
}
