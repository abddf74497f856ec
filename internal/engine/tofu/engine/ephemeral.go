package engine

import (
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/marks"
)

// open gives an instance of an ephemeral resource its value, which lasts for this walk.
func open(n *Node, s scope, addr addrs.Instance) (cty.Value, bool) {
	unknown := cty.UnknownVal(n.schema.ObjectType()).Mark(marks.Ephemeral)
	if s.phase == reading && !s.forProvider {
		return unknown, true
	}
	if !s.preconditions(n, addr) {
		return cty.NilVal, false
	}
	arguments, sensitive, ok := s.arguments(n, addr)
	if !ok || !arguments.IsWhollyKnown() {
		return unknown, ok
	}
	client := s.client(addr, n.Provider)
	if client == nil {
		return cty.NilVal, false
	}
	progress, start := Progress{Step: Opening, Addr: addr}, time.Now()
	s.Report(progress)
	result, problems := client.ReadData(s.ctx, addrs.Ephemeral, addr.Resource.Type, arguments)
	if !s.add(s.diagnose(addr, problems)) {
		return cty.NilVal, false
	}
	progress.Done, progress.Elapsed = true, time.Since(start)
	s.Report(progress)
	s.opened = append(s.opened, addr)
	value := marked(n.schema, result, sensitive).Mark(marks.Ephemeral)
	return value, s.postconditions(n, addr, value)
}

// closeEphemeral ends the ephemeral resources of a walk. None that is built in holds anything, so it only says so.
func (w *walk) closeEphemeral() {
	for _, addr := range w.opened {
		w.Report(Progress{Step: Closing, Addr: addr})
		w.Report(Progress{Step: Closing, Addr: addr, Done: true})
	}
	w.opened = nil
}
