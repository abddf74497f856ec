package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/backends"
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
		case nested.Type == "provider_meta": // it only names the module in a provider's requests
		case nested.Type != "backend":
			d.refuse(nested.DefRange, "the "+nested.Type+" block")
		case d.module.Parent != nil:
			d.add(diag.Warning(&nested.DefRange, "Backend configuration ignored", "Only the root module's backend counts."))
		case d.module.Backend != nil:
			d.fail(nested.DefRange, "Duplicate backend configuration", "A configuration has one backend.")
		default:
			d.backend(nested)
		}
	}
}

func (d *decoder) backend(block *hcl.Block) {
	settings, problems := backends.Schema(block.Labels[0])
	if d.add(problems.Diagnostics(func(cty.Path) *hcl.Range { return &block.DefRange })) {
		return
	}
	content := d.content(block.Body, schema(strings.Join(settings.AttributeNames(), " "), settings.BlockNames()...))
	for _, nested := range content.Blocks {
		d.refuse(nested.DefRange, "the "+nested.Type+" block of a backend")
	}
	d.module.Backend = &Backend{Type: block.Labels[0], Arguments: content.Attributes, Range: block.DefRange}
}

func (d *decoder) constraints(attribute *hcl.Attribute) Constraints {
	constraints, err := ParseConstraints(d.text(attribute))
	if err != nil {
		d.fail(attribute.Expr.Range(), "Invalid version constraint", "%v.", err)
	}
	return constraints
}
