package packages

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// wish is one item of apt's name: a package, perhaps with = or >= and a version.
type wish struct{ name, relation, version string }

// wishes reads the names, and expands wildcards among the packages that the node knows.
func (a apt) wishes(names []string) ([]wish, error) {
	var all []wish
	for _, text := range names {
		w := wish{name: strings.TrimSpace(text)}
		if strings.Count(text, "=") > 1 || strings.HasPrefix(w.name, "-") {
			return nil, kit.Fail("invalid package spec: %s", text)
		} else if name, version, ok := strings.Cut(w.name, ">="); ok {
			w = wish{name, ">=", version}
		} else if name, version, ok := strings.Cut(w.name, "="); ok {
			w = wish{name, "=", version}
		}
		if !strings.ContainsAny(w.name, "*?[") {
			all = append(all, w)
			continue
		}
		out, err := a.Run("apt-cache", "pkgnames")
		if err != nil {
			return nil, err
		}
		matching := slices.DeleteFunc(kit.Lines(out.Stdout), func(name string) bool { return !python.Match(w.name, name) })
		if len(matching) == 0 && a.Str("state") != "absent" {
			return nil, kit.Fail("No package(s) matching '%s' available", w.name)
		}
		for _, name := range matching {
			all = append(all, wish{name, w.relation, w.version})
		}
	}
	return all, nil
}

// installed returns a package's installed version or "", and whether at least its settings are there.
func (a apt) installed(name string) (version string, traces bool) {
	out, _ := a.Run("dpkg-query", "-W", "-f", `${db:Status-Status} ${Version}\n`, "--", name)
	fields := strings.Fields(out.Stdout)
	if len(fields) > 1 && fields[0] == "installed" {
		return fields[1], true
	}
	return "", len(fields) > 1 && fields[0] != "not-installed"
}

// offered returns the version that apt would choose, and all of them, the newest first.
func (a apt) offered(name string) (candidate string, versions []string, known bool) {
	out, _ := a.Run(a.Argv([]string{"apt-cache", "-oAPT::Cmd::Pattern-Only=true", "policy"}).Value("default_release", "-t").If(true, name).Words...)
	for _, line := range kit.Lines(out.Stdout) {
		if version, ok := strings.CutPrefix(line, "  Candidate: "); ok {
			candidate, known = strings.TrimPrefix(version, "(none)"), true
		} else if python.MatchAny([]string{"     [! ]*", " [*][*][*] *"}, line) {
			versions = append(versions, strings.Fields(line[5:])[0])
		}
	}
	return candidate, versions, known
}

func (a apt) satisfies(w wish, version string) bool {
	if version == "" || w.relation != ">=" {
		return version != "" && (w.relation == "" || python.Match(w.version, version))
	}
	out, err := a.Run("dpkg", "--compare-versions", version, "ge", w.version)
	return err == nil && out.Code == 0
}

// target returns what to ask apt-get for so that a wish is met, or "" if it is met already.
func (a apt) target(w wish) (string, error) {
	have, _ := a.installed(w.name)
	// A wildcard asks for the newest version that fits it.
	settled := a.satisfies(w, have) && !strings.ContainsAny(w.version, "*?[")
	if settled && a.Str("state") == "present" && !a.Bool("only_upgrade") || have == "" && a.Bool("only_upgrade") {
		return "", nil
	}
	version, versions, known := a.offered(w.name)
	if !known {
		return "", kit.Fail("No package matching '%s' is available", w.name)
	}
	if w.relation != "" && !a.satisfies(w, version) {
		at := slices.IndexFunc(versions, func(version string) bool { return a.satisfies(w, version) })
		if at < 0 {
			return "", kit.Fail("no available installation candidate for %s%s%s", w.name, w.relation, w.version)
		}
		version = versions[at]
	}
	switch version {
	case "": // a virtual package, which apt-get resolves
		return w.name, nil
	case have:
		return "", nil
	}
	return w.name + "=" + version, nil
}

func (a apt) install(names []string) (kit.Result, error) {
	switch a.Str("state") {
	case "build-dep":
		return a.get(append([]string{"build-dep", "--"}, names...)...)
	case "fixed":
		return a.get(append([]string{"install", "--fix-broken", "--"}, names...)...)
	}
	wishes, err := a.wishes(names)
	if err != nil {
		return nil, err
	}
	var targets, kept []string
	for _, w := range wishes {
		if target, err := a.target(w); err != nil {
			return nil, err
		} else if target != "" {
			targets = append(targets, target)
		} else {
			kept = append(kept, w.name)
		}
	}
	if err := a.markWanted(kept); err != nil || len(targets) == 0 {
		return kit.Result{}, err
	}
	return a.get(append([]string{"install"}, targets...)...)
}

// markWanted keeps autoremove away from named packages that came in as dependencies.
func (a apt) markWanted(names []string) error {
	states, _ := kit.ReadFile("/var/lib/apt/extended_states")
	names = slices.DeleteFunc(names, func(name string) bool {
		_, rest, _ := strings.Cut("\n"+string(states), "\nPackage: "+name+"\n")
		entry, _, _ := strings.Cut(rest, "\n\n")
		return !strings.Contains(entry, "Auto-Installed: 1")
	})
	if len(names) == 0 || a.Check {
		return nil
	}
	return a.Must(append([]string{"apt-mark", "manual"}, names...)...)
}

func (a apt) remove(names []string) (kit.Result, error) {
	wishes, err := a.wishes(names)
	if err != nil {
		return nil, err
	}
	words := []string{"remove"}
	for _, w := range wishes {
		if have, traces := a.installed(w.name); a.satisfies(w, have) || traces && a.Bool("purge") {
			words = append(words, w.name)
		}
	}
	if len(words) == 1 {
		return kit.Result{}, nil
	}
	return a.get(words...)
}

func (a apt) installFile() (kit.Result, error) {
	if a.Str("state") != "present" {
		return nil, kit.Fail("deb only supports state=present")
	} else if strings.Contains(a.Str("deb"), "://") {
		return nil, kit.Lack("A URL as the deb of apt")
	}
	words := []string{"install"}
	for file := range strings.SplitSeq(a.Str("deb"), ",") {
		file = python.RealPath(a.Locate(file))
		out, err := a.Run("dpkg-deb", "-W", "--showformat", "${Package} ${Version}", file)
		if err != nil {
			return nil, err
		} else if out.Code != 0 {
			return nil, kit.Fail("Unable to install package: %s", out.Stderr)
		}
		name, version, _ := strings.Cut(out.Stdout, " ")
		if have, _ := a.installed(name); have != version {
			words = append(words, file)
		}
	}
	if len(words) == 1 {
		return kit.Result{"stdout": "", "stderr": ""}, nil
	}
	return a.get(words...)
}
