package testrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

type interceptor = func(addrs.Instance, addrs.ProviderConfig) plugin.Client

// prepare lays the test's providers and overridden modules over the module, and returns what picks the stand-ins for its objects.
func (f *File) prepare(run *config.Run, root *config.Module, names map[string]cty.Value) (interceptor, hcl.Diagnostics) {
	context := f.context(names)
	mocks, diags := f.placeProviders(run, root, context)
	overrides := slices.Concat(f.Overrides, run.Overrides)
	all := slices.Clone(overrides)
	for _, mock := range config.Sorted(f.Mocks) {
		all = slices.Concat(all, mock.Overrides, slices.Collect(maps.Values(mock.Defaults)))
	}
	values := map[hcl.Range]map[string]cty.Value{}
	for _, o := range all {
		var more hcl.Diagnostics
		values[o.Range], more = valuesOf(o, context)
		diags = append(diags, more...)
	}
	for _, o := range overrides {
		switch m := root.Find(o.Target.Module); {
		case m != nil && o.Target.IsModule():
			hollow(m, values[o.Range])
		case root.Resource(addrs.Instance(o.Target)) == nil && !run.HasModule() && f.Host.Dialect.Terraform:
			diags = append(diags, diag.Warning(&o.Range, "Invalid override target", "The configuration has no %s, so this block does nothing.", o.Target)...)
		}
	}
	return func(addr addrs.Instance, provider addrs.ProviderConfig) plugin.Client {
		var chosen *config.Override
		candidates := overrides
		if mock := mocks[provider]; mock != nil {
			defaults, has := mock.Defaults[addrs.Resource{Mode: addr.Resource.Mode, Type: addr.Resource.Type}]
			defaults.DuringPlan = defaults.DuringPlan || !has && mock.DuringPlan
			chosen, candidates = &defaults, slices.Concat(mock.Overrides, overrides)
		}
		for _, o := range candidates {
			if !o.Target.IsModule() && (o.Target.Contains(addr) || o.Target.String() == addr.Block()) {
				chosen = &o
			}
		}
		if chosen == nil {
			return nil
		}
		return standIn{addr: addr, schema: providers.Schema(addr.Resource), values: values[chosen.Range], duringPlan: chosen.DuringPlan}
	}, diags
}

// placeProviders puts the file's provider blocks in the place of the module's, and returns those that are mocked.
func (f *File) placeProviders(run *config.Run, root *config.Module, context *hcl.EvalContext) (mocks map[addrs.ProviderConfig]*config.Mock, diags hcl.Diagnostics) {
	mocks = map[addrs.ProviderConfig]*config.Mock{}
	passed := run.Providers
	if passed == nil {
		passed = map[string]config.Passed{}
		for key := range f.Providers {
			passed[key] = config.Passed{Name: key}
		}
	}
	for _, key := range config.Names(passed) {
		from := passed[key]
		if f.Providers[from.Name] == nil {
			diags = append(diags, diag.Error(&from.Range, "Missing provider definition for "+from.Name, "The test file has no provider or mock_provider block of that name and alias.")...)
			continue
		}
		block := *f.Providers[from.Name]
		block.Name, block.Alias, _ = strings.Cut(key, ".")
		block.Body = boundBody{block.Body, context}
		root.Providers[key] = &block
		mocks[addrs.ProviderConfig{Name: root.ProviderName(key), Alias: block.Alias}] = f.Mocks[from.Name]
	}
	return mocks, diags
}

func valuesOf(o config.Override, context *hcl.EvalContext) (map[string]cty.Value, hcl.Diagnostics) {
	if o.Values == nil {
		return nil, nil
	}
	value, diags := o.Values.Value(context)
	if diags.HasErrors() {
		return nil, diags
	}
	value, _ = value.UnmarkDeep()
	if t := value.Type(); value.IsNull() || !value.IsWhollyKnown() || !t.IsObjectType() && !t.IsMapType() {
		return nil, diag.Error(o.Values.Range().Ptr(), "Invalid override values", "This must be an object, such as { id = \"one\" }.")
	}
	return value.AsValueMap(), nil
}

// hollow leaves of a module only its variables, and outputs that have the values given, or null.
func hollow(m *config.Module, outputs map[string]cty.Value) {
	m.Locals, m.Resources, m.Calls, m.Checks, m.Moves, m.Removals = nil, nil, nil, nil, nil, nil
	for _, v := range m.Variables {
		v.Validations = nil
	}
	for name, output := range m.Outputs {
		value, given := outputs[name]
		if !given {
			value = cty.NullVal(cty.DynamicPseudoType)
		}
		output.Value, output.DependsOn, output.Preconditions = hcl.StaticExpr(value, output.Range), nil, nil
	}
}
