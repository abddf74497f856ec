package command

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/workdir"
)

// needs returns the providers that a configuration and a state use, by name. It refuses those that the engine lacks.
func (s *session) needs(state *states.State, trees ...*config.Module) (map[string]config.Constraints, bool) {
	needs, ok := map[string]config.Constraints{}, true
	var all []config.Need
	for _, tree := range trees {
		for _, m := range tree.All() {
			all = append(all, m.Needs()...)
		}
	}
	for _, object := range state.Objects() {
		all = append(all, config.Need{Name: object.ProviderConfig().Name})
	}
	for _, need := range all {
		_, seen := needs[need.Name]
		needs[need.Name] = append(needs[need.Name], need.Constraints...)
		if seen {
			continue
		}
		if provider := providers.Find(need.Name); provider != nil {
			ok = s.keep(provider.Available(s.call).Diagnostics(func(cty.Path) *hcl.Range { return &need.Range })) && ok
			continue
		}
		diags := diag.Unsupported(&need.Range, "the provider "+need.Name, "Its providers are "+strings.Join(providers.Names(), ", ")+".")
		// A misspelt type, such as locl_file, implies a provider that does not exist. That is a mistake, not a missing feature.
		if like := suggest.Closest(need.Type, providers.TypeNames(addrs.Managed)); like != "" {
			summary := inconsistentLocks
			if s.command.installs {
				summary = s.unresolvedProvider()
			}
			diags = diag.Error(&need.Range, summary, "The type %q implies a provider named %q. Did you mean %q?", need.Type, need.Name, like)
		}
		ok = s.keep(diags)
	}
	return needs, ok
}

// inLab reports whether the command runs in a lab. There the learner may type either tool's name, and the lab's own
// commands the other, so what one has initialised holds for both.
func (s *session) inLab() bool { return s.call.Lab != nil }

func (s *session) readLocks() (workdir.Locks, hcl.Diagnostics) {
	locks, diags := workdir.ReadLocks()
	if s.inLab() {
		locks.Adopt(s.style.Dialect)
	}
	return locks, diags
}

const (
	inconsistentLocks = "Inconsistent dependency lock file"
	runInit           = `This folder has not been prepared for %s. Run "%s init".`
)

// installed checks that init has been run for every provider in use.
func (s *session) installed(root *config.Module, state *states.State) bool {
	needs, ok := s.needs(state, root)
	locks, diags := s.locks()
	if !ok || !s.keep(diags) || !s.lockedAreInstalled(locks) {
		return false
	}
	var unlocked []string
	for _, name := range config.Names(needs) {
		address := s.style.Source(name)
		if lock, locked := locks[address]; name != "terraform" && (!locked || !needs[name].Allow(lock.Version) && !s.command.validates) {
			unlocked = append(unlocked, address)
		}
	}
	switch {
	case unlocked == nil:
		return true
	case s.command.validates:
		for _, address := range unlocked {
			s.keep(diag.Error(nil, "Missing required provider", runInit, address, s.call.Name))
		}
		return false
	}
	return s.keep(diag.Error(nil, cmp.Or(s.command.unlockedHeadline, inconsistentLocks), runInit, strings.Join(unlocked, ", "), s.call.Name))
}

// lockedAreInstalled fails in a fresh clone, which has the lock file but not what init puts beside it.
func (s *session) lockedAreInstalled(locks workdir.Locks) bool {
	for _, address := range config.Names(locks) {
		name := addrs.ProviderName(address)
		if providers.Find(name) == nil || address != s.style.Source(name) || locks.Installed(address) || s.inLab() && locks.InstalledByEither(address) {
			continue
		}
		const summary = "Required plugins are not installed"
		switch {
		case s.command.validates:
			return s.keep(diag.Error(nil, fmt.Sprintf("%s: there is no package for %[1]s %s cached in .terraform/providers", address, locks[address].Version), runInit, address, s.call.Name))
		case s.command.editsAddresses:
			s.complain("Error loading the state: "+summary+"\n\n"+runInit, address, s.call.Name)
			return false
		}
		return s.keep(diag.Error(nil, summary, runInit, address, s.call.Name))
	}
	return true
}

func (s *session) selections() map[string]string {
	selections := map[string]string{}
	locks, _ := workdir.ReadLocks() // the version is shown whatever the folder holds
	for address, lock := range locks {
		selections[address] = lock.Version
	}
	return selections
}
