package command

import (
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
)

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
	if addr.Resource.Mode == addrs.Data {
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
	state.Put(object)
	if !s.save(state) {
		return 1
	}
	if tainted {
		s.printf("Resource instance %s has been marked as tainted.\n", addr)
	} else {
		s.printf("Resource instance %s has been successfully untainted.\n", addr)
	}
	return 0
}
