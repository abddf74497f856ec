package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/diag"
)

func (d *decoder) settings(block *hcl.Block) {
	content := d.content(block.Body, schema("required_version experiments", "required_providers", "backend type", "cloud", "encryption", "provider_meta name"))
	if required := content.Attributes["required_version"]; required != nil && !d.constraints(required).Allow(d.dialect.Version) {
		d.fail(required.Range, "Unsupported "+d.dialect.Product+" Core version", "This is %s %s, which required_version rules out.", d.dialect.Product, d.dialect.Version)
	}
	if experiments := content.Attributes["experiments"]; experiments != nil {
		d.refuse(experiments.Range, "language experiments")
	}
	for _, nested := range content.Blocks {
		switch {
		case nested.Type == "required_providers":
			d.requirements(nested)
		case nested.Type != "backend":
			d.refuse(nested.DefRange, "the "+nested.Type+" block")
		case d.module.Parent != nil:
			d.add(diag.Warning(&nested.DefRange, "Backend configuration ignored", "Only the root module's backend counts."))
		case nested.Labels[0] != "local":
			d.add(diag.Unsupported(&nested.DefRange, fmt.Sprintf("the %q backend", nested.Labels[0]), `Use backend "local", or none.`))
		case d.module.Backend != nil:
			d.fail(nested.DefRange, "Duplicate backend configuration", "A configuration has one backend.")
		default:
			d.backend(nested)
		}
	}
}

func (d *decoder) backend(block *hcl.Block) {
	arguments := d.content(block.Body, schema("path workspace_dir")).Attributes
	for _, argument := range Sorted(arguments) {
		if len(argument.Expr.Variables()) > 0 && !d.dialect.Terraform {
			d.add(diag.Unsupported(&argument.Range, "variables in a backend block", "Give the value to init, with -backend-config."))
			return
		}
	}
	d.module.Backend = &Backend{Path: d.text(arguments["path"]), WorkspaceDir: d.text(arguments["workspace_dir"])}
}

func (d *decoder) constraints(attribute *hcl.Attribute) Constraints {
	constraints, err := ParseConstraints(d.text(attribute))
	if err != nil {
		d.fail(attribute.Expr.Range(), "Invalid version constraint", "%v.", err)
	}
	return constraints
}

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
			case key.RawEquals(cty.StringVal("version")):
				requirement.Constraints = d.constraints(entry)
			case !key.RawEquals(cty.StringVal("configuration_aliases")):
				d.fail(pair.Key.Range(), "Invalid required_providers object", "An entry takes source, version and configuration_aliases.")
			}
		}
	}
}

func (d *decoder) provider(block *hcl.Block) {
	content, rest, diags := block.Body.PartialContent(schema("alias version for_each"))
	d.add(diags)
	p := &Provider{Name: block.Labels[0], Alias: d.text(content.Attributes["alias"]), Body: rest, Range: block.DefRange}
	if forEach := content.Attributes["for_each"]; forEach != nil {
		d.refuse(forEach.Range, "for_each in a provider block")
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
	if alias, ok := traversal[len(traversal)-1].(hcl.TraverseAttr); ok {
		return traversal.RootName() + "." + alias.Name
	}
	return traversal.RootName()
}

// ProviderBlock follows a provider's name up through the calls, to the block that configures it, if any.
func (m *Module) ProviderBlock(name string) (*Module, *Provider) {
	for ; m.Parent != nil; m = m.Parent {
		if passed := m.Call.Providers[name]; passed != "" {
			name = passed
		} else if block := m.Providers[name]; block != nil {
			return m, block
		}
	}
	return m, m.Providers[name]
}

// ProviderName returns the Need.Name that a local name, with or without an alias, stands for.
func (m *Module) ProviderName(local string) string {
	name, _, _ := strings.Cut(local, ".")
	if requirement := m.Requirements[name]; requirement != nil {
		name = cmp.Or(requirement.Source, name)
	}
	for _, prefix := range []string{"registry.opentofu.org/", "registry.terraform.io/", "terraform.io/builtin/", "hashicorp/", "opentofu/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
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
	return needs
}
