package command

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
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
	s.listFlag("backend-config", "a backend setting as `NAME=VALUE`, or a file of them", &f.settings)
	template := s.flags.String("from-module", "", "first copy this `module` into the empty folder")
	testDir := s.testDirectoryFlag()
	s.lockFlags()
	s.variableFlags()
	s.inputFlag()
	if !s.parse(0, 0) {
		return s.status
	}
	switch {
	case f.migrate && f.reconfigure:
		return s.complain("The -migrate-state and -reconfigure options are mutually-exclusive: one copies the state, and the other leaves it behind.")
	case f.lockfile == "readonly" && f.upgrade:
		return s.complain("The -upgrade flag conflicts with -lockfile=readonly. Leave out one of the two.")
	}
	if *template != "" && !s.copyModule(*template) {
		return 1
	}
	var modules *installer
	if f.get {
		modules = s.newInstaller(f.upgrade)
	}
	root, diags := s.loader.LoadRoot()
	if s.style.Terraform && diags.HasErrors() && !slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Lacking) }) {
		fmt.Fprintln(s.call.Stderr, s.style.Paint(render.Red, "Error: ")+"Terraform encountered problems during initialisation, including problems\nwith the configuration, described below.")
	}
	if !s.keep(s.loader.LoadCalls(root, diags)) {
		return 1
	}
	_, trees, ok := s.loadTests(*testDir)
	if !ok {
		return 1
	}
	trees = append([]*config.Module{root}, trees...)
	if root.Files == 0 && len(trees) == 1 {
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
		backend, ok := s.currentBackend(root)
		if !ok {
			return 1
		}
		opened, ok := s.stateIn(backend, false)
		if !ok {
			return 1
		}
		state = opened.State
	}
	if f.get && !modules.record(trees...) {
		return 1
	}
	s.printf("\n%s\n", s.style.Paint(render.Bold, "Initializing provider plugins"+s.style.Pick("", " found in the configuration")+"..."))
	if needs, ok := s.needs(state, trees...); !ok || !s.initProviders(needs, f) {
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
	update := s.flags.Bool("update", false, "copy remote modules anew")
	testDir := s.testDirectoryFlag()
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	modules := s.newInstaller(*update)
	root, diags := s.loader.Load()
	if !s.keep(diags) {
		return 1
	}
	if _, trees, ok := s.loadTests(*testDir); !ok || !modules.record(append([]*config.Module{root}, trees...)...) {
		return 1
	}
	return 0
}
