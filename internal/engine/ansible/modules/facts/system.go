package facts

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

func platform(_ *kit.Task, facts kit.Result) {
	system, node, release, version, machine := uname()
	short, _, _ := strings.Cut(node, ".")
	fqdn := FQDN(node)
	_, domain, _ := strings.Cut(fqdn, ".")
	facts.With(kit.Result{
		"system": system, "kernel": release, "kernel_version": version, "machine": machine, "architecture": machine,
		"nodename": node, "hostname": short, "fqdn": fqdn, "domain": domain, "userspace_bits": strconv.Itoa(strconv.IntSize),
	})
	if machine == "x86_64" {
		facts["userspace_architecture"] = machine
	}
	if id := cmp.Or(read("/var/lib/dbus/machine-id"), read("/etc/machine-id")); id != "" {
		facts["machine_id"] = id
	}
}

// FQDN finds a host's full name in /etc/hosts. A name server is never asked.
func FQDN(name string) string {
	var entries [][]string
	for line := range strings.Lines(read("/etc/hosts")) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 {
			entries = append(entries, fields)
		}
	}
	own := slices.IndexFunc(entries, func(e []string) bool { return slices.Contains(e[1:], name) })
	if own < 0 {
		return name
	}
	names := entries[slices.IndexFunc(entries, func(e []string) bool { return e[0] == entries[own][0] })][1:]
	return names[max(0, slices.IndexFunc(names, func(n string) bool { return strings.Contains(n, ".") }))]
}

func user(t *kit.Task, facts kit.Result) {
	name, _ := t.Getenv("LOGNAME")
	account, ok := kit.FindUser(name)
	if !ok {
		account, _ = kit.UserByID(os.Getuid())
	}
	if account.Name == "" {
		account = kit.User{Name: name, UID: os.Getuid(), GID: os.Getgid(), Home: os.Getenv("HOME"), Shell: os.Getenv("SHELL")}
	}
	facts.With(kit.Result{
		"user_id": account.Name, "user_uid": account.UID, "user_gid": account.GID, "user_gecos": account.Comment,
		"user_dir": account.Home, "user_shell": account.Shell,
		"real_user_id": os.Getuid(), "effective_user_id": os.Geteuid(), "real_group_id": os.Getgid(), "effective_group_id": os.Getegid(),
	})
}

func dateTime(_ *kit.Task, facts kit.Result) {
	now := time.Now()
	epoch := strconv.FormatInt(now.Unix(), 10)
	summer, _ := time.Date(now.Year(), time.July, 1, 0, 0, 0, 0, time.Local).Zone()
	values := kit.Result{
		"epoch": epoch, "epoch_int": epoch, "tz_dst": summer, "weekday_number": strconv.Itoa(int(now.Weekday())),
		"weeknumber":    fmt.Sprintf("%02d", (now.YearDay()+6-(int(now.Weekday())+6)%7)/7),
		"iso8601":       now.UTC().Format("2006-01-02T15:04:05Z"),
		"iso8601_micro": now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601_basic": strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
	}
	for name, layout := range map[string]string{
		"year": "2006", "month": "01", "day": "02", "hour": "15", "minute": "04", "second": "05", "weekday": "Monday",
		"date": time.DateOnly, "time": time.TimeOnly, "tz": "MST", "tz_offset": "-0700", "iso8601_basic_short": "20060102T150405",
	} {
		values[name] = now.Format(layout)
	}
	facts["date_time"] = values
}

func environment(t *kit.Task, facts kit.Result) {
	env := map[string]string{}
	for _, entry := range t.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	if dir, err := os.Getwd(); err == nil {
		env["PWD"] = cmp.Or(t.Dir, dir)
	}
	facts["env"] = env
}

func resolver(_ *kit.Task, facts kit.Result) {
	dns := kit.Result{}
	for line := range strings.Lines(read("/etc/resolv.conf")) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		switch fields[0] {
		case "nameserver":
			servers, _ := dns["nameservers"].([]string)
			dns["nameservers"] = append(servers, fields[1:]...)
		case "domain":
			dns["domain"] = fields[1]
		case "search", "sortlist":
			dns[fields[0]] = fields[1:]
		case "options":
			dns["options"] = switches(fields[1:], ":")
		}
	}
	facts["dns"] = dns
}

// switches reads words that are a name and a value, or a name alone, which is true.
func switches(words []string, separator string) kit.Result {
	values := kit.Result{}
	for _, word := range words {
		if name, value, ok := strings.Cut(word, separator); ok {
			values[name] = value
		} else {
			values[name] = true
		}
	}
	return values
}

func kernelCommandLine(_ *kit.Task, facts kit.Result) {
	if words := strings.Fields(read("/proc/cmdline")); len(words) > 0 {
		facts["cmdline"], facts["proc_cmdline"] = switches(words, "="), switches(words, "=")
	}
}

func security(_ *kit.Task, facts kit.Result) {
	status := func(path string) kit.Result {
		if python.Exists(path) {
			return kit.Result{"status": "enabled"}
		}
		return kit.Result{"status": "disabled"}
	}
	selinux := status("/sys/fs/selinux/enforce")
	if mode, ok := map[string]string{"0": "permissive", "1": "enforcing"}[read("/sys/fs/selinux/enforce")]; ok {
		selinux["mode"] = mode
	}
	facts.With(kit.Result{
		"selinux": selinux, "selinux_python_present": true,
		"apparmor": status("/sys/kernel/security/apparmor"), "fips": read("/proc/sys/crypto/fips_enabled") == "1",
	})
}

func hostKeys(_ *kit.Task, facts kit.Result) {
	for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
		if fields := strings.Fields(read("/etc/ssh/ssh_host_" + kind + "_key.pub")); len(fields) > 1 {
			facts["ssh_host_key_"+kind+"_public"], facts["ssh_host_key_"+kind+"_public_keytype"] = fields[1], fields[0]
		}
	}
}

func virtual(_ *kit.Task, facts kit.Result) {
	kind, role, guest := "NA", "NA", []string{}
	switch product := read("/sys/devices/virtual/dmi/id/product_name"); {
	case runtime.GOOS != "linux":
	case python.Exists("/.dockerenv"):
		kind, guest = "docker", []string{"container"}
	case python.Exists("/run/.containerenv"):
		kind, guest = "podman", []string{"container"}
	case os.Getenv("container") != "":
		kind = "container"
	case strings.HasPrefix(product, "VMware"):
		kind = "VMware"
	case product == "VirtualBox":
		kind = "virtualbox"
	case strings.Contains(product, "KVM") || read("/sys/devices/virtual/dmi/id/sys_vendor") == "QEMU":
		kind = "kvm"
	}
	if kind != "NA" {
		role, guest = "guest", append(guest, kind)
	}
	facts.With(kit.Result{
		"virtualization_type": kind, "virtualization_role": role,
		"virtualization_tech_guest": guest, "virtualization_tech_host": []string{},
	})
}
