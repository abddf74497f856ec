package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/workdir"
)

// workspaces parses the command line, and returns the backend and its workspaces.
func (s *session) workspaces(operands int) (backend backends.Backend, names []string, ok bool) {
	s.variableFlags()
	if !s.parse(operands, operands) {
		return backend, nil, false
	}
	if operands == 1 && !validWorkspace(s.args[0]) {
		s.complain("The workspace name %q is not allowed. Use letters, digits, dashes, underscores and dots.", s.args[0])
		return backend, nil, false
	}
	root, _, ok := s.rootOnly()
	if ok {
		backend, ok = s.backend(root)
	}
	if ok {
		names, ok = s.workspacesOf(backend)
	}
	return backend, names, ok
}

func (s *session) workspacesOf(backend backends.Backend) ([]string, bool) {
	names, err := backend.Workspaces()
	return names, err == nil || s.keep(diag.Error(nil, "Failed to get existing workspaces", "%v", err))
}

func (s *session) workspaceList() int {
	_, names, ok := s.workspaces(0)
	if !ok {
		return s.status
	}
	for _, name := range names {
		if name == s.workspace {
			s.printf("* %s\n", name)
		} else {
			s.printf("  %s\n", name)
		}
	}
	s.printf("\n")
	if os.Getenv("TF_WORKSPACE") != "" {
		s.printf("\nThe active workspace is being overridden using the TF_WORKSPACE environment\nvariable.\n")
	}
	return 0
}

func (s *session) workspaceShow() int {
	if !s.parse(0, 0) {
		return s.status
	}
	s.printf("%s\n", s.workspace)
	return 0
}

func (s *session) workspaceNew() int {
	s.flags.StringVar(&s.state.path, "state", "", "start with a copy of the state in this `file`")
	s.lockFlags()
	backend, names, ok := s.workspaces(1)
	if !ok {
		return s.status
	}
	if slices.Contains(names, s.args[0]) {
		return s.complain("Workspace %q already exists", s.args[0])
	}
	return s.switchTo(backend, s.args[0], true)
}

func (s *session) workspaceSelect() int {
	create := s.flags.Bool("or-create", false, "make the workspace if it does not exist")
	backend, names, ok := s.workspaces(1)
	if !ok {
		return s.status
	}
	exists := slices.Contains(names, s.args[0])
	switch {
	case !exists && !*create:
		return s.noWorkspace(names)
	case s.args[0] == s.workspace && exists:
		return 0
	}
	return s.switchTo(backend, s.args[0], !exists)
}

func (s *session) noWorkspace(names []string) int {
	return s.complain("Workspace %q doesn't exist.%s\n\n\"%s workspace new\" makes one.", s.args[0], suggest.Hint(s.args[0], names), s.call.Name)
}

func (s *session) switchTo(backend backends.Backend, name string, create bool) int {
	if forced := os.Getenv("TF_WORKSPACE"); forced != "" && forced != name {
		return s.complain("TF_WORKSPACE selects the workspace %q. Unset it first.", forced)
	}
	if create {
		if err := s.createWorkspace(backend.Store(name), s.state.path); err != nil {
			return s.failWith("Failed to create the workspace", err)
		}
	}
	if err := workdir.SelectWorkspace(name); err != nil {
		return s.failWith("Failed to select the workspace", err)
	}
	if !create {
		s.printf("%s\n", s.style.Paint(render.Green, `Switched to workspace "`+name+`".`))
		return 0
	}
	s.printf("%s\n\n", s.style.Paint(render.Success, `Created and switched to workspace "`+name+`"!`))
	if s.state.path == "" {
		s.note("A workspace has a state of its own, and this one's is empty: a plan here knows none of the other workspaces' objects.")
	}
	return 0
}

// createWorkspace makes a folder, or in a remote backend an empty state. Given a state file, it copies that.
func (s *session) createWorkspace(store *states.Store, from string) error {
	store.Dialect, store.Notify = s.style.Dialect, s.emitState
	if from != "" {
		source := &states.Store{Path: from}
		state, err := source.Read()
		if err != nil {
			return err
		}
		if !source.Exists() {
			return fmt.Errorf("there is no state in %s", from)
		}
		return store.Replace(state)
	}
	if store.Remote == nil {
		return os.MkdirAll(filepath.Dir(store.Path), 0o755)
	}
	empty := states.New()
	empty.Lineage = states.NewID()
	return store.Replace(empty)
}

func (s *session) workspaceDelete() int {
	force := s.flags.Bool("force", false, "delete it even if its state holds objects")
	s.lockFlags()
	backend, names, ok := s.workspaces(1)
	if !ok {
		return s.status
	}
	name := s.args[0]
	switch {
	case !slices.Contains(names, name):
		return s.noWorkspace(names)
	case name == s.workspace:
		return s.complain("Workspace %q is your active workspace.\n\nSelect another, and then delete it.", name)
	case name == backends.DefaultWorkspace:
		return s.complain("The default workspace cannot be deleted.")
	}
	state, ok := s.open(backend.Store(name), true)
	if !ok {
		return 1
	}
	state.close()
	managed := slices.DeleteFunc(state.Objects(), isData)
	if len(managed) > 0 && !*force {
		return s.fail(diag.Error(nil, "Workspace is not empty", "Its state still holds %s. Destroy them first, or add -force to forget them and leave them as they are.", strings.Join(state.Addresses(), ", ")))
	}
	if err := backend.Delete(name); err != nil {
		return s.failWith("Failed to delete the workspace", err)
	}
	s.printf("%s\n", s.style.Paint(render.Green, `Deleted workspace "`+name+`"!`))
	if len(managed) > 0 {
		s.printf("%s\n", s.style.Paint(render.Yellow, fmt.Sprintf("WARNING: %q was non-empty.", name)))
		s.note("Its objects still exist, and no state knows of them now.")
	}
	return 0
}

func isData(object states.Object) bool { return object.Addr.Resource.Mode == addrs.Data }
