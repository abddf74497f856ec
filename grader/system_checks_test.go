package grader_test

import (
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

func TestUserAndPackageChecks(t *testing.T) {
	lab := nodetest.Lab(t, `
[nodes.web]
files = "node"
setup = "useradd --system --uid 321 --gid staff --groups adm --home-dir /srv/app --shell /bin/false app"

[[steps]]
id = "look"
checks = [
  {type = "user", node = "web", name = "app", uid = 321, system = true, group = "staff", groups = ["adm", "staff"], lacks_groups = "sudo", home = "/srv/app", shell = ["/usr/sbin/nologin", "/bin/false"]},
  {type = "user", node = "web", name = "ap", absent = true},
  {type = "user", node = "web", name = "ap", title = "fails: The user ap on web does not exist."},
  {type = "user", node = "web", name = "app", absent = true, title = "fails: should be absent"},
  {type = "user", node = "web", name = "app", uid = 5, group = "adm", title = "fails: should have uid 5, but has 321. The user app on web should have the primary group adm, but has staff"},
  {type = "user", node = "web", name = "app", system = false, title = "fails: should not be a system account"},
  {type = "user", node = "web", name = "app", groups = "sudo", lacks_groups = "adm", title = "fails: should be in the group sudo, but is not. The user app on web should not be in the group adm"},
  {type = "user", node = "web", name = "app", shell = "/bin/sh", secret = true, title = "fails: web should not have the shell /bin/false."},
  {type = "package", node = "web", name = "shop", version = "1:1.2-*", held = true},
  {type = "package", node = "web", name = "shop", version = "1:1.2", held = false, title = "fails: should have version 1:1.2, but has 1:1.2-3. The package shop on web should not be on hold"},
  {type = "package", node = "web", name = "shop", absent = true, title = "fails: should be absent, but version 1:1.2-3 is installed"},
  {type = "package", node = "web", name = "gone", absent = true},
  {type = "package", node = "web", name = "gone", title = "fails: is not installed"},
  {type = "package", node = "web", name = "quoted", absent = true},
  {type = "package", node = "web", name = "broken", title = "fails: is only half-configured"},
]

[[steps]]
id = "no-dpkg"
before = [{node = "web", run = "rm /var/lib/dpkg/status"}]
checks = [{type = "package", node = "web", name = "shop", absent = true, title = "error: an image with dpkg"}]`,
		"node/var/lib/dpkg/status", `Package: shop
Status: deinstall ok config-files
Architecture: i386
Version: 0.9

Package: shop
Status: hold ok installed
Version: 1:1.2-3
Description: a shop
 Package: quoted

Package: gone
Status: deinstall ok config-files
Version: 1

Package: broken
Status: install ok half-configured
Version: 1
`)
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nil)) })
}

// webService listens as nobody. It logs each request to a file that it holds open and to one that it
// opens each time, and counts them in a third.
const webService = `#!/usr/bin/perl
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalPort => 8080, Listen => 5, ReuseAddr => 1) or die $!;
open my $held, '>>', '/var/log/app/held.log' or die $!;
open my $count, '>', '/var/tmp/count' or die $!;
$_->autoflush for $held, $count;
if (my $pid = fork) { print $pid; exit }
open STDOUT, '>', '/dev/null';
my %answers = (
  '/' => "HTTP/1.1 200 OK\r\nX-Colour: dark red\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nhel\r\n3\r\nlo\n\r\n0\r\n\r\n",
  '/moved?a=1' => "HTTP/1.0 302 Found\r\nLocation: /\r\n\r\n", '/short' => "HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\nab", '/ssh' => "SSH-2.0\r\n");
while (my $client = $server->accept) {
  my (undef, $path) = split ' ', scalar <$client>;
  while (<$client>) { last unless /\S/ }
  open my $each, '>>', '/var/log/app/each.log';
  print $_ "$path\n" for $held, $each;
  close $each;
  seek $count, 0, 0;
  print $count ++$requests;
  print $client $answers{$path};
}
`

const initScript = `#!/bin/bash
case $1 in
start) cd /; install -d -o nobody /var/log/app; sudo -u nobody /usr/local/bin/appd > /tmp/pid 2> /dev/null; mv /tmp/pid /run/app.pid ;;
stop) pid=$(cat /run/app.pid); kill "$pid"; while [ -e "/proc/$pid" ]; do sleep 0.01; done ;;
status) echo "app is running" ;;
esac
`

// serviceLab tries steps on a node, web, whose service the first step starts.
func serviceLab(t *testing.T, head, steps string, files ...string) {
	t.Helper()
	lab := nodetest.Lab(t, head+`
[nodes.web]
files = "node"
[[steps]]
id = "start"
run = "ssh web /etc/init.d/app start"
timeout = "2m"
checks = [{type = "service", node = "web", name = "app", restarted = true, user = "nobody", enabled = false}]
`+steps, "node/usr/local/bin/appd", webService, "node/etc/init.d/app", initScript, "node/var/lib/apt/lists/old", "",
		"node/usr/local/bin/visit", "#!/bin/bash\nexec 3<> /dev/tcp/127.0.0.1/8080; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3\n",
		"node/usr/local/bin/note", "#!/bin/sh\necho noted >> \"/var/log/$1\"\n")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		if runtime == "sandbox" {
			need.Program(t, "/usr/bin/perl")
		}
		if runtime == "sandbox" && lab.Network {
			needTUN(t)
		}
		result := nodetest.Grade(t, runtime, lab, nodetest.Files(files...))
		if result.Status == grader.Error {
			t.Error(result.Message)
		}
		nodetest.Expect(t, result)
	})
}

