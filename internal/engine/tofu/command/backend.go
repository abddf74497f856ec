package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/jsonout"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/workdir"
)

// backendSettings is a type of backend with its settings. The zero one stands for no backend block.
type backendSettings struct {
	kind   string
	values map[string]cty.Value
}

// encode returns the settings that are set, as init records them. An empty string counts as not set.
func (b backendSettings) encode() json.RawMessage {
	set := map[string]any{}
	for name, value := range b.values {
		if !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
			set[name] = jsonout.Plain(value)
		}
	}
	data, _ := json.Marshal(set) // known values can always be written
	return data
}

func (b backendSettings) equal(other backendSettings) bool {
	return b.kind == other.kind && bytes.Equal(b.encode(), other.encode())
}

// set converts a value to a setting's type, and stores it.
func (b backendSettings) set(name string, value cty.Value, at *hcl.Range) hcl.Diagnostics {
	schema, _ := backends.Schema(b.kind) // the loader has found it
	attribute, exists := schema.Attributes[name]
	if !exists {
		return diag.Error(at, "Invalid backend configuration argument", "The %s backend has no setting %q.%s", b.kind, name, suggest.Hint(name, schema.AttributeNames()))
	}
	value, err := convert.Convert(marks.Strip(value), attribute.Type)
	if err != nil || !value.IsWhollyKnown() {
		return diag.Error(at, "Incorrect attribute value type", "%s must be a %s.", name, attribute.Type.FriendlyName())
	}
	b.values[name] = value
	return nil
}

// recordedSettings reads what init has recorded. It gives none if that is damaged, since the cure is init.
func recordedSettings(kind string, data json.RawMessage) backendSettings {
	schema, _ := backends.Schema(kind)
	var recorded map[string]json.RawMessage
	if schema == nil || json.Unmarshal(data, &recorded) != nil {
		return backendSettings{}
	}
	b := backendSettings{kind, schema.Empty()}
	for name, raw := range recorded {
		if attribute, exists := schema.Attributes[name]; exists {
			if value, err := ctyjson.Unmarshal(raw, attribute.Type.WithoutOptionalAttributesDeep()); err == nil {
				b.values[name] = value
			}
		}
	}
	return b
}

// recordedBackend returns the backend that init has set up, and its block as it was written then.
func recordedBackend() (settings, written backendSettings) {
	if recorded := workdir.ReadBackend(); recorded != nil {
		return recordedSettings(recorded.Type, recorded.Settings), recordedSettings(recorded.Type, recorded.Written)
	}
	return settings, written
}

// writtenBackend evaluates the backend block. Only OpenTofu lets it use variables and local values.
func (s *session) writtenBackend(root *config.Module) (backendSettings, bool) {
	if root.Backend == nil {
		return backendSettings{}, true
	}
	schema, _ := backends.Schema(root.Backend.Type) // the loader has found it
	b, ok := backendSettings{root.Backend.Type, schema.Empty()}, true
	for _, argument := range config.Sorted(root.Backend.Arguments) {
		value, diags := argument.Expr.Value(nil)
		if !s.style.Terraform {
			value, diags = s.loader.Static(root, argument.Expr)
		}
		ok = s.keep(diags) && s.keep(b.set(argument.Name, value, argument.Expr.Range().Ptr())) && ok
	}
	return b, ok
}

// openBackend opens a backend. Its problems are placed in the block, if there is one.
func (s *session) openBackend(b backendSettings, block *config.Backend) (backends.Backend, bool) {
	if b.kind == "" {
		return backends.Backend{}, true
	}
	backend, problems := backends.Open(s.ctx, s.call, b.kind, cty.ObjectVal(b.values))
	return backend, s.keep(problems.Diagnostics(func(path cty.Path) *hcl.Range {
		if block == nil {
			return nil
		}
		return (&config.Content{Arguments: block.Arguments}).Locate(path, &block.Range)
	}))
}

// backend is currentBackend, once the providers in the lock file are seen to be installed.
func (s *session) backend(root *config.Module) (backends.Backend, bool) {
	locks, _ := s.locks() // a damaged one is reported by the commands that need its versions
	if !s.lockedAreInstalled(locks) {
		return backends.Backend{}, false
	}
	return s.currentBackend(root)
}

// currentBackend opens the backend that init has set up, if the block has not changed since.
func (s *session) currentBackend(root *config.Module) (backends.Backend, bool) {
	settings, then := recordedBackend()
	now, ok := s.writtenBackend(root)
	if !ok {
		return backends.Backend{}, false
	}
	if now.equal(then) {
		return s.openBackend(settings, root.Backend)
	}
	summary := fmt.Sprintf(`Backend initialization required, please run "%s init"`, s.style.Command)
	if then.kind != "" && now.kind != "" {
		summary = strings.Replace(summary, ",", ":", 1)
	}
	return backends.Backend{}, s.keep(diag.Error(nil, summary, "The backend block is new, changed or gone, and it decides where the state is."))
}
