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
	// dataDir is the node's own, so that a path such as /usr/share/nginx does not tell what the host has installed.
	dataDir = "/usr/share"
	// localeDir holds C.utf8, and any locales that the host's users have added. The default image has none of those.
	localeDir = "/usr/lib/locale"
)

// borrowedData is what the default image has too of the host's dataDir, and programs or labs read.
var borrowedData = []string{"common-licenses", "perl", "perl5", "tabset", "terminfo", "zoneinfo"}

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
	if !plan.AllPrograms {
		add(dataDir, hostDir+dataDir, readOnly)
		for _, name := range borrowedData {
			if unix.Access(filepath.Join(dataDir, name), unix.F_OK) == nil {
				errs = append(errs, os.Symlink(filepath.Join(hostDir, dataDir, name), filepath.Join(newRoot, dataDir, name)))
			}
		}
	}
	for _, dir := range agent.OwnUnderUsr {
		switch target := followLink(dir); {
		case dir == dataDir && plan.AllPrograms: // the host's other programs need their data
		case !strings.HasPrefix(target, "/usr/"): // as on Silverblue. On the node the link leads to the node's own disk
			errs = append(errs, os.MkdirAll(filepath.Dir(newRoot+target), 0o755), unix.Rename(newRoot+dir, newRoot+target))
		case unix.Access(target, unix.F_OK) == nil: // if the host has none, there is nowhere to put the node's
			add(newRoot+dir, target, 0)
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
		const onlyC = newRoot + wire.OwnDir + "/locale"
		errs = append(errs, os.MkdirAll(onlyC+"/C.utf8", 0o755))
		add(onlyC, localeDir, readOnly)
		add(localeDir+"/C.utf8", localeDir+"/C.utf8", readOnly)
	}
	return mounts, errors.Join(append(errs, usr.attach())...)
}

// followLink returns where a link points, whether or not the host has anything there, and any other path as it is.
func followLink(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	} else if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(path), target)
}

func hasOtherLocales() bool {
	entries, _ := os.ReadDir(localeDir)
	return len(entries) > 1 && unix.Access(localeDir+"/C.utf8", unix.F_OK) == nil
}
