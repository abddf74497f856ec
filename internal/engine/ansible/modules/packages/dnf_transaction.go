package packages

import (
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// command gives a call of dnf with the options that every verb takes. dnf 5 needs options after the verb.
func (d *dnf) command(words ...string) []string {
	unexclude := "--disableexcludes="
	if d.five {
		unexclude = "--setopt=disable_excludes="
	}
	argv := d.Argv(append([]string{d.program}, words...)).Prefixed("conf_file", "--config=").Prefixed("releasever", "--releasever=").
		Switch("update_cache", "--refresh").Switch("cacheonly", "-C").Prefixed("sslverify", "--setopt=sslverify=").
		Each("exclude", "--exclude=").Each("disablerepo", "--disablerepo=").Each("enablerepo", "--enablerepo=").
		Each("enable_plugin", "--enableplugin=").Each("disable_plugin", "--disableplugin=")
	if which := d.Str("disable_excludes"); which == "all" && d.five {
		argv.If(true, unexclude+"*")
	} else {
		argv.Prefixed("disable_excludes", unexclude)
	}
	return argv.Words
}

func (d *dnf) commandFor(step dnfStep) []string {
	adds := step.verb == "install" || step.verb == "upgrade"
	// Without best, a wildcard leaves alone what it finds installed. Ansible lets dnf 5 upgrade it.
	keeps := !d.five && step.verb == "install" && d.Str("state") != "latest" && slices.ContainsFunc(step.specs, python.HasWildcard)
	argv := d.Argv(d.command(step.verb)).If(d.Check, "--assumeno").If(!d.Check, "-y").
		If(keeps, "--setopt=best=false").Prefixed("best", "--setopt=best=").If(d.Has("nobest"), "--setopt=best="+strconv.FormatBool(!d.Bool("nobest"))).
		Prefixed("install_weak_deps", "--setopt=install_weak_deps=").
		If(true, "--setopt=clean_requirements_on_remove="+strconv.FormatBool(d.Bool("autoremove"))).
		Switch("disable_gpg_check", "--nogpgcheck").If(!d.Bool("disable_gpg_check"), "--setopt=localpkg_gpgcheck=true")
	if adds {
		argv.Switch("allowerasing", "--allowerasing").If(d.Bool("skip_broken") && step.verb == "install", "--skip-broken").
			Switch("download_only", "--downloadonly").If(d.Bool("download_only") && d.Has("download_dir"), "--setopt=destdir="+d.Locate(d.Str("download_dir")))
	}
	if step.verb == "upgrade" {
		argv.Switch("security", "--security").Switch("bugfix", "--bugfix")
	}
	return append(argv.Words, step.specs...)
}

// transact runs each step, or in check mode declines it, and reports what came and went.
func (d *dnf) transact(steps []dnfStep) (kit.Result, error) {
	var added, removed []rpmPackage
	onlyPlans := d.Check || d.Bool("download_only")
	for _, step := range steps {
		out, err := d.Run(d.commandFor(step)...)
		if err != nil {
			return nil, err
		}
		declined := d.Check && strings.Contains(out.Stdout+out.Stderr, "Operation aborted")
		if strings.Contains(out.Stderr, "There are no enabled repositories") { // to Ansible, that is an empty one
			if step.verb == "upgrade" {
				continue
			}
			out.Stderr = "No match for argument: " + strings.Join(step.specs, "\nNo match for argument: ")
		}
		if out.Code != 0 && !declined {
			return nil, d.explain(out)
		}
		for _, reason := range unavailable(out) {
			if step.verb == "install" {
				d.noteInFour(reason)
			}
		}
		if onlyPlans {
			coming, going := d.planned(out.Stdout)
			added, removed = append(added, coming...), append(removed, going...)
		}
	}
	if !onlyPlans && len(steps) > 0 {
		after, err := queryRPM(d.Task, "-a")
		if err != nil {
			return nil, err
		}
		added, removed = without(after, d.installed.packages), without(d.installed.packages, after)
	}
	return d.report(added, removed), nil
}

func without(packages, others []rpmPackage) []rpmPackage {
	return slices.DeleteFunc(slices.Clone(packages), func(p rpmPackage) bool { return slices.Contains(others, p) })
}

func (d *dnf) report(added, removed []rpmPackage) kit.Result {
	results := append([]string{}, d.notes...)
	for _, p := range added {
		verb := "Installed: "
		if d.Bool("download_only") {
			verb = "Downloaded: "
		} else if d.five && d.installed.hasNewer(p.String()) {
			verb = "Downgrade: "
		}
		results = append(results, verb+p.String())
	}
	for _, p := range removed {
		results = append(results, "Removed: "+p.String())
	}
	result := kit.Result{"changed": len(added)+len(removed) > 0, "msg": "", "rc": 0, "results": results}
	if !result.Changed() {
		result["msg"] = "Nothing to do"
	} else if d.Check {
		result["msg"] = "Check mode: No changes made, but would have if not in check mode"
	}
	return result
}

// planned reads the table of a transaction, whose rows start with a name, an architecture and a version.
func (d *dnf) planned(output string) (added, removed []rpmPackage) {
	var heading string
	var row []string
	for _, line := range kit.Lines(output) {
		if !strings.HasPrefix(line, " ") {
			heading, row = line, nil
			continue
		}
		// dnf 4 breaks a row after a column that is too wide.
		row = append(row, strings.Fields(line)...)
		if len(row) < 3 {
			continue
		}
		name, arch, version := row[0], row[1], row[2]
		row = nil
		epoch, version, hasEpoch := strings.Cut(version, ":")
		if !hasEpoch {
			epoch, version = "", epoch
		}
		version, release, isPackage := strings.Cut(version, "-")
		p := rpmPackage{name, strings.TrimLeft(epoch, "0"), version, release, arch}
		switch {
		case !isPackage || name == "replacing" || strings.Contains(heading, " Groups") || strings.HasSuffix(heading, " groups:"):
		case python.MatchAny([]string{"Upgrading*:", "Downgrading*:"}, heading):
			replaced := slices.IndexFunc(d.installed.packages, func(old rpmPackage) bool { return old.name == name })
			if replaced >= 0 {
				removed = append(removed, d.installed.packages[replaced])
			}
			added = append(added, p)
		case python.Match("Installing*:", heading):
			added = append(added, p)
		case python.Match("Removing*:", heading):
			removed = append(removed, p)
		}
	}
	return added, removed
}

// unavailable words each name that dnf did not find.
func unavailable(out kit.Output) (reasons []string) {
	for _, line := range kit.Lines(out.Stdout + "\n" + out.Stderr) {
		if name, is := strings.CutPrefix(line, "No match for argument: "); is {
			reasons = append(reasons, "No package "+name+" available.")
		} else if name, is := strings.CutPrefix(line, "All matches were filtered out by exclude filtering for argument: "); is {
			reasons = append(reasons, name+" "+line)
		} else if strings.HasSuffix(line, "matches only excluded packages.") {
			reasons = append(reasons, line)
		}
	}
	return reasons
}

// failure is the result of a failed task, which has other keys with each version of dnf.
func (d *dnf) failure(reasons []string) kit.Result {
	if d.five {
		return kit.Result{"rc": 1, "failures": append([]string{}, reasons...)}
	} else if reasons == nil {
		return kit.Result{"rc": 1, "results": []string{}}
	}
	return kit.Result{"rc": 1, "results": []string{}, "failures": reasons}
}

// explain turns what a failed dnf printed into the task's failure.
func (d *dnf) explain(out kit.Output) error {
	said := strings.TrimSpace(out.Stderr)
	_, problem, unsolved := strings.Cut(said, "Problem")
	problem, _, _ = strings.Cut(problem, "\nYou can try")
	problem, _, _ = strings.Cut(problem, "\n(try to add")
	_, group, noGroup := strings.Cut(said, "Module or Group '")
	group, _, _ = strings.Cut(group, "'")
	switch missing := unavailable(out); {
	case missing != nil:
		return d.failure(missing).Fail("Failed to install some of the specified packages")
	case noGroup:
		return kit.Result{"results": []string{}}.Fail("No group %s available.", group)
	case unsolved && d.five:
		return d.failure([]string{"Problem" + problem}).Fail("Depsolve Error occurred")
	case unsolved:
		return d.failure([]string{}).Fail("Depsolve Error occurred: \n Problem%s", problem)
	case !d.five && strings.Contains(said, "GPG check FAILED"):
		return kit.Fail("Failed to validate GPG signature: %s. To install it unsigned, set disable_gpg_check: true.", said)
	case strings.Contains(said, "Signature verification failed"):
		return d.failure(nil).Fail("Failed to validate GPG signatures: %s", said)
	}
	return d.failure(nil).Fail("%s", said)
}
