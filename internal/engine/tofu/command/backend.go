package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/workdir"
)

// backendSettings returns the backend block with -backend-config laid over it.
func (s *session) backendSettings(written config.Backend, overrides []string) (*config.Backend, bool) {
	set := func(name, value string) bool {
		field := map[string]*string{"path": &written.Path, "workspace_dir": &written.WorkspaceDir}[name]
		if field == nil {
			return s.keep(diag.Error(nil, "Invalid backend configuration argument", "The local backend takes path and workspace_dir, not %q.", name))
		}
		*field = value
		return true
	}
	for _, override := range overrides {
		if name, value, assigns := strings.Cut(override, "="); assigns {
			if !set(strings.TrimSpace(name), value) {
				return nil, false
			}
			continue
		}
		data, err := files.Read(override)
		if err != nil {
			return nil, s.keep(diag.Error(nil, "Failed to read file", "%v.", err))
		}
		file, diags := s.loader.Parse(override, data)
		if !s.keep(diags) {
			return nil, false
		}
		attributes, diags := file.Body.JustAttributes()
		for _, attribute := range config.Sorted(attributes) {
			if value, _ := attribute.Expr.Value(nil); value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
				diags = append(diags, diag.Error(&attribute.Range, "Incorrect attribute value type", "A backend setting is a plain string.")...)
			} else if !set(attribute.Name, value.AsString()) {
				return nil, false
			}
		}
		if !s.keep(diags) {
			return nil, false
		}
	}
	return &written, true
}

func (s *session) initBackend(root *config.Module, f initFlags) bool {
	recorded := workdir.ReadBackend()
	var next *workdir.Backend
	var from, to *config.Backend
	if recorded != nil {
		from = recorded.Settings
	}
	if root.Backend != nil {
		var ok bool
		if to, ok = s.backendSettings(*root.Backend, f.settings); !ok {
			return false
		}
		if recorded != nil && *recorded.Written == *root.Backend && f.settings == nil && !f.reconfigure {
			return true
		}
		next = &workdir.Backend{Type: "local", Settings: to, Written: root.Backend}
	} else if recorded == nil {
		return true
	}
	changed := recorded != nil && (to == nil || *to != *from)
	if changed && !f.migrate && !f.forceCopy && !f.reconfigure {
		return s.keep(diag.Error(nil, "Backend configuration changed", "The state would be somewhere else now. Add -migrate-state to copy it there, or -reconfigure to leave it behind."))
	}
	if (!f.reconfigure || recorded == nil) && !s.migrate(from, to, f.forceCopy) {
		return false
	}
	if err := workdir.WriteBackend(next); err != nil {
		return s.keep(diag.Error(nil, "Failed to save the backend", "%v.", err))
	}
	if next != nil {
		s.printf("\n%s\n", s.style.Paint(render.Green, `Successfully configured the backend "local"!`))
	}
	return true
}

// migrate offers to copy each workspace's state to its new place. The old file stays.
func (s *session) migrate(from, to *config.Backend, force bool) bool {
	for _, workspace := range workdir.Workspaces(from) {
		paths := []string{workdir.StatePath(from, workspace), workdir.StatePath(to, workspace)}
		if absolute(paths[0]) == absolute(paths[1]) {
			continue
		}
		source, ok := s.openPath(paths[0], false)
		if !ok {
			return false
		}
		if source.Len()+len(source.Outputs) == 0 {
			continue
		}
		if !force {
			answer, err := "", error(nil)
			if s.input {
				answer, err = s.ask("Do you want to copy existing state to the new backend?", fmt.Sprintf("» Type yes to copy %s to %s, or no to start without it.", paths[0], paths[1]))
			}
			if err != nil || !slices.Contains([]string{"yes", "no"}, answer) {
				return s.keep(diag.Error(nil, "Can't ask approval for state migration when interactive input is disabled.", "Add -force-copy to copy %s to %s.", paths[0], paths[1]))
			}
			if answer == "no" {
				continue
			}
		}
		destination, ok := s.openPath(paths[1], true)
		if !ok {
			return false
		}
		err := destination.store.Replace(source.State)
		destination.close()
		if err != nil {
			return s.keep(diag.Error(nil, "Failed to save state", "%v.", err))
		}
	}
	return true
}
