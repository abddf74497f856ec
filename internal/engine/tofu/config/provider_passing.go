package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
)

// checkPassing holds a module's providers against what its call passes.
func checkPassing(m *Module, d dialect.Dialect) (diags hcl.Diagnostics) {
	call := m.Call
	for _, local := range Names(call.Providers) {
		passed, block := call.Providers[local], m.Providers[local]
		name, alias, _ := strings.Cut(local, ".")
		requirement := m.Requirements[name]
		switch {
		case m.ProviderName(local) != m.Parent.ProviderName(passed.Name):
			diags = append(diags, diag.Error(&passed.Range, "Provider type mismatch", "In the module %s is the provider %s, but %s here is %s.",
				local, m.ProviderName(local), passed.Name, m.Parent.ProviderName(passed.Name))...)
		case block != nil && !block.Empty:
			diags = append(diags, diag.Error(&passed.Range, "Cannot override provider configuration", "%s configures %s itself. Remove that provider block, or do not pass one.", m.Addr, local)...)
		}
		if (block == nil || !block.Empty) && (requirement == nil || alias != "" && !slices.Contains(requirement.Aliases, local)) {
			diags = append(diags, diag.Warning(&passed.Range, "Reference to undefined provider", "%s does not declare %s. Add it to the module's required_providers, an alias under configuration_aliases.", m.Addr, local)...)
		}
		if !m.Parent.knows(passed.Name) {
			diags = append(diags, diag.Warning(&passed.Range, "Reference to undefined provider", "%s is passed on, but not declared here. Add it to required_providers.", passed.Name)...)
		}
	}
	for _, requirement := range Sorted(m.Requirements) {
		for _, alias := range requirement.Aliases {
			if _, passed := call.Providers[alias]; !passed && m.Providers[alias] == nil {
				diags = append(diags, diag.Error(&call.Range, "Missing required provider configuration", "The module needs %s. Pass one: providers = { %[1]s = ... }.", alias)...)
			}
		}
	}
	for _, local := range Names(m.Providers) {
		block := m.Providers[local]
		_, passed := call.Providers[local]
		repeated := repeatedCall(m)
		switch {
		case !block.Empty && repeated != nil:
			return append(diags, diag.Error(repeated.Range().Ptr(), "Module is incompatible with count, for_each, "+d.Pick("enabled ", "")+"and depends_on",
				"%s has a provider block of its own, at %s:%d. Move that to the root module, and pass it with providers.", m.Addr, block.Range.Filename, block.Range.Start.Line)...)
		case block.Empty && (passed || repeated != nil || m.Parent.Providers[local] != nil):
			diags = append(diags, diag.Warning(&block.Range, "Redundant empty provider block", "A module declares its providers in required_providers. Remove this block.")...)
		}
	}
	return diags
}

// knows reports whether the module declares, configures or is passed a provider. An alias is checked where it is used.
func (m *Module) knows(local string) bool {
	if m.Call != nil && m.Call.Providers[local].Name != "" {
		return true
	}
	return strings.Contains(local, ".") || m.Requirements[local] != nil || m.Providers[local] != nil && !m.Providers[local].Empty
}

// repeatedCall returns the count, for_each, enabled or depends_on of the nearest call that has one, or nil.
func repeatedCall(m *Module) hcl.Expression {
	for ; m.Call != nil; m = m.Parent {
		for _, expr := range append([]hcl.Expression{m.Call.Count, m.Call.ForEach, m.Call.Enabled}, m.Call.DependsOn...) {
			if expr != nil {
				return expr
			}
		}
	}
	return nil
}

// checkLocalNames finds the resources that imply a provider which required_providers has under another name.
func (d *decoder) checkLocalNames() {
	m := d.module
	for _, r := range Sorted(m.Resources) {
		name, _, _ := strings.Cut(r.Provider, ".")
		for _, other := range Names(m.Requirements) {
			if m.Requirements[name] == nil && m.ProviderName(other) == name {
				d.add(diag.Warning(&r.Range, "Duplicate required provider", "required_providers calls this provider %s. Add provider = %[1]s to the block.", other))
			}
		}
	}
}
