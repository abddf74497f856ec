package facts

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// known gives Ansible's name and family for the ID in os-release.
func known(id string) (name, family string) {
	for _, row := range [][3]string{
		{"debian", "Debian", "Debian"}, {"raspbian", "Debian", "Debian"}, {"ubuntu", "Ubuntu", "Debian"},
		{"linuxmint", "Linux Mint", "Debian"}, {"kali", "Kali", "Debian"}, {"pop", "Pop!_OS", "Debian"},
		{"rhel", "RedHat", "RedHat"}, {"centos", "CentOS", "RedHat"}, {"fedora", "Fedora", "RedHat"}, {"rocky", "Rocky", "RedHat"},
		{"almalinux", "AlmaLinux", "RedHat"}, {"ol", "OracleLinux", "RedHat"}, {"amzn", "Amazon", "RedHat"},
		{"alpine", "Alpine", "Alpine"}, {"arch", "Archlinux", "Archlinux"}, {"gentoo", "Gentoo", "Gentoo"},
		{"sles", "SLES", "Suse"}, {"opensuse-leap", "openSUSE Leap", "Suse"}, {"opensuse-tumbleweed", "openSUSE Tumbleweed", "Suse"},
	} {
		if row[0] == id {
			return row[1], row[2]
		}
	}
	name = strings.ToUpper(id[:1]) + id[1:]
	return name, name
}

func osRelease() map[string]string {
	return settings(cmp.Or(read("/etc/os-release"), read("/usr/lib/os-release")), "=")
}

func distribution(t *kit.Task, facts kit.Result) {
	release := osRelease()
	name, family := known(cmp.Or(release["ID"], "OtherLinux"))
	version, codename := release["VERSION_ID"], release["VERSION_CODENAME"]
	if _, rest, ok := strings.Cut(release["VERSION"], "("); ok && codename == "" {
		codename = strings.TrimSuffix(rest, ")")
	}
	if point := read("/etc/debian_version"); name == "Debian" && strings.HasPrefix(point, version+".") {
		version, facts["distribution_minor_version"] = point, point[len(version)+1:]
	}
	if runtime.GOOS == "darwin" {
		out, _ := t.Run("sw_vers", "-productVersion")
		name, family, version = "MacOSX", "Darwin", strings.TrimSpace(out.Stdout)
	} else {
		facts.With(kit.Result{"distribution_file_parsed": true, "distribution_file_path": "/etc/os-release", "distribution_file_variety": family})
	}
	major, _, _ := strings.Cut(version, ".")
	facts.With(kit.Result{
		"distribution": name, "os_family": family, "distribution_release": cmp.Or(codename, "NA"),
		"distribution_version": cmp.Or(version, "NA"), "distribution_major_version": cmp.Or(major, "NA"),
	})
}

// lsb gives what lsb_release would print, on a node that has it, without the cost of running it.
func lsb(t *kit.Task, facts kit.Result) {
	values := kit.Result{}
	file := settings(read("/etc/lsb-release"), "=")
	if release := osRelease(); len(file) > 0 || t.Tool("lsb_release") != "" {
		name, _ := known(cmp.Or(release["ID"], "n/a"))
		version := cmp.Or(file["DISTRIB_RELEASE"], release["VERSION_ID"])
		major, _, _ := strings.Cut(version, ".")
		values = kit.Result{
			"id": cmp.Or(file["DISTRIB_ID"], name), "release": version, "major_release": major,
			"codename":    cmp.Or(file["DISTRIB_CODENAME"], release["VERSION_CODENAME"]),
			"description": cmp.Or(file["DISTRIB_DESCRIPTION"], release["PRETTY_NAME"]),
		}
	}
	facts["lsb"] = values
}

// PackageManager returns the fact pkg_mgr.
func PackageManager() string {
	if _, family := known(cmp.Or(osRelease()["ID"], "OtherLinux")); family == "Debian" {
		return "apt"
	}
	for _, row := range [][2]string{
		{"/usr/bin/dnf5", "dnf5"}, {"/usr/bin/dnf", "dnf"}, {"/usr/bin/yum", "yum"}, {"/usr/bin/zypper", "zypper"},
		{"/usr/bin/pacman", "pacman"}, {"/sbin/apk", "apk"}, {"/usr/bin/apt-get", "apt"}, {"/opt/homebrew/bin/brew", "homebrew"},
	} {
		if python.Exists(row[0]) {
			return row[1]
		}
	}
	return "unknown"
}

// ServiceManager returns the fact service_mgr. Ansible names the first process unless that is an init
// or a shell; in a container it is neither a manager nor the same from one runtime to the next.
func ServiceManager(t *kit.Task) string {
	init := filepath.Base(python.RealPath("/sbin/init"))
	switch {
	case runtime.GOOS == "darwin":
		return "launchd"
	case t.Tool("systemctl") != "" && python.Exists("/run/systemd/system"):
		return "systemd"
	case python.Exists("/sbin/openrc"):
		return "openrc"
	case init == "systemd" && python.Exists("/etc/systemd/system") && t.Tool("systemctl") != "":
		return "systemd"
	case python.Exists("/etc/init.d"):
		return "sysvinit"
	}
	return "service"
}
