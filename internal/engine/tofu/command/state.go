package command

import (
	"slices"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/states"
)

// existingState opens a state that must be there.
func (s *session) existingState(lock bool) (opened, bool) {
	state, ok := s.stateOnly(lock)
	if ok && !state.store.Exists() {
		state.close()
		s.complain("No state file was found!\n\nThe first apply writes one. If it is elsewhere, give -state or -chdir.")
		return state, false
	}
	return state, ok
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
	reveal := s.revealFlag()
	s.statePathFlag()
	s.variableFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	addr, diags := addrs.ParseInstance(s.args[0])
	if diags != nil {
		return s.complain("Error parsing instance address: %s\n\n%s", s.args[0], diags[0].Detail)
	}
	state, ok := s.existingState(false)
	if !ok {
		return 1
	}
	object, found := state.Get(addr, "")
	if !found {
		return s.complain("No instance found for the given address!\n\nName one instance, with its key if it has one. \"%s state list\" shows them all.", s.call.Name)
	}
	if !s.showObject(object, *reveal) {
		return 1
	}
	return 0
}

func (s *session) forceUnlock() int {
	s.ignore("force")
	if !s.parse(1, 1) {
		return s.status
	}
	return s.complain("Failed to unlock state: a local state is locked only while a command runs. Wait for that command, or end it.")
}
