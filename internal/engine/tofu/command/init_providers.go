package command

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/workdir"
)

func (s *session) initProviders(needs map[string]config.Constraints, f initFlags) bool {
	old, diags := workdir.ReadLocks()
	if !s.keep(diags) {
		return false
	}
	written := maps.Clone(old)
	if !s.style.Terraform || s.inLab() {
		if renamed := old.Adopt(s.style.Dialect); renamed != nil && !s.style.Terraform {
			s.keep(diag.Warning(nil, "Dependency lock file entries automatically updated", "The versions chosen for %s now stand under %s.", strings.Join(renamed, ", "), s.style.Registry))
		}
	}
	if _, used := needs["terraform"]; used {
		s.printf("- terraform.io/builtin/terraform is built in to %s\n", s.style.Product)
		delete(needs, "terraform")
	}
	locks, installing, ok := workdir.Locks{}, "", true
	for _, name := range config.Names(needs) {
		address := s.style.Source(name)
		short := strings.TrimPrefix(address, s.style.Registry+"/")
		lock, locked := old[address]
		kept := ""
		switch constraints := needs[name].String(); {
		case locked && !f.upgrade:
			kept = lock.Version
			s.printf("- Reusing previous version of %s from the dependency lock file\n", short)
		case constraints == "":
			s.printf("- Finding latest version of %s...\n", short)
		default:
			s.printf("- Finding %s versions matching %q...\n", short, constraints)
		}
		version, diags := s.chooseVersion(name, needs[name], kept)
		if !s.keep(diags) {
			ok = false
			continue
		}
		if lock.Version != version {
			lock = workdir.Lock{Version: version}
		}
		lock.Constraints = needs[name].String()
		locks[address] = lock
		if locked && locks.Installed(address) {
			installing += fmt.Sprintf("- Using previously-installed %s v%s\n", short, version)
		} else {
			installing += fmt.Sprintf("- Installing %s v%s...\n- Installed %[1]s v%[2]s (built into labctl)\n", short, version)
		}
		if own := providers.Find(name).Version(); version != own {
			installing += render.Note(fmt.Sprintf("labctl has one release of %s, so v%s will behave as v%s does.", short, version, own))
		}
	}
	if !ok || len(locks)+len(old) == 0 {
		return ok
	}
	s.printf("%s", installing)
	if f.lockfile == "readonly" && !locks.SameVersions(old) {
		return s.keep(diag.Error(nil, "Provider dependency changes detected", "The lock file does not list just the providers in use. Run init without -lockfile=readonly."))
	}
	err := locks.Install()
	if err == nil && f.lockfile != "readonly" && !locks.SameVersions(written) {
		err = locks.Write(s.style.Command)
	}
	if err != nil {
		return s.keep(diag.Error(nil, "Failed to update dependency lock file", "%v.", err))
	}
	if len(old) == 0 {
		s.printf("\n")
		s.note("The versions chosen are in %s. Keep that file in version control.", workdir.LockFile)
	}
	return true
}

// chooseVersion returns the version to lock: the one that is locked already, or the engine's own, or an older one
// that the constraints allow. The engine's own stands in for an older one, but not for a newer major version.
func (s *session) chooseVersion(name string, constraints config.Constraints, locked string) (string, hcl.Diagnostics) {
	summary := s.unresolvedProvider()
	own := providers.Find(name).Version()
	major, _, _ := strings.Cut(own, ".")
	sameMajor, _ := config.ParseConstraints("~> " + major + ".0")
	version := locked
	if locked == "" && constraints.Allow(own) {
		version = own
	} else if locked == "" {
		version = constraints.Newest(constraints.Near())
	}
	switch {
	case version == "":
		return "", diag.Error(nil, summary, "No version of %s can meet %q: the constraints contradict each other.", name, constraints.String())
	case !constraints.Allow(version):
		return "", diag.Error(nil, summary, "The lock file has %s %s, which does not meet %q. Run init -upgrade to choose anew.", name, version, constraints.String())
	case config.Older(own, version) && (locked == "" || !sameMajor.Allow(version)):
		return "", diag.As(diag.Lacking, diag.Error(nil, summary, "labctl's built-in engine has %s %s, and a version constraint or the lock file asks for a newer one. Loosen the constraint, and run init -upgrade.", name, own))
	}
	return version, nil
}

// unresolvedProvider is the headline for a provider, or a version of one, that init cannot find.
func (s *session) unresolvedProvider() string {
	return s.style.Pick("Failed to resolve provider packages", "Failed to query available provider packages")
}
