package command

import (
	"bytes"
	"errors"
	"io"

	"labctl/internal/engine/tofu/engine"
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
	s.variableFlags()
	if !s.parse(1, 1) {
		return s.status
	}
	data, pushed, err := s.readPushed(s.args[0])
	if err != nil {
		return s.complain("Error reading source state %q: %v", s.args[0], err)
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
	case *force || state.Empty():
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
		return s.failWith(engine.SaveFailure, err)
	}
	return 0
}

// readPushed reads a state from a file or, for "-", from standard input.
func (s *session) readPushed(path string) (data []byte, state *states.State, err error) {
	if path == "-" {
		data, err = io.ReadAll(s.stdin)
	} else {
		data, err = files.Read(path)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(data) == 0 {
		return nil, nil, errors.New("it is empty")
	}
	state, err = states.Decode(data)
	return data, state, err
}
