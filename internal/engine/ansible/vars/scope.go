// Package vars lays the places of Ansible's variable precedence over each other. Nothing is merged
// ahead of time, so each setting keeps its place, file and line.
package vars

import (
	"slices"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Layer is the variables that one file, play, role or task sets at one place.
type Layer struct {
	Place place.Place
	Owner string // the group, host or role
	Vars  *jinja.Dict
	At    event.Position // for a variable that has no position of its own
}

// Scope is the variables that a host sees at one point of a run. It is a jinja.Scope.
type Scope struct {
	manager *Manager
	play    *Play           // nil in hostvars
	host    *inventory.Host // nil before a host is known
	task    *jinja.Dict
	layers  []Layer // lowest to highest
	// over beats everything, as a loop's item does, and under loses to everything.
	over, under *jinja.Dict
}

// With returns a scope in which more variables beat all others.
func (s *Scope) With(over *jinja.Dict) *Scope {
	if over.Len() == 0 {
		return s
	}
	next := *s
	next.over = s.over.Clone()
	next.over.Update(over)
	return &next
}

// WithFallback returns a scope that also has variables which lose to all others.
func (s *Scope) WithFallback(under *jinja.Dict) *Scope {
	next := *s
	next.under = under
	return &next
}

// Lookup returns the winning value, untemplated.
func (s *Scope) Lookup(name string) (jinja.Value, bool) {
	if v, ok := s.over.Lookup(name); ok {
		return v, true
	}
	if v, ok := s.magic(name); ok {
		return v, true
	}
	for i := len(s.layers) - 1; i >= 0; i-- {
		if v, ok := s.layers[i].Vars.Lookup(name); ok {
			if top, isDict := v.(*jinja.Dict); isDict && s.manager.Config.HashMerge() {
				return s.merged(name, top, i), true
			}
			return v, true
		}
	}
	if v, ok := s.ofHost(name); ok {
		return v, true
	}
	if v, ok := s.under.Lookup(name); ok {
		return v, true
	}
	return s.lackingFact(name)
}

// winner finds the highest setting of a variable. What With added counts as set_fact.
func (s *Scope) winner(name string) (jinja.Entry, place.Place, bool) {
	if entry, ok := s.over.Entry(name); ok {
		return entry, place.SetFact, true
	}
	for _, layer := range slices.Backward(s.layers) {
		if entry, ok := layer.Vars.Entry(name); ok {
			return entry, layer.Place, true
		}
	}
	return jinja.Entry{}, 0, false
}

// IsUnsafe reports whether a variable holds what a module returned, or is marked !unsafe.
func (s *Scope) IsUnsafe(name string) bool {
	entry, where, found := s.winner(name)
	return name == "ansible_facts" || found && (entry.Unsafe || where == place.Facts)
}

// Secrets lists the secret parts of a variable's value, untemplated.
func (s *Scope) Secrets(name string) []jinja.Value {
	entry, _, found := s.winner(name)
	if !found {
		entry.Value, _ = s.ofHost(name)
	} else if s.manager.Config.HashMerge() {
		entry.Value, _ = s.Lookup(name)
	}
	return entry.Secrets()
}

// merged lays a dict over the dicts of the same name in the layers below, as far as they are dicts.
func (s *Scope) merged(name string, top *jinja.Dict, layer int) *jinja.Dict {
	for i := layer - 1; i >= 0; i-- {
		if v, ok := s.layers[i].Vars.Lookup(name); ok {
			if low, isDict := v.(*jinja.Dict); isDict {
				return jinja.Merge(s.merged(name, low, i), top)
			}
			break
		}
	}
	return top
}

// Names lists every variable.
func (s *Scope) Names() []string {
	all := jinja.NewDict()
	for _, layer := range s.layers {
		all.Update(layer.Vars)
	}
	for _, name := range magicNames {
		if _, ok := s.Lookup(name); ok {
			all.Set(name, nil)
		}
	}
	for _, more := range []*jinja.Dict{s.manager.Run, s.task, s.under, s.over} {
		all.Update(more)
	}
	return all.Names()
}

// Settings returns every setting of a variable, lowest to highest: the last one wins.
func (s *Scope) Settings(name string) []event.Setting {
	var found []event.Setting
	for _, layer := range s.layers {
		entry, ok := layer.Vars.Entry(name)
		if !ok {
			continue
		}
		at := entry.KeyPos
		if at.File == "" {
			at = layer.At
		}
		setting := event.Setting{Place: layer.Place.String(), Scope: layer.Owner, At: diag.InEvent(at), Value: inventory.SettingValue(entry)}
		// A role's files are laid twice, for the play and for its own tasks. The higher one counts.
		found = append(slices.DeleteFunc(found, func(lower event.Setting) bool {
			return lower.Place == setting.Place && lower.At == setting.At && lower.At.Line > 0
		}), setting)
	}
	return found
}
