package packages

import (
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// rpmPackage is one build of a package. An epoch of 0 is empty, as dnf prints it.
type rpmPackage struct{ name, epoch, version, release, arch string }

const rpmFormat = `%{NAME}|%|EPOCH?{%{EPOCH}}||%{VERSION}|%{RELEASE}|%{ARCH}\n`

func (p rpmPackage) evr() string {
	if p.epoch == "" {
		return p.version + "-" + p.release
	}
	return p.epoch + ":" + p.version + "-" + p.release
}

func (p rpmPackage) String() string { return p.name + "-" + p.evr() + "." + p.arch }

// queryRPM lists the packages that rpm -q finds with those arguments.
func queryRPM(t *kit.Task, words ...string) (found []rpmPackage, err error) {
	out, err := t.Run(append([]string{"rpm", "-q", "--nosignature", "--qf", rpmFormat}, words...)...)
	for _, line := range kit.Lines(out.Stdout) {
		if f := strings.Split(line, "|"); len(f) == 5 && f[0] != "gpg-pubkey" {
			found = append(found, rpmPackage{f[0], strings.TrimLeft(f[1], "0"), f[2], f[3], f[4]})
		}
	}
	return found, err
}

// answersTo reports whether a name, which may have a version, an architecture or wildcards, means this package.
func (p rpmPackage) answersTo(spec string) bool {
	forms := []string{p.name, p.name + "." + p.arch}
	for _, epoch := range []string{"", "0" + p.epoch + ":", p.epoch + ":"} {
		versioned := p.name + "-" + epoch + p.version
		forms = append(forms, versioned, versioned+"-"+p.release, versioned+"-"+p.release+"."+p.arch)
	}
	return slices.ContainsFunc(forms, func(form string) bool { return python.Match(spec, form) })
}

// compareTo is above 0 if the package is newer than [EPOCH:]VERSION[-RELEASE]. A part that is left out is equal.
func (p rpmPackage) compareTo(t *kit.Task, other string) int {
	own := p.version
	if strings.Contains(other, "-") {
		own += "-" + p.release
	}
	if strings.Contains(other, ":") {
		own = "0" + p.epoch + ":" + own
	}
	out, _ := t.RunTool(kit.Process{
		Argv: []string{"rpm", "--eval", `%{lua:print(rpm.vercmp(os.getenv("OWN"), os.getenv("OTHER")))}`},
		Env:  []string{"OWN=" + own, "OTHER=" + other},
	})
	order, _ := strconv.Atoi(strings.TrimSpace(out.Stdout))
	return order
}

// rpmDatabase is what is installed.
type rpmDatabase struct {
	task     *kit.Task
	packages []rpmPackage
}

// has reports whether something installed has that name, provides it, or meets a condition such as "a >= 2".
func (db rpmDatabase) has(spec string) bool {
	if f := strings.Fields(spec); len(f) == 3 {
		return slices.ContainsFunc(db.packages, func(p rpmPackage) bool {
			return p.name == f[0] && strings.Contains(f[1], [...]string{"<", "=", ">"}[p.compareTo(db.task, f[2])+1])
		})
	}
	if slices.ContainsFunc(db.packages, func(p rpmPackage) bool { return p.answersTo(spec) }) {
		return true
	}
	providers, _ := queryRPM(db.task, "--whatprovides", "--", spec)
	return providers != nil
}

// hasNewer reports whether a name with a version asks for an older one than is installed.
func (db rpmDatabase) hasNewer(spec string) bool {
	return slices.ContainsFunc(db.packages, func(p rpmPackage) bool {
		if f := strings.Fields(spec); len(f) == 3 {
			return p.name == f[0] && !strings.Contains(f[1], ">") && !db.has(spec) && p.compareTo(db.task, f[2]) >= 0
		}
		version, named := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.arch), p.name+"-")
		return named && python.Match("[0-9]*", version) && !python.HasWildcard(version) && strings.Count(version, "-") < 2 && p.compareTo(db.task, version) > 0
	})
}
