package boot

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"labctl/internal/node/agent"
	"labctl/internal/protocol/wire"
)

const (
	// systemBin takes the place of /usr/bin and its like, so that what else the host has installed does not show.
	systemBin = wire.OwnDir + "/system"
	// hostDir is where those folders of the host are instead, each under its own path.
	hostDir = wire.OwnDir + "/host"
)

// programDirs lists the host's folders of programs, less those that are links to another.
func programDirs() []string {
	return slices.DeleteFunc([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, func(dir string) bool {
		info, err := os.Lstat(dir)
		return err != nil || !info.IsDir()
	})
}

// laySkeleton fills the node's disk around the host's /usr, and returns the mounts to attach after all others.
func laySkeleton(plan Plan, usr mount, links map[string]string) ([]mount, error) {
	dirs := programDirs()
	programs := maps.Clone(plan.Programs)
	for name, file := range programs {
		if slices.Contains(dirs, filepath.Dir(file)) {
			programs[name] = hostDir + file
		}
	}
	errs := []error{Skeleton(newRoot, plan.Name, programs, plan.Commands), os.Mkdir(newRoot+systemBin, 0o755)}
	for link, target := range links {
		errs = append(errs, os.Symlink(target, newRoot+link))
	}
	for name, file := range programs {
		errs = append(errs, os.Symlink(file, filepath.Join(newRoot, systemBin, name)))
	}
	var mounts []mount
	add := func(source, at string, attributes uint64) {
		m, err := cloneTree(source, at, attributes)
		mounts, errs = append(mounts, m), append(errs, err)
	}
	for _, dir := range agent.OwnUnderUsr {
		switch target, err := filepath.EvalSymlinks(dir); {
		case err != nil: // the host has none, so there is nowhere to put the node's
		case strings.HasPrefix(target, "/usr/"):
			add(newRoot+dir, target, 0)
		default: // a link, as on Silverblue, which on the node leads to the node's own disk
			errs = append(errs, os.MkdirAll(filepath.Dir(newRoot+target), 0o755), unix.Rename(newRoot+dir, newRoot+target))
		}
	}
	for _, dir := range dirs {
		add(dir, hostDir+dir, readOnly)
		if !plan.AllPrograms {
			add(newRoot+systemBin, dir, readOnly)
		}
	}
	if plan.AllPrograms {
		// Only what decides the meaning of a script is put right. Each may be a link, and the mount covers the link itself.
		for _, name := range []string{"sh", "awk"} {
			for _, dir := range dirs {
				if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && plan.Programs[name] != "" {
					add(plan.Programs[name], filepath.Join(dir, name), readOnly)
				}
			}
		}
	}
	if hasOtherLocales() {
		add(os.DevNull, localeArchive, readOnly)
	}
	return mounts, errors.Join(append(errs, usr.attach())...)
}

// localeArchive holds the locales that the host's users have added. The default image has none of them.
const localeArchive = "/usr/lib/locale/locale-archive"

func hasOtherLocales() bool {
	return unix.Access(localeArchive, unix.F_OK) == nil && unix.Access("/usr/lib/locale/C.utf8", unix.F_OK) == nil
}
