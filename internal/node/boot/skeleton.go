// Package boot makes the machine that a node runs on, from within its first process, and then starts the agent.
package boot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/protocol/wire"
)

// CommandDir holds a link for each command that a node borrows from the host, and Path is the PATH that offers them.
const (
	CommandDir = wire.OwnDir + "/bin"
	Path       = "/usr/local/sbin:" + wire.ToolDir + ":" + CommandDir
)

// SystemPath is the PATH of a node whose programs come from an image.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Skeleton makes, under root, the folders and files that a fresh node has of its own.
// Programs gives the path, as the node will see it, of those commands that can be offered.
func Skeleton(root, hostname string, programs map[string]string, commands []string) error {
	errs := []error{makeDev(root)}
	for dir := range strings.FieldsSeq(CommandDir + " " + folders) {
		errs = append(errs, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	for name, text := range files(hostname) {
		errs = append(errs, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	for _, special := range specialModes {
		path := filepath.Join(root, special.path)
		_ = os.Chown(path, -1, special.group) // a node with one id has no other group
		errs = append(errs, os.Chmod(path, special.mode))
	}
	for link, target := range map[string]string{
		"var/run": "/run", "var/lock": "/run/lock", "etc/localtime": "/usr/share/zoneinfo/Etc/UTC", "etc/mtab": "/proc/mounts",
	} {
		errs = append(errs, os.Symlink(target, filepath.Join(root, link)))
	}
	for _, name := range commands {
		if program := programs[name]; program != "" {
			errs = append(errs, os.Symlink(program, filepath.Join(root, CommandDir, name)))
		}
	}
	return errors.Join(errs...)
}

// makeDev makes /dev, less its devices.
func makeDev(root string) error {
	dev := filepath.Join(root, "dev")
	errs := []error{os.MkdirAll(dev+"/pts", 0o755), os.Mkdir(dev+"/shm", 0o755), os.Chmod(dev+"/shm", fs.ModeSticky|0o777)}
	for link, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2",
	} {
		errs = append(errs, os.Symlink(target, filepath.Join(dev, link)))
	}
	return errors.Join(errs...)
}
