package packages

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

var dnfOptions = []kit.Option{
	{Name: "name", Type: kit.List, Aliases: []string{"pkg"}},
	{Name: "state", Choices: []string{"absent", "installed", "latest", "present", "removed"}},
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
	{Name: "allow_downgrade", Type: kit.Bool},
	{Name: "download_only", Type: kit.Bool},
	{Name: "download_dir"},
	{Name: "installroot", Default: "/", Lacking: true},
	{Name: "list"},
}

var dnfExclusive = [][]string{{"name", "list"}, {"best", "nobest"}}

// Dnf manages RPM packages with the node's dnf, of either version.
var Dnf = kit.Module{
	Name: "dnf", Aliases: []string{"yum"}, Packages: true, Shared: dnfOptions, Exclusive: dnfExclusive,
	Options: []kit.Option{{Name: "use_backend", Default: "auto", Choices: []string{"auto", "dnf", "dnf4", "dnf5", "yum", "yum4"}}},
	Run:     func(t *kit.Task) (kit.Result, error) { return runDnf(t, t.Str("use_backend")) },
}

// Dnf5 is Dnf for dnf 5 alone.
var Dnf5 = kit.Module{
	Name: "dnf5", Packages: true, Shared: dnfOptions, Exclusive: dnfExclusive,
	Options: []kit.Option{{Name: "auto_install_module_deps", Type: kit.Bool, Default: "true"}}, // we need no Python
	Run:     func(t *kit.Task) (kit.Result, error) { return runDnf(t, "dnf5") },
}

type dnf struct {
	*kit.Task
	program   string
	five      bool
	installed rpmDatabase
	notes     []string // the results that are about no package
}

// dnfStep is one call of dnf.
type dnfStep struct {
	verb  string
	specs []string
}

func runDnf(t *kit.Task, backend string) (kit.Result, error) {
	d := &dnf{Task: t, program: cmp.Or(t.Tool("dnf"), t.Tool("dnf5"), t.Tool("yum"))}
	switch backend {
	case "dnf5":
		d.program = t.Tool("dnf5")
	case "dnf4":
		d.program = cmp.Or(t.Tool("dnf4"), t.Tool("dnf-3"), d.program)
	}
	if d.program == "" || (backend == "auto" || backend == "yum") && facts.PackageManager() == "apt" {
		return nil, kit.Fail("Could not detect which major revision of dnf is in use, which is required to determine module backend. "+
			"This node's package manager is %s; the package module works with any.", facts.PackageManager())
	}
	d.five = filepath.Base(python.RealPath(d.program)) == "dnf5"
	if t.Has("list") {
		return d.list()
	}
	var names []string
	for name := range strings.SplitSeq(strings.Join(t.List("name"), ","), ",") {
		name = strings.TrimSpace(name)
		if strings.Contains(name, " ") && !strings.ContainsAny(name, "@<=>") {
			return nil, kit.Fail("It appears that a space separated string of packages was passed in as an argument. " +
				"To operate on several packages, pass a comma separated string of packages or a list of packages.")
		} else if name != "" {
			names = append(names, d.byGroupID(name))
		}
	}
	if names == nil && t.Bool("update_cache") && !t.Bool("autoremove") {
		return kit.Result{"msg": "Cache updated", "rc": 0, "results": []string{}}, t.Must(d.command("makecache")...)
	}
	if os.Geteuid() != 0 && !t.Bool("download_only") {
		result := kit.Result{"results": []string{}}
		if d.five {
			result = d.failure(nil)
		}
		return nil, result.Fail("This command has to be run under the root user.")
	}
	packages, err := queryRPM(t, "-a")
	if err != nil {
		return nil, err
	}
	d.installed = rpmDatabase{t, packages}
	var steps []dnfStep
	switch state := t.Str("state"); {
	case names == nil && t.Bool("autoremove"):
		steps = []dnfStep{{"autoremove", []string{}}}
	case state == "absent" || state == "removed" || state == "" && t.Bool("autoremove"):
		steps = d.planRemoval(names)
	case state == "latest" && slices.Equal(names, []string{"*"}):
		steps = []dnfStep{{"upgrade", []string{}}}
	default:
		steps, err = d.planInstall(names, state == "latest")
		if err != nil {
			return nil, err
		}
	}
	return d.transact(slices.DeleteFunc(steps, func(step dnfStep) bool { return step.specs == nil }))
}

