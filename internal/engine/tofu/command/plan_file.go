package command

import (
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/sources"
	"labctl/internal/engine/tofu/workdir"
)

func (s *session) writeGenerated(plan *plans.Plan) bool {
	text := []byte("# __generated__ by " + s.style.Product + "\n# Review these blocks, and move them among your own.\n\n" + strings.Join(plan.Generated, "\n"))
	if err := atomicfile.Write(plan.GenerateTo, text, 0o644); err != nil {
		return s.keep(diag.Error(nil, "Failed to create target generated file", "%v.", err))
	}
	s.loader.Files[plan.GenerateTo] = &hcl.File{Bytes: text}
	return s.keep(diag.Warning(nil, "Config generation is experimental", "What is generated may not be valid as it stands, as when two arguments exclude each other."))
}

// planFileOf gathers what a plan file holds. Of an ephemeral variable it keeps only that it was given.
func (s *session) planFileOf(r run) plans.File {
	plan := *r.plan
	file := plans.File{Workspace: workdir.Workspace(), Sources: s.loader.Sources(), Plan: &plan, Modules: map[string]string{}}
	plan.Variables = maps.Clone(plan.Variables)
	for _, name := range config.Names(plan.Variables) {
		if r.engine.Root.Variables[name].Ephemeral {
			delete(plan.Variables, name)
			file.Ephemeral = append(file.Ephemeral, name)
		}
	}
	if plan.Generated != nil { // whatever the file is called, the plan needs its blocks in the root module
		delete(file.Sources, plan.GenerateTo)
		file.Sources["<generated>.tf"] = s.loader.Files[plan.GenerateTo].Bytes
	}
	for _, m := range r.engine.Root.All()[1:] {
		file.Modules[m.Key()] = m.Dir
	}
	return file
}

// readPlan loads a plan file, with the configuration that it holds.
func (s *session) readPlan(path string, data []byte) (r run, file plans.File, diags hcl.Diagnostics) {
	file, err := plans.Decode(data)
	if errors.Is(err, plans.ErrForeign) {
		return r, file, diag.Unsupported(nil, "plan files saved by the real tools", "Make the plan again.")
	}
	if err != nil {
		return r, file, diag.Error(nil, `Failed to load "`+path+`" as a plan file`, "%s is no plan: %v.", path, err)
	}
	s.loader.Snapshot = map[string][]byte{}
	if file.Sources != nil {
		s.loader.Snapshot = file.Sources
	}
	s.loader.Locate = func(m *config.Module, _ sources.Source) (string, hcl.Diagnostics) {
		if dir, found := file.Modules[m.Key()]; found {
			return dir, nil
		}
		return "", s.notInstalled(m)
	}
	s.loader.Given = func(_ *config.Module, v *config.Variable) (cty.Value, bool) {
		given, set := file.Plan.Variables[v.Name]
		return given.Value, set
	}
	root, diags := s.loader.Load()
	if !diags.HasErrors() {
		r.engine, diags = s.newEngine(root)
	}
	if !diags.HasErrors() {
		diags = nil // its warnings were shown when the plan was made
	}
	r.plan, r.file = file.Plan, planFile{absolute(path), digest(data)}
	return r, file, diags
}
