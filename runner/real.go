package runner

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/realtools"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// The values of Options.Engine.
const (
	Builtin = "builtin"
	Real    = "real"
)

// The real tools take this many times the time, and the memory, that a lab allows the built-in ones.
const (
	realSlowness = 10
	realMemory   = 4
)

// chooseEngine returns nil for the built-in engines, and else what the host has of the real tools.
func chooseEngine(ctx context.Context, lab *labs.Lab, engine string) (*wire.RealTools, error) {
	switch {
	case lab.Engine == Real && engine == Builtin:
		return nil, message.New("machine.lab-wants-real").With("Lab", lab.Name)
	case lab.Cloud != "" && engine == Real:
		return nil, message.New("machine.cloud-is-built-in").With("Lab", lab.Name)
	case lab.Engine != Real && engine != Real:
		return nil, nil
	}
	tools, err := realtools.Find(ctx)
	tools.Servers = lab.HasServers()
	for _, node := range lab.Nodes {
		tools.MixedImages = tools.MixedImages || node.Image != lab.Nodes[wire.Control].Image
	}
	return &tools, err
}

// Notes gives the remarks for a result that it has not given yet: on versions of packages, and of Ansible.
func (s *Session) Notes(ctx context.Context) []string {
	var notes []string
	for _, note := range s.NoteMessages(ctx) {
		notes = append(notes, note.String())
	}
	return notes
}

// NoteMessages is Notes in a form that can be translated.
func (s *Session) NoteMessages(ctx context.Context) []labs.Message {
	notes := slices.Concat(s.notes, s.ansibleNotes(ctx))
	s.notes = nil
	return notes
}

// ansibleNotes says how the real ansible-core differs from the lab's, where that can change a grade. It says so
// once, after Ansible has first run.
func (s *Session) ansibleNotes(ctx context.Context) []labs.Message {
	if s.briefing.Real == nil || s.noted || !slices.ContainsFunc(s.history, func(run event.Run) bool { return strings.HasPrefix(run.Tool, "ansible") }) {
		return nil
	}
	s.noted = true
	defer func(before []event.Run) { s.history = before }(s.history) // asking is no part of the learner's work
	asked, err := s.Probe(ctx, wire.Control, "cd / && ansible --version")
	if err != nil {
		return nil
	}
	found := regexp.MustCompile(`\[core (2\.\d+)[^\]]*\]`).FindStringSubmatch(asked.Output)
	if found == nil {
		return nil
	}
	installed, badInstalled := version.Parse(found[1])
	wanted, badWanted := version.Parse(s.lab.Ansible)
	if badInstalled != nil || badWanted != nil {
		return []labs.Message{message.New("replay.real-unknown").With("Real", found[1])}
	}
	var notes []labs.Message
	for _, difference := range []struct {
		behaviour version.Behaviour
		sentence  message.Message
	}{
		{version.SkipsINIInDirectory, message.New("replay.real-skips-ini")},
		{version.HasTruthyConditionals, message.New("replay.real-truthy")},
	} {
		if has := installed.Has(difference.behaviour); has != wanted.Has(difference.behaviour) {
			labsVersion := fmt.Sprintf("2.%d", wanted.Minor())
			which := map[bool]string{true: found[1], false: labsVersion}[has]
			notes = append(notes, difference.sentence.With("Real", found[1]).With("Lab", labsVersion).With("Which", which))
		}
	}
	return notes
}
