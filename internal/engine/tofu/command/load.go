package command

import (
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/workdir"
)

// load reads the configuration, and checks that init has recorded its modules.
func (s *session) load() (*config.Module, bool) {
	root, diags := s.loader.LoadRoot()
	diags = s.loadCalls(root, diags)
	for _, name := range config.Names(s.loader.Files) {
		s.log(logDebug, "loaded %s", name)
	}
	if early := beforeBackend(diags); early.HasErrors() && !s.command.validates {
		diags = early
	}
	return root, s.keep(diags)
}

func noFiles(summary string) hcl.Diagnostics {
	return diag.Error(nil, summary, "This folder has no .tf file. Change to the one that has, or give -chdir.")
}

// beforeBackend returns the diagnostics that the real tool finds before it opens the backend.
func beforeBackend(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diags), func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Late) })
}

func (s *session) loadCalls(root *config.Module, diags hcl.Diagnostics) hcl.Diagnostics {
	diags = s.loader.LoadCalls(root, diags)
	if len(root.Calls) == 0 || slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Lacking) }) {
		return diags
	}
	var missing hcl.Diagnostics
	installed := workdir.InstalledModules()
	for _, m := range root.All()[1:] {
		record, found := installed[workdir.ModuleOf(m).Key]
		if _, err := os.Stat(record.Dir); err != nil && record.Dir != m.Dir {
			found = false
		}
		if _, parentFound := installed[workdir.ModuleOf(m.Parent).Key]; !found && (parentFound || m.Parent == root) {
			missing = append(missing, s.notInstalled(m)...)
		} else if found && record.Dir != m.Dir {
			missing = append(missing, s.sourceChanged(m)...)
		}
	}
	if missing != nil {
		diags = missing
	}
	return diags
}

func (s *session) host() engine.Host {
	return engine.Host{Call: s.call, Dialect: s.style.Dialect, Workspace: s.workspace, StartDir: s.startDir, GivenAt: s.givenAt, Report: s.report, Busy: &s.busy}
}

func (s *session) newEngine(root *config.Module) (*engine.Engine, hcl.Diagnostics) {
	return engine.New(s.host(), root)
}

// validEngine returns the engine of a configuration, if that is valid.
func (s *session) validEngine(root *config.Module) (*engine.Engine, bool) {
	e, diags := s.newEngine(root)
	s.log(logDebug, "Building and walking validate graph")
	if s.logger.core >= logTrace {
		for _, node := range e.Graph.Nodes() {
			s.log(logTrace, "vertex %q needs %q", node, e.Graph.Needs(node))
		}
	}
	if e.Walkable {
		diags = append(diags, e.Validate(s.ctx)...)
	}
	return e, s.keep(diags)
}

// loadWithState reads the configuration and, without locking it, the state. The providers of both must be installed.
func (s *session) loadWithState() (opened, bool) {
	root, ok := s.load()
	if !ok {
		return opened{}, false
	}
	state, ok := s.openState(root, false)
	return state, ok && s.installed(root, state.State)
}
