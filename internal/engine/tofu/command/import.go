package command

import (
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
)

func (s *session) importObject() int {
	s.stateFlags()
	s.variableFlags()
	s.inputFlag()
	s.parallelismFlag()
	if !s.parse(2, 2) {
		return s.status
	}
	addr, diags := addrs.ParseInstance(s.args[0])
	root, ok := s.load()
	switch {
	case !s.keep(diags) || !ok:
		return 1
	case root.Files == 0:
		return s.fail(noFiles("No " + s.style.Product + " configuration files"))
	case addr.Resource.Mode != addrs.Managed:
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
	if !s.keep(e.CheckImportTarget(s.ctx, addr, variables, state.State)) {
		return 1
	}
	id := s.args[1]
	s.printf("%s: Importing from ID %q...\n", addr, id)
	diags = e.Import(s.ctx, addr, id, variables, state.State, func() { s.printf("%s: Import prepared!\n  Prepared %s for import\n", addr, addr.Resource.Type) })
	if !s.keep(diags) || !s.save(state) {
		return 1
	}
	s.concise = true // the status lines are printed already, so only the event is wanted
	s.report(engine.Progress{Step: engine.Importing, Done: true, Addr: addr, ID: id})
	s.printf("\nImport successful!\n\n")
	s.note("The state now binds that object to %s. Plan next, to see whether the block describes it.", addr)
	return 0
}
