package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/engine/tofu/workdir"
)

// overlay returns the settings with -backend-config laid over them.
func (s *session) overlay(written backendSettings, overrides []string) (backendSettings, bool) {
	b := backendSettings{written.kind, maps.Clone(written.values)}
	for _, override := range overrides {
		if name, text, assigns := strings.Cut(override, "="); assigns {
			name, value := strings.TrimSpace(name), cty.StringVal(text)
			if old, exists := b.values[name]; exists && !old.Type().IsPrimitiveType() {
				expr, diags := s.loader.ParseExpression("<value for "+name+">", text)
				if !diags.HasErrors() {
					value, diags = expr.Value(nil)
				}
				if !s.keep(diags) {
					return b, false
				}
			}
			if !s.keep(b.set(name, value, nil)) {
				return b, false
			}
			continue
		}
		data, err := files.Read(override)
		if err != nil {
			return b, s.keep(diag.Error(nil, "Failed to read file", "%v.", err))
		}
		file, diags := s.loader.Parse(override, data)
		if !s.keep(diags) {
			return b, false
		}
		attributes, diags := file.Body.JustAttributes()
		for _, attribute := range config.Sorted(attributes) {
			value, more := attribute.Expr.Value(nil)
			if more == nil {
				more = b.set(attribute.Name, value, &attribute.Range)
			}
			diags = append(diags, more...)
		}
		if !s.keep(diags) {
			return b, false
		}
	}
	return b, true
}

func (s *session) initBackend(root *config.Module, f initFlags) bool {
	from, then := recordedBackend()
	written, ok := s.writtenBackend(root)
	to := written
	if root.Backend == nil && f.settings != nil {
		s.keep(diag.Warning(nil, "Missing backend configuration", `-backend-config only fills in a backend block, and there is none. Add one, even if empty: terraform { backend "local" {} }.`))
	} else if ok {
		to, ok = s.overlay(written, f.settings)
	}
	if !ok || written.equal(then) && (to.kind == "" || f.settings == nil && !f.reconfigure) {
		return ok
	}
	if from.kind != "" && !to.equal(from) && !f.migrate && !f.forceCopy && !f.reconfigure {
		return s.keep(diag.Error(nil, "Backend configuration changed", "The state would be somewhere else now. Add -migrate-state to copy it there, or -reconfigure to leave it behind."))
	}
	destination, ok := s.openBackend(to, root.Backend)
	if !ok {
		return false
	}
	if _, ok := s.workspacesOf(destination); !ok { // the first that a remote backend is asked
		return false
	}
	left := from
	if f.reconfigure { // the earlier backend is forgotten, but a state in the working folder is still offered
		left = backendSettings{}
	}
	source, ok := s.openBackend(left, nil)
	if !ok || !s.migrate(source, destination, f.forceCopy, left.kind == "") {
		return false
	}
	var record *workdir.Backend
	done := fmt.Sprintf("Successfully unset the backend %q. %s will now operate locally.", from.kind, s.style.Product)
	if to.kind != "" {
		record, done = &workdir.Backend{Type: to.kind, Settings: to.encode(), Written: written.encode()}, fmt.Sprintf("Successfully configured the backend %q!", to.kind)
	}
	if err := workdir.WriteBackend(record); err != nil {
		return s.keep(diag.Error(nil, "Failed to save the backend", "%v.", err))
	}
	s.printf("\n%s\n", s.style.Paint(render.Green, done))
	return true
}

// migrate offers to copy each workspace's state to its new place. With vacate, a file that was copied is left empty, beside its backup,
// unless the two backends share a file.
func (s *session) migrate(from, to backends.Backend, force, vacate bool) bool {
	workspaces, ok := s.workspacesOf(from)
	shared := func(workspace string) bool {
		return s.absolute(from.Store(workspace).Path) == s.absolute(to.Store(workspace).Path)
	}
	vacate = vacate && !slices.ContainsFunc(workspaces, shared)
	for _, workspace := range workspaces {
		if !shared(workspace) && !s.migrateOne(from.Store(workspace), to.Store(workspace), force, vacate) {
			return false
		}
	}
	return ok
}

func (s *session) migrateOne(from, to *states.Store, force, vacate bool) bool {
	source, ok := s.open(from, true)
	if !ok {
		return false
	}
	defer source.close()
	if source.Empty() {
		return true
	}
	destination, ok := s.open(to, true)
	if !ok {
		return false
	}
	defer destination.close()
	if !force {
		offer := fmt.Sprintf("» Type yes to copy %s to %s, or no to start without it.", from.Path, to.Path)
		if !destination.Empty() {
			offer = fmt.Sprintf("» %s has a state already. Type yes to overwrite it with %s, or no to go on with it.", to.Path, from.Path)
		}
		answer, err := "", error(nil)
		if s.input {
			answer, err = s.ask("Do you want to copy existing state to the new backend?", offer)
		}
		if err != nil || answer != "yes" && answer != "no" {
			return s.keep(diag.Error(nil, "Can't ask approval for state migration when interactive input is disabled.", "Add -force-copy to copy %s to %s.", from.Path, to.Path))
		}
		if answer == "no" {
			return true
		}
	}
	if !s.style.Terraform && to.Remote == nil {
		source.Serial += 2 // OpenTofu writes a file twice
	}
	err := to.Replace(source.State)
	if err == nil && vacate {
		err = from.Vacate()
	}
	return err == nil || s.keep(diag.Error(nil, engine.SaveFailure, "%v.", err))
}
