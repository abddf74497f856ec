package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"labctl/internal/node/cgroup"
	"labctl/internal/node/image"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

// imageLab is a shared folder that is also a lab, and an empty hand-in.
type imageLab struct {
	dir string
	env []string
}

// serverNode has the packages of built-in labs, so that no image is prepared for these tests alone.
const serverNode = "[nodes.web]\nserver = true\npackages = ['haproxy', 'nginx-light', 'socat']\n"

func newImageLab(t *testing.T, runtime, text string) *imageLab {
	t.Helper()
	nodetest.Need(t, runtime)
	nodetest.NeedImages(t, runtime, nodetest.Lab(t, text))
	l := &imageLab{dir: sharedFolder(t), env: os.Environ()}
	must(t, os.Mkdir(l.dir+"/empty", 0o755))
	l.write(t, text)
	return l
}

func (l *imageLab) write(t *testing.T, text string) {
	must(t, os.WriteFile(l.dir+"/lab.toml", []byte("format = 1\ntitle = 'Test'\n"+text), 0o644))
}

// ownCache gives the lab an empty cache.
func (l *imageLab) ownCache(t *testing.T) {
	l.env = append(l.env, "LABCTL_CACHE="+l.dir+"/cache")
	if os.Geteuid() != 0 {
		need.Missing(t, "needs root, to remove an unpacked image")
	}
}

func (l *imageLab) labctl(args ...string) *exec.Cmd {
	command := exec.Command(l.dir+"/labctl", args...)
	command.Dir, command.Env = l.dir, l.env
	return command
}

func (l *imageLab) grade(runtime string, more ...string) *exec.Cmd {
	return l.labctl(append([]string{"grade", ".", "empty", "--runtime", runtime}, more...)...)
}

func oneStep(run, checks string) string {
	return fmt.Sprintf("[[steps]]\nid = 'a'\ntimeout = '5m'\nrun = '''%s'''\nchecks = [%s]\n", run, checks)
}

func TestAnImageComesFromARegistryOrAnArchive(t *testing.T) {
	l := newImageLab(t, "sandbox", "[nodes.web]\nimage = 'default'\n"+oneStep("ssh web 'touch /usr/new && dpkg --version'", "{type = 'exit'}"))
	nodetest.Need(t, "docker")
	l.ownCache(t)
	archive := l.dir + "/node.tar"
	must(t, exec.Command(need.Program(t, "docker"), "save", "--output", archive, os.Getenv("LABCTL_IMAGE")).Run())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/node:1")
	must(t, err)
	saved, err := tarball.ImageFromPath(archive, nil)
	must(t, err)
	must(t, remote.Write(tag, saved))

	l.env = append(l.env, "LABCTL_IMAGE="+tag.String())
	expect(t, l.grade("sandbox"), 0, "Fetching the image", "1 of 1")
	server.Close()
	expect(t, l.grade("sandbox"), 0, "1 of 1")
	expect(t, l.grade("docker"), 0, "1 of 1")
	l.env = append(l.env, "LABCTL_IMAGE="+archive)
	expect(t, l.grade("sandbox"), 0, "Copying the image", "1 of 1")
}

