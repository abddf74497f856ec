package vars

import (
	"cmp"
	"slices"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Manager holds the variables of one run. It is not safe for concurrent use.
type Manager struct {
	Config    *config.Config
	Inventory *inventory.Inventory
	Report    *diag.Reporter
	Env       *templar.Env
	Cache     *FactCache
	// Read loads a YAML file, and should remember it: vars_files are read for every task.
	Read  func(path string) (jinja.Value, error)
	Extra []Layer
	// Run holds the magic variables that stay the same through the run, such as ansible_check_mode.
	Run *jinja.Dict
	// Dir is the folder of the playbook that is running.
	Dir string

	hosts      map[string]*learnt
	groupHosts *jinja.Dict // the variable groups, as of that generation of the inventory
	generation int
}

// Play is a play as it runs.
type Play struct {
	*playbook.Play
	Name         string
	Prompted     *jinja.Dict
	Hosts, Batch []string
	Removed      map[string]bool // the hosts that have failed or left
}

// learnt is what a run has found out about a host, or set for it.
type learnt struct {
	// The same facts three times: as modules returned them, as variables, and as the keys of ansible_facts.
	returned, facts, namespaced *jinja.Dict
	included, set               *jinja.Dict
	cacheErr                    error
}

func (m *Manager) learnt(host string) *learnt {
	if m.hosts[host] == nil {
		if m.hosts == nil {
			m.hosts = map[string]*learnt{}
		}
		cached, err := m.Cache.Load(host)
		m.hosts[host] = &learnt{jinja.NewDict(), jinja.NewDict(), jinja.NewDict(), jinja.NewDict(), jinja.NewDict(), err}
		m.addFacts(m.hosts[host], cached)
	}
	return m.hosts[host]
}

// Set gives a host variables at place.Facts, place.IncludeVars or place.SetFact, for the rest of the run.
// A variable that has no position takes at.
func (m *Manager) Set(host string, where place.Place, values *jinja.Dict, at event.Position) {
	l, facts := m.learnt(host), jinja.NewDict()
	for _, entry := range values.Entries() {
		if entry.KeyPos.File == "" {
			entry.KeyPos = at
		}
		switch where {
		case place.IncludeVars:
			low, wasDict := l.included.Value(entry.Key).(*jinja.Dict)
			if high, isDict := entry.Value.(*jinja.Dict); wasDict && isDict && m.Config.HashMerge() {
				entry.Value = jinja.Merge(low, high)
			}
			l.included.SetEntry(entry)
		case place.SetFact:
			l.set.SetEntry(entry)
		default:
			facts.SetEntry(entry)
		}
	}
	if facts.Len() == 0 {
		return
	}
	m.addFacts(l, facts)
	if err := m.Cache.save(host, l.returned); err != nil {
		m.Report.Warnf("The facts of %s could not be cached: %v", host, err)
	}
}

// Scope gives the variables that a host sees in a frame of a play. The host may be nil, and so may
// the play and frame together.
func (m *Manager) Scope(play *Play, f *playbook.Frame, host *inventory.Host) (*Scope, error) {
	s := &Scope{manager: m, play: play, layers: make([]Layer, 0, 16)}
	if play != nil {
		s.task = ofTask(play.Play, f)
		s.addDefaults(f.Role)
	}
	known := &learnt{}
	if host != nil {
		s.host, known = host, m.learnt(host.Name)
		layers, err := m.Inventory.Layers(host, m.Dir)
		if err := cmp.Or(err, known.cacheErr); err != nil {
			return nil, err
		}
		for _, layer := range layers {
			s.layers = append(s.layers, Layer{layer.Place, layer.Scope, layer.Vars, event.Position{File: layer.File}})
		}
		s.add(place.Facts, host.Name, known.facts)
	}
	if play != nil {
		if err := s.addPlay(); err != nil {
			return nil, err
		}
		s.addRoleVars(f.Role)
		s.addFrames(f)
	}
	s.add(place.IncludeVars, "", known.included)
	s.add(place.SetFact, "", known.set)
	if play != nil {
		s.addParameters(f)
	}
	s.layers = append(s.layers, m.Extra...)
	return s, nil
}

func (s *Scope) add(where place.Place, owner string, dicts ...*jinja.Dict) {
	for _, d := range dicts {
		if d.Len() > 0 {
			s.layers = append(s.layers, Layer{where, owner, d, d.Pos})
		}
	}
}

// exported visits a role's dependencies, deepest first, and then the role.
func exported(role *playbook.Role, visit func(*playbook.Role)) {
	for _, dependency := range role.Dependencies {
		exported(dependency, visit)
	}
	visit(role)
}

func (s *Scope) eachPublicRole(visit func(*playbook.Role)) {
	for _, role := range s.play.Roles {
		if role.Public {
			exported(role, visit)
		}
	}
}

func (s *Scope) addDefaults(own *playbook.Role) {
	add := func(role *playbook.Role) { s.add(place.RoleDefaults, role.Name, role.Defaults...) }
	s.eachPublicRole(add)
	if own == nil {
		return
	}
	for _, dependency := range own.Dependencies {
		exported(dependency, add)
	}
	for _, outer := range own.Chain {
		add(outer)
	}
	add(own)
}

func (s *Scope) addRoleVars(own *playbook.Role) {
	add := func(role *playbook.Role) { s.add(place.RoleVars, role.Name, role.Vars...) }
	s.eachPublicRole(add)
	if own == nil {
		return
	}
	for _, outer := range own.Chain {
		s.add(place.RoleVars, outer.Name, outer.EntryVars)
		add(outer)
	}
	exported(own, add)
	s.add(place.RoleVars, own.Name, own.EntryVars)
}

func (s *Scope) addPlay() error {
	// The vars of an import_playbook beat those of the plays that it imports.
	for f := s.play.Frame; f != nil; f = f.Parent {
		s.add(place.PlayVars, "", f.Vars)
	}
	s.add(place.VarsPrompt, "", s.play.Prompted)
	for _, choices := range s.play.VarsFiles {
		if err := s.addVarsFile(playbook.Listed(choices)); err != nil {
			return err
		}
	}
	return nil
}

// addVarsFile adds the first of some files that exists.
func (s *Scope) addVarsFile(choices []jinja.Value) error {
	m, at := s.manager, s.play.PosOf("vars_files")
	soFar := *s
	// A name sees gathered facts and -e, but nothing that a task has or sets.
	soFar.layers, soFar.task = slices.Concat(s.layers, m.Extra), nil
	dirs := []string{s.play.Dir}
	for i, choice := range choices {
		name, err := templar.Templar{Vars: &soFar, SearchPath: dirs, Env: m.Env}.Text(choice)
		if templar.IsUndefined(err) {
			return nil // it may be a fact that is not gathered yet
		} else if err != nil {
			return diag.At(at, err)
		}
		path, tried := templar.Find(dirs, "vars", name)
		if path == "" {
			if i == len(choices)-1 && s.host != nil {
				m.Report.Warn(diag.Errorf(at, "The vars_files entry '%s' was not found, so it sets nothing.", name).
					WithCure("%s", playbook.NearFile(tried[len(tried)-1])))
			}
			continue
		}
		document, err := m.Read(path)
		if err != nil {
			return diag.At(at, err)
		}
		for _, item := range playbook.Listed(document) {
			d, ok := item.(*jinja.Dict)
			if !ok {
				return diag.Errorf(event.Position{File: path, Line: 1}, "A file in vars_files must hold a dictionary, but this holds a %s.", jinja.TypeName(item)).
					WithCure("Write one `name: value` a line, with a space after the colon.").WithExit(diag.ExitParse)
			}
			s.add(place.VarsFiles, "", d)
		}
		break
	}
	return nil
}

func (s *Scope) addFrames(f *playbook.Frame) {
	if f.Kind == playbook.OfPlay {
		return
	}
	s.addFrames(f.Parent)
	switch f.Kind {
	case playbook.OfBlock:
		s.add(place.BlockVars, "", f.Vars)
	case playbook.OfTask:
		s.add(place.TaskVars, "", f.Vars)
	}
}

func (s *Scope) addParameters(f *playbook.Frame) {
	if f.Role != nil {
		for _, role := range append(slices.Clip(f.Role.Chain), f.Role) {
			s.add(place.RoleParams, role.Name, role.Params)
		}
	}
	first := len(s.layers)
	for ; f != nil; f = f.Parent {
		if f.Kind == playbook.OfInclude || f.Includes {
			s.add(place.IncludeParams, "", f.Vars)
		}
	}
	slices.Reverse(s.layers[first:])
}
