package boot

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/moby/go-archive"
	"golang.org/x/sys/unix"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
)

// layOverlay covers the node's disk, at newRoot, with an overlay of that disk on an image.
func layOverlay(image mount) (*agent.Overlay, error) {
	image.at = "/lower"
	err := errors.Join(image.attach(), os.Mkdir(newRoot+"/upper", 0o755), os.Mkdir(newRoot+"/work", 0o700), makeDev(newRoot))
	if err != nil {
		return nil, err
	}
	layers, err := agent.OpenOverlay(newRoot+"/lower", newRoot+"/upper")
	if err != nil {
		return nil, err
	}
	// systemd takes these for its own unless each is a mount.
	var own []mount
	for _, dir := range []string{"/dev", "/dev/shm"} {
		m, err := cloneTree(newRoot+dir, dir, 0)
		if err != nil {
			return nil, err
		}
		own = append(own, m)
	}
	options := fmt.Sprintf("userxattr,lowerdir=%[1]s/lower,upperdir=%[1]s/upper,workdir=%[1]s/work", newRoot)
	if err := unix.Mount("overlay", newRoot, "overlay", 0, options); err != nil {
		return nil, fmt.Errorf("mounting an overlay on the image: %w", err)
	}
	return layers, errors.Join(own[0].attach(), own[1].attach(), os.MkdirAll(newRoot+wire.OwnDir, 0o755))
}

// nameMachine writes the files that an image leaves to its runtime. The agent fills /etc/hosts.
func nameMachine(hostname string) error {
	var errs []error
	for path, text := range map[string]string{"/etc/hostname": hostname + "\n", "/etc/resolv.conf": "", "/etc/hosts": ""} {
		_ = os.Remove(path) // it may be a link
		errs = append(errs, os.WriteFile(path, []byte(text), 0o644))
	}
	return errors.Join(errs...)
}

// probeSelf shows that labctl starts in the image, which a build with cgo does only if the image's libc suits it.
func probeSelf() error {
	const nobody = 65534
	probe := exec.Command(wire.Binary, wire.ProbeArg)
	probe.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := probe.CombinedOutput(); err != nil {
		return fmt.Errorf("this labctl does not start in the image (%w %s); use a released one, or build it with CGO_ENABLED=0", err, output)
	}
	return nil
}

// ImageRoot is the folder that Unpack makes, and Discard removes.
const ImageRoot = "root"

// Unpack writes the tar archive on standard input to ImageRoot in the working directory. It runs in a
// user namespace with a node's ids, so that the files get the owners that a node will see.
func Unpack([]string) int {
	return asNodeRoot(func() error {
		// Within the folder no link of the archive's can lead out of it.
		if err := errors.Join(os.Mkdir(ImageRoot, 0o755), syscall.Chroot(ImageRoot), os.Chdir("/")); err != nil {
			return err
		}
		if err := archive.UntarUncompressed(os.Stdin, "/", &archive.TarOptions{InUserNS: true, BestEffortXattrs: true}); err != nil {
			return err
		}
		errs := []error{os.Chmod("/", 0o755), os.RemoveAll("/.dockerenv")}
		for _, dir := range []string{"/dev", "/proc", "/sys", wire.OwnDir} {
			errs = append(errs, os.RemoveAll(dir), os.Mkdir(dir, 0o755))
		}
		return errors.Join(errs...)
	})
}

// Discard removes ImageRoot, whose files an ordinary user does not own.
func Discard([]string) int { return asNodeRoot(func() error { return os.RemoveAll(ImageRoot) }) }

// asNodeRoot waits for the byte that says that the ids are mapped, works, and answers as an agent would.
func asNodeRoot(work func() error) int {
	_, err := os.Stdin.Read(make([]byte, 1))
	if err == nil {
		err = becomeRoot()
	}
	if err == nil {
		syscall.Umask(0o022)
		err = work()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // an archive may be padded
	_, _ = os.Stdout.Write([]byte{wire.Ready})
	return 0
}