func TestPrepareSurvivesAKillAndRecordsVersions(t *testing.T) {
	const node = "[nodes.web]\noffers = ['hello']\n"
	l := newImageLab(t, "sandbox", node+oneStep("ansible -i web, all -m apt -a name=hello", "{type = 'package', node = 'web', name = 'hello'}"))
	l.ownCache(t)
	prepare := func() *exec.Cmd { return l.labctl("prepare", ".", "--runtime", "sandbox") }
	killed := prepare()
	progress, err := killed.StderrPipe()
	must(t, err)
	must(t, killed.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.Contains(lines.Text(), "reading the package lists") {
			must(t, killed.Process.Kill())
		}
	}
	if killed.Wait() == nil {
		t.Fatal("prepare ended before it was killed")
	}

	var outputs [2]string
	var both sync.WaitGroup
	for i := range outputs {
		both.Go(func() { outputs[i], _ = outcome(prepare()) })
	}
	both.Wait()
	if all := outputs[0] + outputs[1]; strings.Count(all, "is ready") != 2 || strings.Count(all, "Preparing the node") != 1 {
		t.Fatalf("two at once should build one image:\n%s", all)
	}
	lock, err := os.ReadFile(l.dir + "/lab.lock")
	must(t, err)
	if !strings.Contains(string(lock), "\nhello = \"") || strings.Contains(string(lock), "/") {
		t.Errorf("the lock file should have versions, and no address:\n%s", lock)
	}
	if output, code := outcome(l.grade("sandbox")); code != 0 || strings.Contains(output, "lab.lock") {
		t.Errorf("the grade should pass with no note:\n%s", output)
	}
	must(t, os.WriteFile(l.dir+"/lab.lock", []byte("format = 1\r\n[nodes.web.offers]\r\nhello = '0.1'\r\n"), 0o644))
	expect(t, l.grade("sandbox"), 0, "1 of 1", "other versions than lab.lock records", "(not 0.1)")
	expect(t, prepare(), 0, "prepare --update")
	if output, _ := outcome(l.labctl("doctor")); !strings.Contains(output, " MB in "+l.dir+"/cache") || strings.Contains(output, " 0 MB") {
		t.Errorf("doctor should show the cache's size:\n%s", output)
	}
	must(t, os.WriteFile(l.dir+"/lab.lock", []byte("<<<<<<< HEAD\n"), 0o644))
	expect(t, l.grade("sandbox"), 3, "lab.lock:1", "prepare --update")
	expect(t, l.labctl("lint", "."), 2, "lab.lock:1")
}

func TestPackagesComeFromDnfToo(t *testing.T) {
	// The image's own rpmbuild makes a repository, in which app needs lib.
	const repository = `for spec in 'app 1.2 Requires:lib' 'lib 2.0' 'tool 3.0' 'other 4.0'; do
		  printf 'Name: %s\nVersion: %s\n%s\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\ns\n%%files\n' $spec > /tmp/spec
		  rpmbuild --quiet -bb --define '_rpmdir /repo' /tmp/spec
		done >&2; createrepo_c -q /repo >&2; tar -C /repo -c .`
	for backend, base := range map[string]string{"dnf4": "labctl-test:tools", "dnf5": "labctl-test:dnf5"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			l := newImageLab(t, "sandbox", "[nodes.web]\npackages = ['tool']\noffers = ['app']\n"+oneStep(
				`for name in app other; do ansible -i web, all -m dnf -a "name=$name use_backend=`+backend+`"; done`,
				`{type = 'package', node = 'web', name = 'tool', version = '3.0-1'}, {type = 'package', node = 'web', name = 'app', version = '1.*'},
				{type = 'package', node = 'web', name = 'lib'}, {type = 'package', node = 'web', name = 'other', absent = true}`))
			if exec.Command(need.Program(t, "docker"), "image", "inspect", base).Run() != nil {
				need.Missing(t, "needs the image %s: see docs/contributing.md", base)
			}
			l.ownCache(t)
			server := httptest.NewServer(http.FileServer(http.Dir(l.dir + "/repo")))
			defer server.Close()
			build := exec.Command("sh", "-ec", `mkdir repo; docker run --rm --network none "$1" sh -ec "$2" | tar -C repo -x
				id=$(docker create --network none "$1" sh -ec "$3"); trap 'docker rm $id' EXIT; docker start --attach $id; docker commit $id "$4"`,
				"sh", base, repository, `mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 1 > /etc/dnf/vars/releasever
				printf '[test]\nname=test\ngpgcheck=0\nbaseurl=`+server.URL+`\n' > /etc/yum.repos.d/test.repo`, base+"-with-repository")
			build.Dir = l.dir
			expect(t, build, 0, "sha256:")
			t.Cleanup(func() { _ = exec.Command("docker", "rmi", base+"-with-repository").Run() })
			l.env = append(l.env, "LABCTL_IMAGE="+base+"-with-repository")
			expect(t, l.labctl("prepare", ".", "--runtime", "sandbox"), 0, "is ready")
			server.Close()
			expect(t, exec.Command("cat", l.dir+"/lab.lock"), 0, `tool = "3.0-1"`, `app = "1.2-1"`, `lib = "2.0-1"`)
			expect(t, l.grade("sandbox"), 0, "4 of 4")
		})
	}
}

