package command

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/suggest"
	"labctl/internal/tofu/config"
	"labctl/internal/tofu/diag"
	"labctl/internal/tofu/engine"
	"labctl/internal/tofu/providers"
	"labctl/internal/tofu/states"
	"labctl/internal/tofu/workdir"
)

// load reads the configuration, and checks that init has recorded its modules.
func (s *session) load() (*config.Module, bool) {
	root, diags := s.loadAll()
	if early := beforeBackend(diags); early.HasErrors() && s.command.name != "validate" {
		diags = early
	}
	return root, s.keep(diags)
}

// beforeBackend is what the real tool has found by the time that it opens the backend.
func beforeBackend(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diags), func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Late) })
}

func (s *session) loadAll() (*config.Module, hcl.Diagnostics) {
	root, diags := s.loader.Load()
	if len(root.Calls) == 0 || slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return diag.Is(d, diag.Lacking) }) {
		return root, diags
	}
	var missing hcl.Diagnostics
	installed := workdir.InstalledModules()
	for _, m := range root.All()[1:] {
		record, found := installed[workdir.ModuleOf(m).Key]
		if _, err := os.Stat(record.Dir); err != nil && record.Dir != m.Dir {
			found = false
		}
		if _, parentFound := installed[workdir.ModuleOf(m.Parent).Key]; !found && (parentFound || m.Parent == root) {
			missing = append(missing, diag.Error(&m.Call.Range, "Module not installed", `Run "%s init" after adding a module block.`, s.call.Name)...)
		} else if found && record.Dir != m.Dir {
			missing = append(missing, diag.Error(&m.Call.Range, "Module source has changed", `Run "%s init" after changing a module's source.`, s.call.Name)...)
		}
	}
	if missing != nil {
		diags = missing
	}
	return root, diags
}

// backend returns the settings that init has recorded, which are nil without a backend block.
func (s *session) backend(root *config.Module) (*config.Backend, bool) {
	recorded := workdir.ReadBackend()
	switch {
	case recorded == nil && root.Backend == nil:
		return nil, true
	case recorded != nil && root.Backend != nil && *recorded.Written == *root.Backend:
		return recorded.Settings, true
	}
	summary := fmt.Sprintf(`Backend initialization required, please run "%s init"`, s.style.Command)
	if recorded != nil && root.Backend != nil {
		summary = strings.Replace(summary, ",", ":", 1)
	}
	return nil, s.keep(diag.Error(nil, summary, "The backend block is new, changed or gone, and it decides where the state is."))
}

// needs returns the providers that a configuration and a state use, by name. It refuses those that the engine lacks.
func (s *session) needs(root *config.Module, state *states.State) (map[string]config.Constraints, bool) {
	needs, ok := map[string]config.Constraints{}, true
	var all []config.Need
	for _, m := range root.All() {
		all = append(all, m.Needs()...)
	}
	for _, object := range state.Objects() {
		all = append(all, config.Need{Name: object.Addr.Resource.Provider()})
	}
	for _, need := range all {
		_, seen := needs[need.Name]
		needs[need.Name] = append(needs[need.Name], need.Constraints...)
		if _, builtIn := providers.Version(need.Name); builtIn || seen {
			continue
		}
		diags := diag.Unsupported(&need.Range, "the provider "+need.Name, "It has hashicorp/local, hashicorp/null, hashicorp/random and terraform_data.")
		// A slip in a type's name implies a provider that nobody meant.
		if like := suggest.Closest(need.Type, providers.Names(false)); like != "" {
			summary := s.style.Pick("Failed to resolve provider packages", "Failed to query available provider packages")
			if s.command.name != "init" {
				summary = "Inconsistent dependency lock file"
			}
			diags = diag.Error(&need.Range, summary, "The type %q implies a provider named %q. Did you mean %q?", need.Type, need.Name, like)
		}
		ok = s.keep(diags)
	}
	return needs, ok
}

// installed checks that init has been run for every provider in use.
func (s *session) installed(root *config.Module, state *states.State) bool {
	needs, ok := s.needs(root, state)
	locks, diags := workdir.ReadLocks()
	if !ok || !s.keep(diags) {
		return false
	}
	var unlocked, absent []string
	for _, name := range config.Names(needs) {
		address := s.style.Source(name)
		if lock, locked := locks[address]; name == "terraform" {
			continue
		} else if !locked || !needs[name].Allow(lock.Version) {
			unlocked = append(unlocked, address)
		} else if !locks.Installed(address) {
			absent = append(absent, address)
		}
	}
	const detail = `This folder has not been prepared for %s. Run "%s init".`
	switch {
	case absent != nil:
		return s.keep(diag.Error(nil, "Required plugins are not installed", detail, strings.Join(absent, ", "), s.call.Name))
	case unlocked != nil && s.command.name == "validate":
		for _, address := range unlocked {
			s.keep(diag.Error(nil, "Missing required provider", detail, address, s.call.Name))
		}
		return false
	case unlocked != nil:
		return s.keep(diag.Error(nil, "Inconsistent dependency lock file", detail, strings.Join(unlocked, ", "), s.call.Name))
	}
	return true
}

