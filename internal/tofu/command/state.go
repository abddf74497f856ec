package command

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"time"

	"labctl/internal/tofu/addrs"
	"labctl/internal/tofu/diag"
	"labctl/internal/tofu/engine"
	"labctl/internal/tofu/files"
	"labctl/internal/tofu/states"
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

// keepTimedBackup names the backup as the state commands do, so that no edit overwrites another's.
func (s *session) keepTimedBackup(o opened) {
	if s.state.backup == "" || s.state.backup == "-" {
		o.store.Backup = fmt.Sprintf("%s.%d.backup", o.store.Path, time.Now().Unix())
	}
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

func (s *session) stateRemove() int {
	dry := s.flags.Bool("dry-run", false, "only say what would be removed")
	s.stateFlags()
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
	if removed = slices.Compact(removed); *dry {
		verb = "Would remove"
	} else if len(removed) == 0 {
		return s.fail(diag.Error(nil, "Invalid target address", `The state has nothing there. "%s state list" shows what it has.`, s.call.Name))
	} else if s.keepTimedBackup(state); !s.save(state) {
		return 1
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
	if otherPath != "" && absolute(otherPath) != absolute(source.store.Path) {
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
	if to.IsModule() && !from.IsModule() {
		to.Resource, to.Key = from.Resource, from.Key
		_, taken, _ = s.matching(destination, to.String())
	}
	if from.Keyed() && !to.IsModule() {
		taken = slices.DeleteFunc(taken, func(o states.Object) bool { return o.Addr.Key != to.Key })
	}
	switch {
	case len(objects) == 0:
		return s.fail(diag.Error(nil, "Invalid source address", "The state has nothing at %s.", from))
	case from.IsModule() != to.IsModule():
		return s.fail(diag.Error(nil, "Invalid target address", "A module can only move to a module's address."))
	case from.Resource.Type != to.Resource.Type || from.Resource.Data != to.Resource.Data:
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

func (s *session) statePull() int {
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	state, ok := s.stateOnly(false)
	if !ok {
		return 1
	}
	if state.store.Exists() {
		data, err := state.Encode(s.style.Dialect)
		if err != nil {
			return s.trouble("Failed to write state", err)
		}
		s.printf("%s", data)
	}
	return 0
}

func (s *session) statePush() int {
	force := s.flags.Bool("force", false, "write even over another lineage or a higher serial")
	s.lockFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	data, err := files.Read(s.args[0])
	if s.args[0] == "-" {
		data, err = io.ReadAll(s.stdin)
	}
	var pushed *states.State
	if err == nil {
		pushed, err = states.Decode(data)
	}
	if err != nil || len(data) == 0 {
		return s.complain("Error reading source state %q: %v", s.args[0], orEmpty(err))
	}
	s.emitState(states.Access{Path: s.args[0], Data: data, State: pushed})
	state, ok := s.stateOnly(true)
	if !ok {
		return 1
	}
	defer state.close()
	// Both were just decoded, so both can be encoded.
	before, _ := state.Encode(s.style.Dialect)
	after, _ := pushed.Encode(s.style.Dialect)
	switch {
	case bytes.Equal(before, after):
		return 0
	case *force || state.Len()+len(state.Outputs) == 0:
	case pushed.Lineage != state.Lineage:
		return s.complain("Failed to write state: cannot import state with lineage %q over unrelated state with lineage %q", pushed.Lineage, state.Lineage)
	case pushed.Serial < state.Serial:
		return s.complain("Failed to write state: cannot import state with serial %d over newer state with serial %d", pushed.Serial, state.Serial)
	case pushed.Serial == state.Serial:
		return s.complain("Failed to write state: cannot overwrite existing state with serial %d with a different state that has the same serial", state.Serial)
	}
	if pushed.Serial++; !s.style.Terraform {
		pushed.Serial++ // OpenTofu writes twice
	}
	if err := state.store.Replace(pushed); err != nil {
		return s.trouble("Failed to save state", err)
	}
	return 0
}

func orEmpty(err error) string {
	if err == nil {
		return "it is empty"
	}
	return err.Error()
}

func (s *session) taint(tainted bool) int {
	allowMissing := s.flags.Bool("allow-missing", false, "succeed if there is no such instance")
	s.stateFlags()
	s.variableFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	addr, diags := addrs.ParseInstance(s.args[0])
	if diags != nil {
		return s.fail(diags)
	}
	if addr.Resource.Data {
		return s.complain("Resource instance %s cannot be tainted", addr)
	}
	state, ok := s.stateOnly(true)
	if !ok {
		return 1
	}
	defer state.close()
	object, found := state.Get(addr, "")
	switch missing := diag.Error(nil, "No such resource instance", `The state has no %s. "%s state list" shows what it has.`, addr, s.call.Name); {
	case !found && *allowMissing:
		s.keep(diag.AsWarnings(missing))
		return 0
	case !found:
		return s.fail(missing)
	case !tainted && !object.Tainted:
		return s.fail(diag.Error(nil, "Resource instance is not tainted", "%s has no mark to take away.", addr))
	}
	object.Tainted = tainted
	if state.Put(object); !s.save(state) {
		return 1
	}
	if tainted {
		s.printf("Resource instance %s has been marked as tainted.\n", addr)
	} else {
		s.printf("Resource instance %s has been successfully untainted.\n", addr)
	}
	return 0
}

func (s *session) importObject() int {
	s.stateFlags()
	s.variableFlags()
	s.inputFlag()
	s.ignore("parallelism=")
	if !s.parse(2, 2) {
		return s.status
	}
	addr, diags := addrs.ParseInstance(s.args[0])
	root, ok := s.load()
	switch {
	case !s.keep(diags) || !ok:
		return 1
	case addr.Resource.Data:
		return s.fail(diag.Error(nil, "A managed resource address is required. Importing into a data resource is not allowed.", "A data source is read, never bound."))
	case root.Resource(addr) == nil:
		return s.complain("Error: resource address %q does not exist in the configuration.\n\nWrite its block first:\n\nresource %q %q {\n  # its arguments\n}", addr, addr.Resource.Type, addr.Resource.Name)
	}
	state, ok := s.openState(root, true)
	if !ok {
		return 1
	}
	defer state.close()
	if !s.installed(root, state.State) {
		return 1
	}
	variables, ok := s.variableValues(root, false)
	e, diags := s.newEngine(root)
	if !ok || e.Nodes[addr.Block()] == nil && !s.keep(diags) {
		return 1
	}
	id := s.args[1]
	s.printf("%s: Importing from ID %q...\n", addr, id)
	diags = e.Import(s.ctx, addr, id, variables, state.State, func() { s.printf("%s: Import prepared!\n  Prepared %s for import\n", addr, addr.Resource.Type) })
	if !s.keep(diags) || !s.save(state) {
		return 1
	}
	s.concise = true // the lines above have said it
	s.report(engine.Progress{Step: engine.Importing, Done: true, Addr: addr, ID: id})
	s.printf("\nImport successful!\n\n")
	s.note("The state now binds that object to %s. Plan next, to see whether the block describes it.", addr)
	return 0
}

func (s *session) forceUnlock() int {
	s.ignore("force")
	if !s.parse(1, 1) {
		return s.status
	}
	return s.complain("Failed to unlock state: a local state is locked only while a command runs. Wait for that command, or end it.")
}