// cgroupsOf lists the cgroups that a labctl has made for its servers.
func cgroupsOf(t *testing.T, pid int) (found []string) {
	parent, err := cgroup.Find()
	must(t, err)
	for _, pattern := range parent.Paths(fmt.Sprintf("labctl-%d-*", pid)) {
		matches, _ := filepath.Glob(pattern)
		found = append(found, matches...)
	}
	return found
}

func TestAServerIsCappedAndEndsWithAKilledLabctl(t *testing.T) {
	nodetest.Each(t, func(t *testing.T, runtime string) {
		marker := fmt.Sprint("daemon-", runtime, os.Getpid())
		l := newImageLab(t, runtime, "limits = {memory = '256MB', disk = '64MB'}\n"+serverNode+
			oneStep(`ssh web 'systemd-run bash -c "sleep 300; :" daemon-$(echo `+marker[len("daemon-"):]+`)'; sleep 300`, "{type = 'exit'}"))
		expect(t, l.labctl("prepare", ".", "--runtime", runtime), 0, "is ready")
		command := l.grade(runtime)
		must(t, command.Start())
		defer func() { _ = command.Process.Kill() }()
		eventually(t, "the unit's start", func() bool { return len(processesWith(marker)) > 0 })
		cgroups := func() []string {
			if runtime == "docker" {
				return nil // they are the engine's
			}
			return cgroupsOf(t, command.Process.Pid)
		}
		if parent, _ := cgroup.Find(); runtime == "sandbox" && parent.CapsMemory() {
			made := cgroups()
			caps := exec.Command("sh", "-c", "cat memory.max || cat memory.limit_in_bytes")
			caps.Dir = made[len(made)-1]
			expect(t, caps, 0, fmt.Sprint((2*256+128+64)<<20))
		}
		familyEnded := followFamily(command.Process.Pid)
		must(t, command.Process.Kill())
		_ = command.Wait()
		eventually(t, "the end of every process and cgroup", func() bool {
			return familyEnded() && len(processesWith(marker))+len(cgroups()) == 0
		})
	})
}

func TestAnOrdinaryUsersServerNeedsADelegatedCgroup(t *testing.T) {
	l := newImageLab(t, "sandbox", serverNode+"users = ['deploy']\n"+oneStep("ssh web sudo systemctl restart nginx", "{type = 'service', node = 'web', name = 'nginx', restarted = true}"))
	if os.Geteuid() != 0 {
		need.Missing(t, "needs root, to become another user")
	}
	expect(t, l.labctl("prepare", ".", "--runtime", "sandbox"), 0, "is ready")
	archives, err := image.CacheDir(image.ArchivesDir)
	must(t, err)
	parent, err := cgroup.Find()
	must(t, err)
	delegated := filepath.Join(parent.Unified, filepath.Base(l.dir))
	must(t, os.Mkdir(delegated, 0o755))
	t.Cleanup(func() { must(t, cgroup.Remove(delegated)) })
	// The machine's own ranges and device stay as they are: these mounts are in a namespace.
	asNobody := func(prelude string, args ...string) *exec.Cmd {
		command := exec.Command("unshare", append([]string{"--mount", "sh", "-ec", `echo 65534:300000:65536 > ranges
			mount --bind ranges /etc/subuid; mount --bind ranges /etc/subgid
			mount -t tmpfs -o mode=755 net /dev/net; mknod -m 666 /dev/net/tun c 10 200
			` + prelude + `
			exec setpriv --reuid 65534 --regid 65534 --clear-groups ./labctl "$@"`, "sh"}, args...)...)
		command.Dir, command.Env = l.dir, append(l.env, "LABCTL_CACHE="+l.dir+"/cache", "CGROUP="+delegated)
		return command
	}
	must(t, exec.Command("sh", "-ec", `mkdir "$2"; cp -R "$1" "$2"; chown -R 65534 "$2"`, "sh", archives, l.dir+"/cache").Run())
	grade := []string{"grade", ".", "empty", "--runtime", "sandbox"}
	expect(t, asNobody("", append(grade, "--format", "json")...), 3, "systemd-run --user --scope -p Delegate=yes", `"status":"error"`)
	expect(t, asNobody("chmod 600 /dev/net/tun", append(grade, "--lang", "ja")...), 3, "/dev/net/tun が必要です")
	expect(t, asNobody(`chown -R 65534 "$CGROUP"; echo $$ > "$CGROUP/cgroup.procs"`, grade...), 0, "1 of 1")
}
