package command

import (
	"slices"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

// existingState opens a state that must be there.
func (s *session) existingState(lock bool) (opened, bool) {
	state, ok := s.stateOnly(lock)
	return state, ok && s.exists(state)
}

// exists fails, and closes the state, if none has been written yet.
func (s *session) exists(state opened) bool {
	if !state.store.Exists() {
		state.close()
		s.complain("No state file was found!\n\nThe first apply writes one. If it is elsewhere, give -state or -chdir.")
	}
	return state.store.Exists()
}

// matching returns the objects at an address.
func (s *session) matching(state opened, address string) (addrs.Target, []states.Object, bool) {
	target, diags := addrs.ParseTarget(address)
	return target, slices.DeleteFunc(state.Objects(), func(o states.Object) bool { return !target.Contains(o.Addr) }), s.keep(diags)
}

func (s *session) stateList() int {
	id := s.flags.String("id", "", "list only the instances with this `id`")
	s.statePathFlag()
	s.variableFlags()
	if !s.parse(0, -1) {
		return s.status
	}
	state, ok := s.existingState(false)
	if !ok {
		return 1
	}
	var objects []states.Object
	if len(s.args) == 0 {
		objects = state.Objects()
	}
	for _, address := range s.args {
		target, found, ok := s.matching(state, address)
		if !ok {
			return 1
		}
		if len(found) == 0 {
			summary := "Unknown resource"
			if target.IsModule() {
				summary = "Unknown module"
			} else if target.Keyed() {
				summary = "Unknown resource instance"
			}
			return s.fail(diag.Error(nil, summary, "The state has nothing at %s.", target))
		}
		objects = append(objects, found...)
	}
	var lines []string
	for _, object := range objects {
		if *id == "" || object.ID() == *id {
			lines = append(lines, object.Addr.String())
		}
	}
	for _, line := range slices.Compact(lines) {
		s.printf("%s\n", line)
	}
	return 0
}

func (s *session) stateShow() int {
	s.revealFlag()
	s.statePathFlag()
	s.variableFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	addr, diags := addrs.ParseInstance(s.args[0])
	if diags != nil {
		return s.complain("Error parsing instance address: %s\n\n%s", s.args[0], diags[0].Detail)
	}
	state, ok := s.stateOnly(false)
	if !ok || !s.installed(state.root, state.State) || !s.exists(state) {
		return 1
	}
	object, found := state.Get(addr, "")
	if !found {
		return s.complain("No instance found for the given address!\n\nName one instance, with its key if it has one. \"%s state list\" shows them all.", s.call.Name)
	}
	if !s.showObject(object) {
		return 1
	}
	return 0
}

func (s *session) forceUnlock() int {
	force := s.flags.Bool("force", false, "do not ask")
	s.variableFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	root, _, ok := s.rootOnly()
	if !ok {
		return 1
	}
	backend, ok := s.backend(root)
	if !ok {
		return 1
	}
	store := backend.Store(s.workspace)
	if store.Remote == nil {
		return s.complain("Failed to unlock state: LocalState not locked\n\nA local state is locked only while a command runs. Wait for that command, or end it.")
	}
	if !*force {
		answer, err := s.ask("Do you really want to force-unlock?", "» If the command that holds the lock is still running, two could then write the state. Type yes to go on.")
		if err != nil {
			return s.complain("Error asking for confirmation: %v. In a script, add -force.", err)
		}
		if answer != "yes" {
			s.printf("force-unlock cancelled.\n")
			return 1
		}
	}
	if err := store.Remote.Unlock(store.Workspace, s.args[0]); err != nil {
		return s.complain("Failed to unlock state: %v", err)
	}
	s.printf("%s\n", s.style.Paint(render.Success, s.style.Product+" state has been successfully unlocked!"))
	return 0
}
