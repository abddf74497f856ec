package command

import (
	"cmp"
	"strings"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/states"
)

func (s *session) providers() int {
	if !s.parse(0, 0) {
		return s.status
	}
	root, ok := s.load()
	if !ok {
		return 1
	} else if root.Files == 0 {
		return s.fail(noFiles("No configuration files"))
	}
	state, ok := s.openState(root, false)
	if _, known := s.needs(cmp.Or(state.State, states.New()), root); !ok || !known {
		return 1
	}
	s.printf("\nProviders required by configuration:\n.\n%s\n", s.providerTree(root, ""))
	stored := map[string]bool{}
	for _, object := range state.Objects() {
		stored[s.style.Source(object.ProviderConfig().Name)] = true
	}
	if len(stored) > 0 {
		s.printf("Providers required by state:\n\n")
	}
	for _, address := range config.Names(stored) {
		s.printf("    provider[%s]\n\n", address)
	}
	return 0
}

func (s *session) providerTree(m *config.Module, indent string) (tree string) {
	needs := map[string]config.Constraints{}
	for _, need := range m.Needs() {
		needs[need.Name] = append(needs[need.Name], need.Constraints...)
	}
	left := len(needs) + len(m.Calls)
	branch := func(label string) (below string) {
		left--
		if left == 0 {
			tree += indent + "└── " + label + "\n"
			return indent + "    "
		}
		tree += indent + "├── " + label + "\n"
		return indent + "│\u00a0\u00a0 "
	}
	for _, name := range config.Names(needs) {
		branch(strings.TrimSpace("provider[" + s.style.Source(name) + "] " + needs[name].String()))
	}
	for _, call := range config.Sorted(m.Calls) {
		below := branch("module." + call.Name)
		tree += s.providerTree(call.Module, below)
	}
	return tree
}

func (s *session) providersSchema() int {
	asJSON := s.flags.Bool("json", false, "print JSON, which is the only form")
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	if !*asJSON {
		return s.complain("The `%s providers schema` command requires the `-json` flag.", s.call.Name)
	}
	state, ok := s.loadWithState()
	if !ok {
		return 1
	}
	needs, _ := s.needs(state.State, state.root) // installed has checked them
	return s.printJSON(jsonout.Schemas(config.Names(needs), s.style.Dialect), false)
}