// byGroupID turns "@Development Tools" into "@development-tools" for dnf 5, whose command knows groups by id alone.
func (d *dnf) byGroupID(spec string) string {
	title, isGroup := strings.CutPrefix(spec, "@")
	if !isGroup || !d.five {
		return spec
	}
	out, _ := d.Run(d.command("group", "list", "--hidden")...)
	for _, line := range kit.Lines(out.Stdout) {
		if f := strings.Fields(line); len(f) > 2 && strings.EqualFold(strings.Join(f[1:len(f)-1], " "), title) {
			return "@" + f[0]
		}
	}
	return spec
}

// noteInFour adds a result that only the module for dnf 4 gives.
func (d *dnf) noteInFour(text string) {
	if !d.five {
		d.notes = append(d.notes, text)
	}
}

func (d *dnf) planRemoval(names []string) []dnfStep {
	remove := dnfStep{verb: "remove"}
	for _, name := range names {
		if name[0] == '@' || d.installed.has(name) {
			remove.specs = append(remove.specs, name)
		} else {
			d.noteInFour("No match for argument: " + name)
		}
	}
	return []dnfStep{remove}
}

// planInstall hands dnf only what is to change: by itself it would upgrade what is there, or downgrade it.
func (d *dnf) planInstall(names []string, latest bool) ([]dnfStep, error) {
	install, upgrade := dnfStep{verb: "install"}, dnfStep{verb: "upgrade"}
	for _, name := range names {
		spec := name
		isFile := strings.HasSuffix(name, ".rpm") || strings.Contains(name, "://")
		if isFile {
			name = d.Locate(name)
			var err error
			spec, err = d.packageIn(name)
			if err != nil {
				return nil, err
			}
		}
		has := name[0] != '@' && d.installed.has(spec)
		if has && latest && !isFile {
			upgrade.specs = append(upgrade.specs, name)
		}
		switch {
		case has && !python.HasWildcard(name), !has && !d.Bool("allow_downgrade") && d.installed.hasNewer(spec):
		case latest && d.Bool("update_only") && !isFile:
			if !has {
				d.notes = append(d.notes, "Packages providing "+name+" not installed due to update_only specified")
			}
		default:
			install.specs = append(install.specs, name)
		}
	}
	return []dnfStep{install, upgrade}, nil
}

// packageIn names the package in a file. A URL that rpm cannot fetch is left to dnf.
func (d *dnf) packageIn(file string) (string, error) {
	found, err := queryRPM(d.Task, "-p", "--", file)
	switch {
	case err != nil:
		return "", err
	case found == nil && !strings.Contains(file, "://"):
		return "", d.failure(nil).Fail("Could not open: %s is no RPM file on this node.", file)
	}
	d.noteInFour("Installed " + file)
	if found == nil {
		return file, nil
	}
	return found[0].String(), nil
}

// list answers the option of that name, which is a kind of package or a package's name.
func (d *dnf) list() (kit.Result, error) {
	queries, known := map[string][][]string{
		"installed": {{"--installed"}}, "available": {{"--available"}}, "updates": {{"--upgrades"}}, "upgrades": {{"--upgrades"}},
	}[d.Str("list")]
	if strings.HasPrefix(d.Str("list"), "repos") {
		return nil, kit.Lack("Listing repositories with the module \"dnf\"")
	} else if !known {
		queries = [][]string{{"--installed", d.Str("list")}, {"--available", d.Str("list")}}
	}
	entries := []kit.Result{}
	for _, query := range queries {
		out, err := d.Run(append(d.command("repoquery", "-q", "--qf", "%{name}|%{epoch}|%{version}|%{release}|%{arch}|%{repoid}\n"), query...)...)
		if err != nil {
			return nil, err
		} else if out.Code != 0 {
			return nil, d.explain(out)
		}
		for _, line := range kit.Lines(out.Stdout) {
			f := strings.Split(line, "|")
			if len(f) != 6 {
				continue
			}
			nevra := f[1] + ":" + rpmPackage{f[0], "", f[2], f[3], f[4]}.String()
			if d.five {
				nevra = rpmPackage{f[0], strings.TrimLeft(f[1], "0"), f[2], f[3], f[4]}.String()
			}
			entries = append(entries, kit.Result{
				"name": f[0], "epoch": f[1], "version": f[2], "release": f[3], "arch": f[4], "repo": f[5], "nevra": nevra, "envra": nevra,
				"yumstate": kit.Choose(query[0] == "--installed", "installed", "available"),
			})
		}
	}
	result := kit.Result{"msg": "", "results": entries}
	if d.five {
		result["rc"] = 0
	}
	return result, nil
}