func TestServiceAndHTTPChecks(t *testing.T) {
	serviceLab(t, "network = true", `
[[steps]]
id = "ask"
run = "ssh web 'mkdir -p /etc/rc2.d; ln -s ../init.d/app /etc/rc2.d/S01app; cp /run/app.pid /srv/pid'"
checks = [
  {type = "service", node = "web", name = "app", restarted = false, enabled = true, process = 'perl .*/appd$'},
  {type = "service", node = "web", name = "appd"},
  {type = "service", node = "web", name = "other", pid_file = "/srv/pid"},
  {type = "service", node = "web", name = "other", process = "bin/appd"},
  {type = "service", node = "web", name = "other", running = false},
  {type = "service", node = "web", name = "app", process = "nginx", title = "fails: The service app on web is not running."},
  {type = "service", node = "web", name = "app", restarted = true, title = "fails: is still the same process"},
  {type = "service", node = "web", name = "app", running = false, title = "fails: should be stopped"},
  {type = "service", node = "web", name = "app", user = "root", enabled = false, title = "fails: should have the user root, but has nobody. The service app on web should not be enabled"},
  {type = "http", node = "web", url = "http://localhost:8080", content = "hello\n", headers = {x-colour = "red"}},
  {type = "http", url = "http://web:8080/moved?a=1", status = 302},
  {type = "http", url = "http://web:8080/moved?a=1", title = "fails: should have the status 200, but has 302"},
  {type = "http", url = "http://web:8080/", contains = "bye", title = 'fails: The body from GET http://web:8080/ should contain "bye", but is "hello\n"'},
  {type = "http", url = "http://web:8080/", headers = {Server = ""}, title = "fails: got no Server header"},
  {type = "http", url = "http://web:8080/short", contains = "ab", title = "fails: ends early"},
  {type = "http", url = "http://web:8080/ssh", title = "fails: is not HTTP"},
  {type = "http", url = "http://web:8080/silent", title = "fails: the connection was closed"},
  {type = "http", url = "http://127.0.0.1:8080/", title = "fails: nothing listens on that port"},
]

[[steps]]
id = "restart"
run = "ssh web '/etc/init.d/app stop; /etc/init.d/app start'"
checks = [
  {type = "service", node = "web", name = "app", restarted = true},
  {type = "service", node = "web", name = "app", restarted = false, since = "start", title = "fails: should have kept running since the step start, but was restarted"},
]

[[steps]]
id = "stale-pid-file"
run = "ssh web /etc/init.d/app stop"
checks = [{type = "service", node = "web", name = "app", title = "fails: is not running"}]

[[steps]]
id = "slow"
run = "ssh web \"setsid -f sh -c 'sleep 0.3; /etc/init.d/app start' > /dev/null 2>&1\""
checks = [{type = "http", url = "http://web:8080/", wait = 60}]`)
}

func TestIdempotentKnowsServicesFromTasks(t *testing.T) {
	var steps strings.Builder
	var files []string
	const detach = "setsid -f /usr/bin/perl -e 'sleep 600' > /dev/null 2>&1; until grep -qa '^/usr/bin/perl.-e.sleep' /proc/[0-9]*/cmdline; do sleep 0.01; done; sleep 0.3"
	for _, c := range []struct{ id, command, keys string }{
		{"own-logs", "visit; tail /var/log/app/held.log", ""},
		{"package-cache", "mkdir -p /var/lib/apt/lists /var/cache/apt; date > /var/lib/apt/lists/x; date > /var/cache/apt/pkgcache.bin", ""},
		{"append", "visit; echo x >> /var/log/app/held.log", `, title = "fails: /var/log/app/held.log got different content"`},
		{"append-by-program", "note app/each.log", `, title = "fails: /var/log/app/each.log got different content"`},
		{"another-log", "visit; note deploy.log", `, title = "fails: changed web. /var/log/deploy.log was created."`},
		{"emptied-log", "visit; truncate -s 0 /var/log/app/held.log", `, title = "fails: held.log got different content"`},
		{"restart", "/etc/init.d/app stop; /etc/init.d/app start", `, title = 'fails: The service app was restarted. The task "Quiet" has a changed_when'`},
		{"allowed", "/etc/init.d/app stop; /etc/init.d/app start", `, ignore = ["app.pid", "/var/tmp/count"]`},
		{"stop", "/etc/init.d/app stop", `, title = "fails: The service app was stopped"`},
		{"again", "/etc/init.d/app start", `, title = "fails: The service app was started"`},
		{"second-copy", detach, `, rerun = true, title = "fails: was started a second time"`},
	} {
		steps.WriteString("[[steps]]\nid = '" + c.id + "'\nrun = 'ansible-playbook -i web, " + c.id + ".yml'\nchecks = [{type = 'idempotent'" + c.keys + "}]\n")
		files = append(files, c.id+".yml", play("  - name: Quiet\n    changed_when: false\n    shell: |\n      "+c.command))
	}
	serviceLab(t, "", steps.String(), files...)
}

func TestInstallingOnTheSandboxCannotBeGraded(t *testing.T) {
	nodetest.Need(t, "sandbox")
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "install"
run = "ansible all -i hosts -b -m apt -a name=nginx"
checks = [{type = "exit", title = 'error: packages, offers or image = "default"'}]`)
	nodetest.Expect(t, nodetest.Grade(t, "sandbox", lab, nodetest.Files("hosts", inventory)))
}
