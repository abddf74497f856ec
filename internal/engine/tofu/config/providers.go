package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
)

func (d *decoder) requirements(block *hcl.Block) {
	if existing := Sorted(d.module.Requirements); len(existing) > 0 {
		d.duplicate(block.DefRange, existing[0].Range, "Duplicate required providers configuration")
	}
	attributes, diags := block.Body.JustAttributes()
	d.add(diags)
	for _, attribute := range Sorted(attributes) {
		requirement := &Requirement{Range: attribute.Range}
		d.module.Requirements[attribute.Name] = requirement
		pairs, diags := hcl.ExprMap(attribute.Expr)
		if diags.HasErrors() {
			requirement.Constraints = d.constraints(attribute)
		}
		for _, pair := range pairs {
			entry := &hcl.Attribute{Name: attribute.Name, Expr: pair.Value}
			switch key, _ := pair.Key.Value(nil); {
			case key.RawEquals(cty.StringVal("source")):
				requirement.Source = strings.ToLower(d.text(entry))
				if parts := strings.Split(requirement.Source, "/"); len(parts) > 3 || slices.Contains(parts, "") {
					d.fail(pair.Value.Range(), "Invalid provider source string", `A source is NAMESPACE/NAME, such as "hashicorp/aws", with a host before it if need be.`)
				}
			case key.RawEquals(cty.StringVal("version")):
				requirement.Constraints = d.constraints(entry)
			case key.RawEquals(cty.StringVal("configuration_aliases")):
				for _, item := range d.list(entry) {
					alias := d.providerReference(item)
					if name, _, _ := strings.Cut(alias, "."); alias != "" && name != attribute.Name {
						d.fail(item.Range(), "Invalid configuration_aliases value", "Each item is %s.ALIAS.", attribute.Name)
					}
					requirement.Aliases = append(requirement.Aliases, alias)
				}
			default:
				d.fail(pair.Key.Range(), "Invalid required_providers object", "An entry takes source, version and configuration_aliases.")
			}
		}
	}
}

func (d *decoder) provider(block *hcl.Block) {
	content, rest, diags := block.Body.PartialContent(schema("alias version for_each count depends_on source"))
	d.add(diags)
	p := &Provider{Name: block.Labels[0], Alias: d.text(content.Attributes["alias"]), Body: rest, Range: block.DefRange}
	if p.Alias != "" && !hclsyntax.ValidIdentifier(p.Alias) {
		d.fail(content.Attributes["alias"].Expr.Range(), "Invalid provider configuration alias", "An alias starts with a letter or underscore, and has only letters, digits, underscores and dashes.")
	}
	_, unexpected := rest.Content(&hcl.BodySchema{})
	p.Empty = unexpected == nil
	for _, argument := range Sorted(content.Attributes) {
		switch {
		case argument.Name == "for_each" && !d.dialect.Terraform:
			d.refuse(argument.Range, "for_each in a provider block")
		case argument.Name != "alias" && argument.Name != "version":
			d.fail(argument.NameRange, "Reserved argument name in provider block", "A provider block cannot have %s.", argument.Name)
		}
	}
	if version := content.Attributes["version"]; version != nil {
		p.Constraints = d.constraints(version)
		d.add(diag.Warning(version.Expr.Range().Ptr(), "Version constraints inside provider configuration blocks are deprecated", "Move it to required_providers."))
	}
	key := strings.TrimSuffix(p.Name+"."+p.Alias, ".")
	if first := d.module.Providers[key]; first != nil {
		d.duplicateObject(p.Range, first.Range, "Duplicate provider configuration")
	}
	d.module.Providers[key] = p
}

// Need is a provider that a module uses.
type Need struct {
	// Name is the bare name of one of HashiCorp's providers, and otherwise NAMESPACE/NAME.
	Name        string
	Constraints Constraints
	Range       hcl.Range
	Type        string // the resource type that implies it, if one does
}

