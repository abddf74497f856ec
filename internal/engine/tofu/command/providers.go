package command

import (
	"cmp"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

func (s *session) providers() int {
	testDir := s.testDirectoryFlag()
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	root, ok := s.load()
	if !ok {
		return 1
	} else if root.Files == 0 {
		return s.fail(noFiles("No configuration files"))
	}
	tests, trees, ok := s.loadTests(*testDir)
	if !ok {
		return 1
	}
	state, ok := s.openState(root, false)
	if _, known := s.needs(cmp.Or(state.State, states.New()), root); !ok || !known {
		return 1
	}
	s.printf("\nProviders required by configuration:\n%s\n", s.style.Tree(s.providerTree(root, s.testBranches(root, tests, trees))))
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

// providerTree lists what a module needs: its providers, then the branches of its tests, then those of its calls.
func (s *session) providerTree(m *config.Module, tests []render.Branch) []render.Branch {
	branches := append(s.providerBranches(m.Needs()), tests...)
	for _, call := range config.Sorted(m.Calls) {
		branches = append(branches, render.Branch{Label: "module." + call.Name, Below: s.providerTree(call.Module, nil)})
	}
	return branches
}

func (s *session) providerBranches(needs []config.Need) (branches []render.Branch) {
	constraints := map[string]config.Constraints{}
	for _, need := range needs {
		constraints[need.Name] = append(constraints[need.Name], need.Constraints...)
	}
	for _, name := range config.Names(constraints) {
		branches = append(branches, render.Branch{Label: "provider[" + s.style.Source(name) + "] " + constraints[name].String()})
	}
	return branches
}

// testBranches lists what each test file needs. Trees are the modules of the runs that have one, in order.
func (s *session) testBranches(root *config.Module, tests []*config.TestFile, trees []*config.Module) (branches []render.Branch) {
	for _, file := range tests {
		var needs []config.Need
		for _, provider := range file.Providers {
			if !s.style.Terraform { // Terraform leaves out a file's own provider blocks
				needs = append(needs, config.Need{Name: root.ProviderName(provider.Name), Constraints: provider.Constraints})
			}
		}
		below := s.providerBranches(needs)
		for _, run := range file.Runs {
			if run.HasModule() {
				below, trees = append(below, render.Branch{Label: "run." + run.Name, Below: s.providerTree(trees[0], nil)}), trees[1:]
			}
		}
		branches = append(branches, render.Branch{Label: file.Key, Below: below})
	}
	return branches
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
