package command

import (
	"bytes"
	"io"

	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/states"
)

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
			return s.failWith("Failed to write state", err)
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
	pushed.Serial++
	if !s.style.Terraform {
		pushed.Serial++ // OpenTofu writes twice
	}
	if err := state.store.Replace(pushed); err != nil {
		return s.failWith("Failed to save state", err)
	}
	return 0
}

func orEmpty(err error) string {
	if err == nil {
		return "it is empty"
	}
	return err.Error()
}
