package chroot

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
	"labctl/internal/node/boot"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

// programsAndLibraries maps each path that a node needs onto the host's file to copy there.
// Nothing can be mounted, and a hard link would let root on one node change every other.
func programsAndLibraries(host machine.Host) (map[string]string, error) {
	borrowed := map[string]string{wire.Binary: "/proc/self/exe"}
	var programs []string
	for _, name := range append(machine.Commands(), "coreutils") {
		if file := host.Programs[name]; file != "" {
			borrowed["/usr/bin/"+name], programs = file, append(programs, file)
		}
	}
	if borrowed["/usr/bin/bash"] == "" {
		return nil, message.New("machine.chroot-needs-bash")
	}
	folders, _ := filepath.Glob("/usr/lib/*-linux-*")
	older, _ := filepath.Glob("/lib/*-linux-*")
	folders = append(append(folders, older...), "/usr/lib64", "/lib64", "/usr/lib", "/lib")
	var addNeeds func(path string)
	add := func(path string) bool {
		_, err := os.Stat(path)
		if err == nil && borrowed[path] == "" {
			borrowed[path] = path
			addNeeds(path)
		}
		return err == nil
	}
	addLibrary := func(name string) {
		for _, folder := range folders {
			if add(filepath.Join(folder, name)) {
				return
			}
		}
	}
	addNeeds = func(path string) {
		file, err := elf.Open(path)
		if err != nil {
			return // a script
		}
		defer file.Close()
		for _, segment := range file.Progs {
			if segment.Type == elf.PT_INTERP {
				loader, _ := io.ReadAll(segment.Open())
				add(strings.TrimRight(string(loader), "\x00"))
			}
		}
		libraries, _ := file.ImportedLibraries()
		for _, name := range libraries {
			addLibrary(name)
		}
	}
	for _, program := range append(programs, "/proc/self/exe") {
		addNeeds(program)
	}
	addLibrary("libnss_files.so.2") // an older libc loads it to read /etc/passwd
	for _, module := range []string{"permit", "rootok", "unix"} {
		addLibrary("security/pam_" + module + ".so") // chpasswd loads them
	}
	for _, locale := range []string{"/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"} {
		_ = filepath.WalkDir(locale, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				borrowed[path] = path
			}
			return nil
		})
	}
	return borrowed, nil
}

// furnish makes a node's whole file tree.
func furnish(root, name string, borrowed map[string]string) error {
	programs := map[string]string{}
	for path := range borrowed {
		if filepath.Dir(path) == "/usr/bin" {
			programs[filepath.Base(path)] = path
		}
	}
	errs := []error{boot.Skeleton(root, name, programs, machine.Commands())}
	for _, dir := range []string{"bin", "sbin", "lib", "lib64"} {
		errs = append(errs, os.MkdirAll(filepath.Join(root, "usr", dir), 0o755), os.Symlink("usr/"+dir, filepath.Join(root, dir)))
	}
	for path, source := range borrowed {
		errs = append(errs, copyFile(filepath.Join(root, path), source))
	}
	// The kernel's host name is the container's.
	errs = append(errs, os.WriteFile(filepath.Join(root, "usr/bin/hostname"), []byte("#!/bin/sh\nexec cat /etc/hostname\n"), 0o755))
	for device, minor := range map[string]uint32{"null": 3, "zero": 5, "full": 7, "random": 8, "urandom": 9} {
		path := filepath.Join(root, "dev", device)
		if err := unix.Mknod(path, unix.S_IFCHR, int(unix.Mkdev(1, minor))); err != nil {
			return fmt.Errorf("making /dev/%s: %w; the container needs the capability MKNOD", device, err)
		}
		errs = append(errs, os.Chmod(path, 0o666))
	}
	if _, err := os.ReadFile(filepath.Join(root, "dev/null")); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that is not mounted nodev or noexec", err)
	}
	return errors.Join(errs...)
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
