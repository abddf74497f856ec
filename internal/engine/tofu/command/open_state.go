package command

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/states"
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
	root  *config.Module // whose backend holds it; nil for a file that was opened by its name
	close func()
}

func validWorkspace(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}

// openState reads the state of the selected workspace. With lock it must be closed.
func (s *session) openState(root *config.Module, lock bool) (opened, bool) {
	backend, ok := s.backend(root)
	if !ok {
		return opened{}, false
	}
	state, ok := s.stateIn(backend, lock)
	state.root = root
	return state, ok
}

func (s *session) stateIn(backend backends.Backend, lock bool) (opened, bool) {
	switch {
	case !validWorkspace(s.workspace):
		return opened{}, s.keep(diag.Error(nil, "Invalid workspace name", "%q cannot be a folder's name. Check TF_WORKSPACE.", s.workspace))
	case s.state.path != "" && (backend.IsLocal() || s.command.anyStateFile):
		return s.openPath(s.state.path, lock)
	}
	return s.open(backend.Store(s.workspace), lock)
}

func (s *session) openPath(path string, lock bool) (opened, bool) {
	return s.open(&states.Store{Path: path}, lock)
}

func (s *session) open(store *states.Store, lock bool) (_ opened, ok bool) {
	o, path := opened{close: func() {}, store: store}, store.Path
	store.Dialect, store.Notify = s.style.Dialect, s.emitState
	if store.Remote == nil {
		store.OutPath = s.state.out
	}
	if s.state.backup != "-" {
		store.Backup = cmp.Or(s.state.backup, cmp.Or(s.state.out, path)+".backup")
	}
	if lock && s.state.lock {
		unlock, err := store.Lock(s.ctx, cmp.Or(s.command.lockNote, strings.ReplaceAll(s.command.name, " ", "-")), s.state.timeout)
		if err != nil {
			return o, s.keep(s.lockError(store, err))
		}
		o.close = func() {
			if err := unlock(); err != nil {
				s.keep(diag.As(diag.Environmental, diag.Error(nil, "Error releasing the state lock", "%v. If the lock is still there, remove it with force-unlock.", err)))
			}
		}
	}
	var err error
	if o.State, err = store.Read(); err == nil {
		return o, true
	}
	o.close()
	if store.Remote != nil {
		return o, s.keep(diag.Error(nil, "Error loading state", "%s cannot be read: %v. It has not been changed.", path, err))
	}
	summary := "Unsupported state file format"
	if lock && s.state.lock {
		summary = "Error acquiring the state lock" // the real tools read the file as they lock it
	}
	return o, s.keep(diag.Error(&hcl.Range{Filename: path}, summary, "%s cannot be read: %v. It has not been changed; %[1]s.backup may hold the state before it.", path, err))
}

func (s *session) lockError(store *states.Store, err error) hcl.Diagnostics {
	const summary = "Error acquiring the state lock"
	held, isHeld := errors.AsType[*plugin.LockedError](err)
	if !isHeld {
		return diag.Error(nil, summary, "%s: %v.", store.Path, err)
	}
	cure := "Wait for that command to end, or give -lock-timeout."
	if store.Remote != nil {
		cure += fmt.Sprintf(" If you are sure that it has died, run:\n    %s force-unlock %s", s.call.Name, cmp.Or(held.Holder.ID, "ID"))
	}
	info := held.Holder
	return diag.Error(nil, summary, "Error message: %v\nLock Info:\n  ID:        %s\n  Path:      %s\n  Operation: %s\n  Who:       %s\n  Version:   %s\n  Created:   %s\n  Info:      %s\n\n%s",
		err, info.ID, info.Path, info.Operation, info.Who, info.Version, info.Created, info.Info, cure)
}

// stateOnly opens the state for a command that plans nothing. Most of them still read every module.
func (s *session) stateOnly(lock bool) (opened, bool) {
	root, diags, ok := s.rootOnly()
	if !ok || !s.command.rootOnly && !s.keep(stateErrors(s.loadCalls(root, diags))) {
		return opened{}, false
	}
	return s.openState(root, lock)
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
		s.failWith(engine.SaveFailure, err)
		return false
	}
	return true
}