// providerReference reads NAME or NAME.ALIAS. It is empty for anything else.
func (d *decoder) providerReference(expr hcl.Expression) string {
	traversal, diags := hcl.AbsTraversalForExpr(d.unquote(expr, "references"))
	if d.add(diags) {
		return ""
	}
	alias, aliased := traversal[len(traversal)-1].(hcl.TraverseAttr)
	if len(traversal) > 2 || len(traversal) == 2 && !aliased {
		d.fail(expr.Range(), "Invalid provider configuration reference", "Write NAME or NAME.ALIAS, such as aws.west.")
		return ""
	}
	if aliased {
		return traversal.RootName() + "." + alias.Name
	}
	return traversal.RootName()
}

// passedProviders reads the providers argument of a module or run block. It is nil if there is none.
func (d *decoder) passedProviders(attribute *hcl.Attribute) map[string]Passed {
	if attribute == nil {
		return nil
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	d.add(diags)
	passed := map[string]Passed{}
	for _, pair := range pairs {
		passed[d.providerReference(pair.Key)] = Passed{d.providerReference(pair.Value), pair.Key.Range()}
	}
	return passed
}

// ProviderConfig follows a provider's local name, with or without an alias, up through the calls to the block that
// configures it. An alias is not inherited, so it is false for one that is neither passed nor has a block.
func (m *Module) ProviderConfig(local string) (addrs.ProviderConfig, bool) {
	_, alias, _ := strings.Cut(local, ".")
	found := addrs.ProviderConfig{Name: m.ProviderName(local), Alias: alias}
	for ; m.Parent != nil; m = m.Parent {
		if passed, ok := m.passed(found); ok {
			_, found.Alias, _ = strings.Cut(passed.Name, ".")
		} else if m.ProviderBlock(found) != nil || found.Alias != "" {
			break
		}
	}
	found.Prefix = m.Addr.Prefix()
	return found, found.Alias == "" || m.ProviderBlock(found) != nil
}

// means reports whether a local name stands for a provider and an alias.
func (m *Module) means(local string, provider addrs.ProviderConfig) bool {
	_, alias, _ := strings.Cut(local, ".")
	return alias == provider.Alias && m.ProviderName(local) == provider.Name
}

func (m *Module) passed(provider addrs.ProviderConfig) (Passed, bool) {
	for _, local := range Names(m.Call.Providers) {
		if m.means(local, provider) {
			return m.Call.Providers[local], true
		}
	}
	return Passed{}, false
}

// ProviderBlock returns the module's own block for a provider and an alias, or nil.
func (m *Module) ProviderBlock(provider addrs.ProviderConfig) *Provider {
	for _, local := range Names(m.Providers) {
		if m.means(local, provider) {
			return m.Providers[local]
		}
	}
	return nil
}

// ProviderName returns the Need.Name that a local name, with or without an alias, stands for.
func (m *Module) ProviderName(local string) string {
	name, _, _ := strings.Cut(local, ".")
	if requirement := m.Requirements[name]; requirement != nil {
		name = cmp.Or(requirement.Source, name)
	}
	return addrs.ProviderName(name)
}

// Needs returns each mention of a provider in the module itself.
func (m *Module) Needs() (needs []Need) {
	for _, name := range Names(m.Requirements) {
		needs = append(needs, Need{Name: m.ProviderName(name), Constraints: m.Requirements[name].Constraints, Range: m.Requirements[name].Range})
	}
	for _, provider := range Sorted(m.Providers) {
		needs = append(needs, Need{Name: m.ProviderName(provider.Name), Constraints: provider.Constraints, Range: provider.Range})
	}
	for _, resource := range Sorted(m.Resources) {
		needs = append(needs, Need{Name: m.ProviderName(resource.Provider), Range: resource.Range, Type: resource.Addr.Type})
	}
	for _, block := range m.Imports {
		if m.Resource(addrs.Instance(block.Target)) == nil && len(block.Target.Module) == 0 {
			needs = append(needs, Need{Name: m.ProviderName(block.Provider), Range: block.Range, Type: block.Target.Resource.Type})
		}
	}
	return needs
}
