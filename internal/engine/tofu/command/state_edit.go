package command

import (
	"fmt"
	"os"
	"slices"
	"time"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/states"
)

// keepTimedBackup names the backup by the time, as the state commands do. Several edits may fall within one second,
// so it goes on to the first second that has no backup yet.
func (s *session) keepTimedBackup(o opened) {
	if s.state.backup != "" && s.state.backup != "-" {
		return
	}
	for second := time.Now().Unix(); ; second++ {
		o.store.Backup = fmt.Sprintf("%s.%d.backup", o.store.Path, second)
		if _, err := os.Lstat(o.store.Backup); err != nil {
			return
		}
	}
}

func (s *session) stateRemove() int {
	dry := s.flags.Bool("dry-run", false, "only say what would be removed")
	s.stateFlags()
	s.variableFlags()
	if !s.parse(1, -1) {
		return s.status
	}
	state, ok := s.existingState(true)
	if !ok {
		return 1
	}
	defer state.close()
	var removed []string
	for _, address := range s.args {
		_, objects, ok := s.matching(state, address)
		if !ok {
			return 1
		}
		for _, object := range objects {
			state.Remove(object)
			removed = append(removed, object.Addr.String())
		}
	}
	verb := "Removed"
	removed = slices.Compact(removed)
	if *dry {
		verb = "Would remove"
	} else if len(removed) == 0 {
		return s.fail(diag.Error(nil, "Invalid target address", `The state has nothing there. "%s state list" shows what it has.`, s.call.Name))
	} else {
		s.keepTimedBackup(state)
		if !s.save(state) {
			return 1
		}
	}
	for _, address := range removed {
		s.printf("%s %s\n", verb, address)
	}
	if !*dry {
		s.printf("Successfully removed %d resource instance(s).\n", len(removed))
	} else if len(removed) == 0 {
		s.printf("Would have removed nothing.\n")
	}
	return 0
}

func (s *session) stateMove() int {
	dry := s.flags.Bool("dry-run", false, "only say what would be moved")
	s.stateFlags()
	s.variableFlags()
	if !s.parse(2, 2) {
		return s.status
	}
	otherPath := s.state.out
	s.state.out = ""
	source, ok := s.existingState(true)
	if !ok {
		return 1
	}
	defer source.close()
	destination := source
	if otherPath != "" && s.absolute(otherPath) != s.absolute(source.store.Path) {
		if destination, ok = s.openPath(otherPath, true); !ok {
			return 1
		}
		defer destination.close()
	}
	from, objects, ok := s.matching(source, s.args[0])
	to, taken, toOK := s.matching(destination, s.args[1])
	if !ok || !toOK {
		return 1
	}
	// An address with no key means the instance that has none, if there is one, and else the whole resource.
	isSource := func(o states.Object) bool { return o.Addr.Equal(addrs.Instance(from)) }
	if !from.IsModule() && slices.ContainsFunc(objects, isSource) {
		objects = slices.DeleteFunc(objects, func(o states.Object) bool { return !isSource(o) })
		taken = slices.DeleteFunc(taken, func(o states.Object) bool { return o.Addr.Key != to.Key })
	}
	switch {
	case len(objects) == 0 || from.IsModule() && !slices.ContainsFunc(objects, func(o states.Object) bool { return slices.Equal(o.Addr.Module[:len(from.Module)], from.Module) }):
		return s.fail(diag.Error(nil, "Invalid source address", "The state has nothing at %s. Of a module with count or for_each, move one instance at a time.", from))
	case from.IsModule() != to.IsModule():
		return s.fail(diag.Error(nil, "Invalid target address", "A module moves to a module's address, and a resource to a resource's, such as module.NAME.TYPE.NAME."))
	case from.Resource.Type != to.Resource.Type || from.Resource.Mode != to.Resource.Mode:
		return s.fail(diag.Error(nil, "Invalid state move request", "%s cannot become %s: a move keeps the type.", from, to))
	case len(taken) > 0:
		return s.fail(diag.Error(nil, "Invalid target address", "%s has an object already.", to))
	}
	for _, object := range objects {
		source.Remove(object)
		if object.Addr, ok = addrs.Move(object.Addr, from, to); !ok {
			return s.fail(diag.Error(nil, "Invalid target address", "%s has several instances, and %s names one.", from, to))
		}
		destination.Put(object)
	}
	if *dry {
		s.printf("Would move %q to %q\n", from, to)
		return 0
	}
	for _, object := range source.Objects() {
		if block := addrs.Instance(from).Block(); slices.Contains(object.Dependencies, block) {
			object.Dependencies = nil // the next refresh records them under the new name
			source.Put(object)
		}
	}
	s.keepTimedBackup(source)
	s.keepTimedBackup(destination)
	if !s.save(destination) || !s.save(source) {
		return 1
	}
	s.printf("Move %q to %q\nSuccessfully moved 1 object(s).\n", from, to)
	return 0
}
