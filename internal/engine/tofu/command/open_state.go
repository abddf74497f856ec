package command

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/workdir"
)

// stateFlags say where the state is and how to lock it.
type stateFlags struct {
	path, out, backup string
	lock              bool
	timeout           time.Duration
}

func (s *session) statePathFlag() {
	s.flags.StringVar(&s.state.path, "state", "", "read the state from this `file`")
}

func (s *session) lockFlags() {
	s.flags.BoolVar(&s.state.lock, "lock", true, "lock the state while in use")
	s.flags.DurationVar(&s.state.timeout, "lock-timeout", 0, "wait this long for the lock")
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
		if o.close, err = o.store.Lock(s.ctx, s.command.name, s.state.timeout); err != nil {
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
	root, diags, ok := s.rootOnly()
	if ok && s.command.name != "output" && s.command.name != "state list" {
		ok = s.keep(stateErrors(s.loadCalls(root, diags)))
	}
	if !ok {
		return opened{}, false
	}
	state, ok := s.openState(root, lock)
	// Printing an object needs its provider's schema. These commands hold no lock, so there is none to release.
	if ok && (s.command.name == "state show" || s.command.name == "show" && state.store.Exists()) {
		ok = s.installed(root, state.State)
	}
	return state, ok
}

// rootOnly reads the root module for its backend. It returns every diagnostic, but shows only the errors that leave the backend unknown.
func (s *session) rootOnly() (*config.Module, hcl.Diagnostics, bool) {
	root, diags := s.loader.LoadRoot()
	return root, diags, s.keep(stateErrors(beforeBackend(diags)))
}

// stateErrors returns the errors that stop a state command. An unsupported feature does so only if it is the backend.
func stateErrors(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool {
		return d.Severity != hcl.DiagError ||
			diag.Is(d, diag.Lacking) && !strings.Contains(d.Summary, "backend") && !strings.Contains(d.Summary, "cloud")
	})
}

func (s *session) save(o opened) bool {
	if err := o.store.Write(o.State); err != nil {
		s.failWith("Failed to save state", err)
		return false
	}
	return true
}
