package facts

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// interpreter is the Python that Ansible would run its modules with. Ours need none, so a node may have none.
const interpreter = "/usr/bin/python3"

// pythonVersion asks with -V, which answers before the interpreter has started up.
func pythonVersion(t *kit.Task) (major, minor, micro int, found bool) {
	if !python.Exists(interpreter) {
		return 0, 0, 0, false
	}
	out, _ := t.Run(interpreter, "-V")
	_, err := fmt.Sscanf(out.Stdout, "Python %d.%d.%d", &major, &minor, &micro)
	return major, minor, micro, err == nil
}

func pythonFacts(t *kit.Task, facts kit.Result) {
	major, minor, micro, found := pythonVersion(t)
	if !found {
		return
	}
	facts["python_version"] = fmt.Sprintf("%d.%d.%d", major, minor, micro)
	facts["python"] = kit.Result{
		"executable": interpreter, "has_sslcontext": true, "type": "cpython", "version_info": []any{major, minor, micro, "final", 0},
		"version": kit.Result{"major": major, "minor": minor, "micro": micro, "releaselevel": "final", "serial": 0},
	}
}

func capabilities(t *kit.Task, facts kit.Result) {
	facts["system_capabilities"], facts["system_capabilities_enforced"] = "N/A", "N/A"
	capsh := t.Tool("capsh")
	if capsh == "" {
		return
	}
	out, _ := t.Run(capsh, "--print")
	current, found := settings(out.Stdout, ":")["Current"]
	if !found {
		return
	}
	names, enforced := []string{}, "False"
	if current != "=ep" {
		_, list, _ := strings.Cut(current, "=")
		list, _, _ = strings.Cut(list, "=")
		enforced = "True"
		for name := range strings.SplitSeq(list, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	facts["system_capabilities"], facts["system_capabilities_enforced"] = names, enforced
}

func chroot(_ *kit.Task, facts kit.Result) {
	own, _ := os.Stat("/")
	first, err := os.Stat("/proc/1/root/.")
	facts["is_chroot"] = os.Getenv("debian_chroot") != "" || err == nil && !os.SameFile(own, first)
}

func systemd(t *kit.Task, facts kit.Result) {
	if t.Tool("systemctl") == "" || !python.Exists("/run/systemd/system") { // it must be running
		return
	}
	out, _ := t.Run("systemctl", "--version")
	heading, features, _ := strings.Cut(out.Stdout, "\n")
	if words := strings.Fields(heading); len(words) > 1 {
		release, _ := strconv.Atoi(words[1])
		facts["systemd"] = kit.Result{"version": release, "features": strings.TrimSpace(features)}
	}
}
