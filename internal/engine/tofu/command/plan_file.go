package command

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/sources"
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
	file := plans.File{Workspace: s.workspace, Sources: s.loader.Sources(), Plan: &plan, Modules: map[string]string{}}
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
	r.plan, r.file = file.Plan, planFile{s.absolute(path), digest(data)}
	return r, file, diags
}

func (s *session) applySaved(f *planFlags, path string) int {
	if _, ok := s.options(f); !ok {
		return 1
	}
	data, err := files.Read(path)
	if err != nil {
		return s.failWith(fmt.Sprintf("Failed to load %q as a plan file", path), err)
	}
	r, file, diags := s.readPlan(path, data)
	if !s.keep(diags) || !s.sameVariables(r.engine.Root, file) {
		return 1
	}
	if r.plan.Errored {
		return s.fail(diag.Error(nil, "Cannot apply incomplete plan", "Making this plan ended in an error. Mend that, and plan again."))
	}
	var ok bool
	if r.opened, ok = s.openState(r.engine.Root, true); !ok {
		return 1
	}
	defer r.close()
	switch prior := r.plan.Prior; {
	case !s.installed(r.engine.Root, prior):
		return 1
	case prior.Lineage != "" && r.Lineage != prior.Lineage || file.Workspace != s.workspace:
		return s.fail(diag.Error(nil, "Saved plan does not match the given state", "The plan was made for another state: the lineage or the workspace differs. Plan again."))
	case r.Serial != prior.Serial:
		return s.fail(diag.Error(nil, "Saved plan is stale", "The state has changed since the plan was made (serial %d, now %d). Plan again.", prior.Serial, r.Serial))
	}
	if s.stream != nil {
		s.stream.Changes(r.plan)
	}
	return s.carryOut(r, false)
}

// sameVariables checks that the values given only repeat those of a saved plan, and adds the ephemeral ones to it.
// OpenTofu holds the environment and the files that load by themselves to that too, and Terraform ignores them.
func (s *session) sameVariables(root *config.Module, file plans.File) bool {
	typed, ok := s.settings(root, false)
	settings, _ := s.settings(root, true) // the same errors, and those of files that the plan has read
	plan := file.Plan
	for _, name := range config.Names(settings) {
		v := root.Variables[name]
		given, valid := s.evaluate(v, settings[name])
		if !valid {
			return false
		}
		if v.Ephemeral {
			plan.Variables[name] = plans.Value{Value: given}
			continue
		}
		planned := v.Default
		value, inPlan := plan.Variables[name]
		if inPlan {
			planned, _ = v.Accept(value.Value, nil)
		}
		_, explicit := typed[name]
		given, diags := v.Accept(given, nil)
		switch {
		case diags == nil && planned != cty.NilVal && providers.Same(given, planned), !explicit && !inPlan:
		case explicit || !s.style.Terraform:
			ok = s.keep(diag.Error(nil, s.style.Pick("Mismatch between input and plan variable value", "Can't change variable when applying a saved plan"),
				"A saved plan holds its own variables, and %s has another value there than -var, a variables file or TF_VAR_%[1]s gives now. Give the same value, or plan again.", name))
		case settings[name].attribute == nil:
			s.keep(diag.Warning(nil, "Ignoring variable when applying a saved plan", "TF_VAR_%s differs from the value in the plan, which is the one that counts.", name))
		}
	}
	for _, name := range file.Ephemeral {
		if _, given := plan.Variables[name]; !given && root.Variables[name] != nil {
			ok = s.keep(diag.Error(&root.Variables[name].Range, "No value for required variable", "%s is ephemeral, so the plan file does not hold it. Give it to apply too.", name))
		}
	}
	return ok
}
