package vars

import (
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/place"
)

// factName gives the key under which a fact is in ansible_facts.
func factName(name string) string {
	if name == "ansible_local" {
		return name
	}
	return strings.TrimPrefix(name, "ansible_")
}

// addFacts lays facts over those that a host has.
func (m *Manager) addFacts(l *learnt, values *jinja.Dict) {
	for _, entry := range values.Entries() {
		l.returned.SetEntry(entry)
		if m.Config.InjectFactsAsVars || entry.Key == "ansible_local" {
			l.facts.SetEntry(entry)
		}
		entry.Key = factName(jinja.Str(entry.Key))
		l.namespaced.SetEntry(entry)
	}
	facts.MarkLacking(l.namespaced)
}

// AsFacts gives the variables through which a task sees, at once, the facts that it has just returned.
func (m *Manager) AsFacts(host string, values *jinja.Dict) *jinja.Dict {
	namespaced, seen := m.learnt(host).namespaced.Clone(), jinja.NewDict()
	for name, value := range values.All() {
		namespaced.Set(factName(jinja.Str(name)), value)
	}
	if m.Config.InjectFactsAsVars {
		seen.Update(values)
	}
	seen.Set("ansible_facts", namespaced)
	return seen
}

// HasGathered reports whether a host's facts have been gathered, in this run or in one that the cache remembers.
func (m *Manager) HasGathered(host string) bool { return m.learnt(host).returned.Has("module_setup") }

// ClearFacts forgets a host's facts.
func (m *Manager) ClearFacts(host string) {
	l := m.learnt(host)
	l.returned, l.facts, l.namespaced = jinja.NewDict(), jinja.NewDict(), jinja.NewDict()
	m.Cache.Forget(host)
}

// lackingFact gives the value of a top-level fact that the real tool would have gathered. Using it is refused.
func (s *Scope) lackingFact(name string) (jinja.Value, bool) {
	if s.host == nil || !s.manager.Config.InjectFactsAsVars || !strings.HasPrefix(name, "ansible_") {
		return nil, false
	}
	return s.manager.learnt(s.host.Name).namespaced.Lacking(factName(name))
}

// Deprecation tells whether Ansible warns against using a variable.
func (s *Scope) Deprecation(name string) (templar.Deprecation, bool) {
	cfg := s.manager.Config
	if name == "play_hosts" {
		return templar.Deprecation{Message: "The `play_hosts` magic variable is deprecated.", Removal: "2.23", Instead: "Use ansible_play_batch."}, true
	}
	entry, where, found := s.winner(name)
	_, isBoolean := entry.Value.(bool) // Python cannot tag a boolean or None
	if !found || where != place.Facts || name == "ansible_local" || isBoolean || entry.Value == nil ||
		!cfg.Version.Has(version.DeprecatesTopLevelFacts) || cfg.IsSet("INJECT_FACTS_AS_VARS") {
		return templar.Deprecation{}, false
	}
	return templar.Deprecation{
		Message: "INJECT_FACTS_AS_VARS default to `True` is deprecated, top-level facts will not be auto injected after the change.",
		Removal: "2.24", Instead: "Write ansible_facts['NAME'] in place of ansible_NAME.",
	}, true
}
