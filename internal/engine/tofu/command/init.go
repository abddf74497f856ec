package command

import (
	"fmt"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/workdir"
)

type initFlags struct {
	backend, get, upgrade, reconfigure, migrate, forceCopy bool
	lockfile                                               string
	settings                                               []string
}

func (s *session) init() int {
	var f initFlags
	s.flags.BoolVar(&f.backend, "backend", true, "set up the backend")
	s.flags.BoolVar(&f.get, "get", true, "record the modules")
	s.flags.BoolVar(&f.upgrade, "upgrade", false, "choose provider versions anew")
	s.flags.BoolVar(&f.reconfigure, "reconfigure", false, "take a changed backend, and leave the old state where it is")
	s.flags.BoolVar(&f.migrate, "migrate-state", false, "take a changed backend, and offer to copy the state")
	s.flags.BoolVar(&f.forceCopy, "force-copy", false, "copy the state without asking")
	s.flags.StringVar(&f.lockfile, "lockfile", "", "with readonly, do not change the lock file")
	s.flags.Func("backend-config", "a backend setting as `NAME=VALUE`, or a file of them", func(text string) error {
		f.settings = append(f.settings, text)
		return nil
	})
	s.lockFlags()
	s.variableFlags()
	s.inputFlag()
	if !s.parse(0, 0) {
		return s.status
	}
	root, diags := s.loader.Load()
	if !s.keep(diags) {
		return 1
	}
	if root.Files == 0 {
		s.printf("%s\n\n", s.style.Paint(render.Bold, s.style.Product+" initialized in an empty directory!"))
		s.note("There is no .tf file here yet. Write one, and run init again.")
		return 0
	}
	state := states.New()
	if f.backend {
		if !s.style.Terraform {
			s.printf("\n%s\n", s.style.Paint(render.Bold, "Initializing the backend..."))
		}
		if !s.initBackend(root, f) {
			return 1
		}
		opened, ok := s.openState(root, false)
		if !ok {
			return 1
		}
		state = opened.State
	}
	if f.get && !s.installModules(root, f.upgrade) || !s.initProviders(root, state, f) {
		return 1
	}
	if f.backend && s.style.Terraform {
		s.printf("\n%s\n", s.style.Paint(render.Bold, "Initializing the backend..."))
	}
	s.flush()
	s.printf("\n%s\n\n", s.style.Paint(render.Success, s.style.Product+" has been successfully initialized!"))
	s.note(`Next, try "%s plan". Run init again after adding a provider, a module or a backend.`, s.call.Name)
	return 0
}

func (s *session) get() int {
	s.ignore("update")
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	if root, diags := s.loader.Load(); !s.keep(diags) || !s.installModules(root, false) {
		return 1
	}
	return 0
}

func (s *session) installModules(root *config.Module, upgrade bool) bool {
	if len(root.Calls) == 0 {
		return true
	}
	if upgrade {
		s.printf("%s\n", s.style.Paint(render.Bold, "Upgrading modules..."))
	} else if s.command.name == "init" {
		s.printf("%s\n", s.style.Paint(render.Bold, "Initializing modules..."))
	}
	installed := workdir.InstalledModules()
	for _, m := range root.All()[1:] {
		if record := workdir.ModuleOf(m); upgrade || installed[record.Key] != record {
			s.printf("- %s in %s\n", record.Key, record.Dir)
		}
	}
	if err := workdir.InstallModules(root); err != nil {
		return s.keep(diag.Error(nil, "Failed to update module manifest", "%v.", err))
	}
	return true
}

func (s *session) initProviders(root *config.Module, state *states.State, f initFlags) bool {
	s.printf("\n%s\n", s.style.Paint(render.Bold, "Initializing provider plugins"+s.style.Pick("", " found in the configuration")+"..."))
	needs, ok := s.needs(root, state)
	old, diags := workdir.ReadLocks()
	if !ok || !s.keep(diags) {
		return false
	}
	if _, used := needs["terraform"]; used {
		s.printf("- terraform.io/builtin/terraform is built in to %s\n", s.style.Product)
		delete(needs, "terraform")
	}
	locks, installing := workdir.Locks{}, ""
	for _, name := range config.Names(needs) {
		address, constraints := s.style.Source(name), needs[name].String()
		version, _ := providers.Version(name)
		lock, locked := old[address]
		switch {
		case locked && !f.upgrade:
			s.printf("- Reusing previous version of hashicorp/%s from the dependency lock file\n", name)
		case constraints == "":
			s.printf("- Finding latest version of hashicorp/%s...\n", name)
		default:
			s.printf("- Finding hashicorp/%s versions matching %q...\n", name, constraints)
		}
		if !needs[name].Allow(version) || locked && !f.upgrade && lock.Version != version {
			ok = s.keep(diag.As(diag.Lacking, diag.Error(nil, s.style.Pick("Failed to resolve provider packages", "Failed to query available provider packages"),
				"labctl's built-in engine has hashicorp/%s %s only, which a version constraint or the lock file rules out. Loosen the constraint, and run init -upgrade.", name, version)))
			continue
		}
		if lock.Version != version {
			lock = workdir.Lock{Version: version}
		}
		lock.Constraints = constraints
		locks[address] = lock
		if locked && locks.Installed(address) {
			installing += fmt.Sprintf("- Using previously-installed hashicorp/%s v%s\n", name, version)
		} else {
			installing += fmt.Sprintf("- Installing hashicorp/%s v%s...\n- Installed hashicorp/%[1]s v%[2]s (built into labctl)\n", name, version)
		}
		if f.lockfile == "readonly" && old[address].Version != version {
			ok = s.keep(diag.Error(nil, "Provider dependency changes detected", "The lock file would have to change for hashicorp/%s. Run init without -lockfile=readonly.", name))
		}
	}
	if !ok || len(locks)+len(old) == 0 {
		return ok
	}
	s.printf("%s", installing)
	if err := locks.Write(s.style.Command); err != nil {
		return s.keep(diag.Error(nil, "Failed to update dependency lock file", "%v.", err))
	}
	if len(old) == 0 {
		s.printf("\n")
		s.note("The versions chosen are in %s. Keep that file in version control.", workdir.LockFile)
	}
	return true
}