func (s *session) selections() map[string]string {
	selections := map[string]string{}
	locks, _ := workdir.ReadLocks() // the version is shown whatever the folder holds
	for address, lock := range locks {
		selections[address] = lock.Version
	}
	return selections
}

func (s *session) newEngine(root *config.Module) (*engine.Engine, hcl.Diagnostics) {
	return engine.New(engine.Host{Dialect: s.style.Dialect, Workspace: workdir.Workspace(), StartDir: s.startDir, GivenAt: s.givenAt, Report: s.report, Busy: &s.busy}, root)
}

// validEngine returns the engine of a configuration, if that is valid.
func (s *session) validEngine(root *config.Module) (*engine.Engine, bool) {
	e, diags := s.newEngine(root)
	if e.Walkable {
		diags = append(diags, e.Validate(s.ctx)...)
	}
	return e, s.keep(diags)
}

// stateFlags say where the state is and how to lock it.
type stateFlags struct {
	path, out, backup string
	lock              bool
	patience          time.Duration
}

func (s *session) statePathFlag() {
	s.flags.StringVar(&s.state.path, "state", "", "read the state from this `file`")
}

func (s *session) lockFlags() {
	s.flags.BoolVar(&s.state.lock, "lock", true, "lock the state while in use")
	s.flags.DurationVar(&s.state.patience, "lock-timeout", 0, "wait this long for the lock")
	s.ignore("ignore-remote-version")
}

func (s *session) stateFlags() {
	s.statePathFlag()
	s.lockFlags()
	s.flags.StringVar(&s.state.out, "state-out", "", "write the state to this `file`")
	s.flags.StringVar(&s.state.backup, "backup", "", "keep the previous state in this `file`, or with - nowhere")
}

// opened is a state in use.
type opened struct {
	*states.State
	store *states.Store
	close func()
}

func validWorkspace(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}

// openState reads the state of the selected workspace. With lock it must be closed.
func (s *session) openState(root *config.Module, lock bool) (opened, bool) {
	backend, ok := s.backend(root)
	workspace := workdir.Workspace()
	if !ok || !validWorkspace(workspace) && !s.keep(diag.Error(nil, "Invalid workspace name", "%q cannot be a folder's name. Check TF_WORKSPACE.", workspace)) {
		return opened{}, false
	}
	return s.openPath(cmp.Or(s.state.path, workdir.StatePath(backend, workspace)), lock)
}

func (s *session) openPath(path string, lock bool) (_ opened, ok bool) {
	o := opened{close: func() {}, store: &states.Store{Dialect: s.style.Dialect, Path: path, OutPath: s.state.out, Notify: s.emitState}}
	if s.state.backup != "-" {
		o.store.Backup = cmp.Or(s.state.backup, cmp.Or(s.state.out, path)+".backup")
	}
	var err error
	if lock && s.state.lock {
		if o.close, err = o.store.Lock(s.ctx, s.command.name, s.state.patience); err != nil {
			cure := ""
			if errors.Is(err, states.ErrLocked) {
				cure = " Wait for that command to end, or give -lock-timeout."
			}
			return o, s.keep(diag.Error(nil, "Error acquiring the state lock", "%s: %v.%s", path, err, cure))
		}
	}
	if o.State, err = o.store.Read(); err != nil {
		o.close()
		summary := "Unsupported state file format"
		if lock && s.state.lock {
			summary = "Error acquiring the state lock" // the real tools read the file as they lock it
		}
		return o, s.keep(diag.Error(&hcl.Range{Filename: path}, summary, "%s cannot be read: %v. It has not been changed; %[1]s.backup may hold the state before it.", path, err))
	}
	return o, true
}

// stateOnly opens the state for a command that plans nothing. Most of them still read every module.
func (s *session) stateOnly(lock bool) (opened, bool) {
	root, ok := s.rootOnly()
	if ok && s.command.name != "output" && s.command.name != "state list" {
		_, diags := s.loadAll()
		ok = s.keep(inTheWayOfState(diags))
	}
	if !ok {
		return opened{}, false
	}
	return s.openState(root, lock)
}

// rootOnly reads the root module for its backend.
func (s *session) rootOnly() (*config.Module, bool) {
	root, diags := s.loader.LoadRoot()
	return root, s.keep(inTheWayOfState(beforeBackend(diags)))
}

// inTheWayOfState leaves the errors, less refusals of what would matter only to a plan.
func inTheWayOfState(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool {
		return d.Severity != hcl.DiagError ||
			diag.Is(d, diag.Lacking) && !strings.Contains(d.Summary, "backend") && !strings.Contains(d.Summary, "cloud")
	})
}

func (s *session) save(o opened) bool {
	if err := o.store.Write(o.State); err != nil {
		s.trouble("Failed to save state", err)
		return false
	}
	return true
}
