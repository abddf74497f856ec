package packages

import (
	"cmp"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Dnf manages RPM packages with dnf or yum.
var Dnf = kit.Module{
	Name: "dnf", Aliases: []string{"yum", "dnf5"}, Packages: true, Run: runDnf,
	Options: []kit.Option{
		{Name: "name", Type: kit.List, Aliases: []string{"pkg"}},
		{Name: "state", Choices: []string{"absent", "installed", "latest", "present", "removed"}},
		{Name: "use_backend", Default: "auto", Choices: []string{"auto", "dnf", "dnf4", "dnf5", "yum", "yum4"}},
		{Name: "update_cache", Type: kit.Bool, Aliases: []string{"expire-cache"}},
		{Name: "update_only", Type: kit.Bool},
		{Name: "autoremove", Type: kit.Bool},
		{Name: "allowerasing", Type: kit.Bool},
		{Name: "best", Type: kit.Bool},
		{Name: "nobest", Type: kit.Bool},
		{Name: "bugfix", Type: kit.Bool},
		{Name: "security", Type: kit.Bool},
		{Name: "cacheonly", Type: kit.Bool},
		{Name: "skip_broken", Type: kit.Bool},
		{Name: "disable_gpg_check", Type: kit.Bool},
		{Name: "install_weak_deps", Type: kit.Bool},
		{Name: "sslverify", Type: kit.Bool},
		{Name: "validate_certs", Type: kit.Bool, Default: "true", Lacking: true},
		{Name: "conf_file"},
		{Name: "releasever"},
		{Name: "disable_excludes"},
		{Name: "exclude", Type: kit.List},
		{Name: "enablerepo", Type: kit.List},
		{Name: "disablerepo", Type: kit.List},
		{Name: "enable_plugin", Type: kit.List},
		{Name: "disable_plugin", Type: kit.List},
		{Name: "lock_timeout", Type: kit.Int}, // dnf itself waits for its lock
		{Name: "allow_downgrade", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "download_only", Type: kit.Bool, Default: "false", Lacking: true},
		{Name: "download_dir", Lacking: true},
		{Name: "installroot", Default: "/", Lacking: true},
		{Name: "list", Lacking: true},
	},
}

func runDnf(t *kit.Task) (kit.Result, error) {
	program := cmp.Or(t.Tool("dnf"), t.Tool("yum"))
	if program == "" || t.Str("use_backend") == "auto" && facts.PackageManager() == "apt" {
		return nil, kit.Fail("Could not detect which major revision of dnf is in use, which is required to determine module backend. "+
			"This node's package manager is %s; the package module works with any.", facts.PackageManager())
	}
	var missing, present []string
	for _, name := range t.List("name") {
		name = strings.TrimSpace(name)
		if out, err := t.Run("rpm", "-q", "--whatprovides", "--", name); err != nil {
			return nil, err
		} else if exact, _ := t.Run("rpm", "-q", "--", name); out.Code == 0 || exact.Code == 0 || name == "*" {
			present = append(present, name)
		} else {
			missing = append(missing, name)
		}
	}
	var steps [][]string
	switch state := t.Str("state"); {
	case len(t.List("name")) == 0 && t.Bool("autoremove"):
		steps = [][]string{{"autoremove"}}
	case len(t.List("name")) == 0 && t.Bool("update_cache"):
		return kit.Result{"msg": "Cache updated", "rc": 0, "results": []string{}}, t.Must(program, "makecache", "--refresh")
	case state == "absent" || state == "removed":
		steps = stepFor("remove", present)
	case state == "latest" && t.Bool("update_only"):
		steps = stepFor("upgrade", present)
	case state == "latest":
		steps = slices.Concat(stepFor("install", missing), stepFor("upgrade", present))
	default:
		steps = stepFor("install", missing)
	}
	return transact(t, program, steps)
}

func stepFor(verb string, names []string) [][]string {
	if len(names) == 0 {
		return nil
	}
	return [][]string{append([]string{verb}, names...)}
}

// transact runs each step, or in check mode declines it, and reports what rpm's list gained and lost.
func transact(t *kit.Task, program string, steps [][]string) (kit.Result, error) {
	result := kit.Result{"msg": "Nothing to do", "rc": 0}
	results := []string{}
	before, _ := t.Run("rpm", "-qa")
	for _, step := range steps {
		out, err := t.Run(t.Argv([]string{program}).If(t.Check, "--assumeno").If(!t.Check, "-y").
			Switch("update_cache", "--refresh").Switch("allowerasing", "--allowerasing").Switch("best", "--best").Switch("nobest", "--nobest").
			Switch("bugfix", "--bugfix").Switch("security", "--security").Switch("cacheonly", "-C").Switch("skip_broken", "--skip-broken").
			Switch("disable_gpg_check", "--nogpgcheck").Value("conf_file", "-c").Prefixed("releasever", "--releasever=").
			Prefixed("install_weak_deps", "--setopt=install_weak_deps=").Prefixed("sslverify", "--setopt=sslverify=").
			If(!t.Bool("autoremove"), "--setopt=clean_requirements_on_remove=false").Prefixed("disable_excludes", "--disableexcludes=").
			Each("exclude", "--exclude=").Each("disablerepo", "--disablerepo=").Each("enablerepo", "--enablerepo=").
			Each("enable_plugin", "--enableplugin=").Each("disable_plugin", "--disableplugin=").If(true, step...).Words...)
		if err != nil {
			return nil, err
		} else if strings.Contains(out.Stdout, "Transaction Summary") && (t.Check || out.Code == 0) {
			result["changed"], result["msg"] = true, ""
			if t.Check {
				results = append(results, planned(out.Stdout)...)
			}
		} else if out.Code != 0 {
			return nil, kit.Result{"rc": 1, "results": []string{}, "failures": failures(out)}.
				Fail("Failed to %s some of the specified packages", step[0])
		}
	}
	after, _ := t.Run("rpm", "-qa")
	for _, side := range [][3]string{{"Installed: ", after.Stdout, before.Stdout}, {"Removed: ", before.Stdout, after.Stdout}} {
		other := kit.Lines(side[2])
		for _, name := range kit.Lines(side[1]) {
			if !slices.Contains(other, name) {
				results = append(results, side[0]+name)
			}
		}
	}
	return result.With(kit.Result{"results": results}), nil
}

// planned reads the table of a transaction that was declined.
func planned(output string) (results []string) {
	verb := ""
	for _, line := range kit.Lines(output) {
		switch f := strings.Fields(line); {
		case python.MatchAny([]string{"Installing*:", "Upgrading*:", "Downgrading*:"}, line):
			verb = "Installed: "
		case python.Match("Removing*:", line):
			verb = "Removed: "
		case verb != "" && len(f) > 4 && line[0] == ' ':
			results = append(results, verb+f[0]+"-"+f[2]+"."+f[1])
		}
	}
	return results
}

func failures(out kit.Output) (reasons []string) {
	for _, line := range kit.Lines(out.Stdout + out.Stderr) {
		if name, ok := strings.CutPrefix(line, "No match for argument: "); ok {
			reasons = append(reasons, "No package "+name+" available.")
		}
	}
	if reasons == nil {
		return kit.Lines(out.Stderr)
	}
	return reasons
}
