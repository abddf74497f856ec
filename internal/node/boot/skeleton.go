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

// The accounts and groups that Debian fixes, so that `owner: www-data` means the same on every runtime.
const (
	users = `root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
sys:x:3:3:sys:/dev:/usr/sbin/nologin
mail:x:8:8:mail:/var/mail:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
backup:x:34:34:backup:/var/backups:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
`
	groups = `root:x:0:
daemon:x:1:
bin:x:2:
sys:x:3:
adm:x:4:
tty:x:5:
mail:x:8:
sudo:x:27:
www-data:x:33:
backup:x:34:
operator:x:37:
shadow:x:42:
staff:x:50:
users:x:100:
nogroup:x:65534:
`
	// release is the default image's, so that facts do not depend on the host's distribution.
	release = `PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
NAME="Debian GNU/Linux"
VERSION_ID="12"
VERSION="12 (bookworm)"
VERSION_CODENAME=bookworm
ID=debian
`
	loginDefaults = "UID_MIN 1000\nUID_MAX 60000\nGID_MIN 1000\nGID_MAX 60000\nUMASK 022\nUSERGROUPS_ENAB yes\nMAIL_DIR /var/mail\nENCRYPT_METHOD SHA512\n"
)

// Skeleton makes, under root, the folders and files that a fresh node has of its own.
// Programs gives the path, as the node will see it, of those commands that can be offered.
func Skeleton(root, hostname string, programs map[string]string, commands []string) error {
	errs := []error{makeDev(root)}
	for _, dir := range strings.Fields(CommandDir + ` etc/cron.d etc/default etc/init.d etc/logrotate.d
		etc/opt etc/profile.d etc/security etc/skel home media mnt opt proc root run/lock srv sys tmp usr/local/bin
		usr/local/etc usr/local/lib usr/local/sbin usr/local/share usr/local/src usr/src var/backups var/cache var/lib
		var/local var/log var/mail var/opt var/spool var/tmp`) {
		errs = append(errs, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	const shared = fs.ModeSticky | 0o777
	for dir, mode := range map[string]fs.FileMode{"tmp": shared, "var/tmp": shared, "run/lock": shared, "root": 0o700} {
		errs = append(errs, os.Chmod(filepath.Join(root, dir), mode))
	}
	for name, text := range map[string]string{
		"passwd": users, "group": groups, "hostname": hostname + "\n", "os-release": release, "debian_version": "12.0\n",
		"login.defs": loginDefaults, "shells": "/bin/sh\n/bin/bash\n", "default/useradd": "SHELL=/bin/sh\n",
		"nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
		"environment":   "", "fstab": "", "motd": "", "profile": "", "resolv.conf": "",
	} {
		errs = append(errs, os.WriteFile(filepath.Join(root, "etc", name), []byte(text), 0o644))
	}
	errs = append(errs,
		os.WriteFile(filepath.Join(root, "etc/shadow"), shadowOf(users, ":*:20000:0:99999:7:::\n"), 0o640),
		os.WriteFile(filepath.Join(root, "etc/gshadow"), shadowOf(groups, ":*::\n"), 0o640))
	for link, target := range map[string]string{
		"var/run": "/run", "var/lock": "/run/lock",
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

func shadowOf(table, rest string) []byte {
	var shadow []byte
	for line := range strings.Lines(table) {
		name, _, _ := strings.Cut(line, ":")
		shadow = append(shadow, name+rest...)
	}
	return shadow
}
