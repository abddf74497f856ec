package engine

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plugin"
)

// AddImportTargets gives a stand-in to each import block that leads to no resource block of the root module.
// The plan then writes the block, from the object that it imports.
func AddImportTargets(root *config.Module) (diags hcl.Diagnostics) {
	for _, block := range root.Imports {
		target := block.Target
		switch {
		case root.Resource(addrs.Instance(target)) != nil:
		case len(target.Module) > 0 || target.Keyed() || block.ForEach != nil:
			diags = append(diags, diag.Error(&block.Range, "Configuration for import target does not exist",
				"A block can be generated only in the root module, and without count or for_each. Write the one for %s yourself.", block.Block)...)
		default:
			root.Resources[target.Resource.String()] = &config.Resource{Addr: target.Resource, Provider: block.Provider, Generated: true, Range: block.Range, TypeRange: block.To.Range()}
		}
	}
	return diags
}

// generate writes the block for an imported object, and makes it the node's content.
func (p *planner) generate(n *Node, object cty.Value, id string) (string, bool) {
	if id == "" {
		return "", p.fail(n.Resource.Range, "Configuration for import target does not exist", "The state has %s already, so nothing is imported and no block is generated. Write its block, or run state rm first.", n.Address)
	}
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("resource", []string{n.Resource.Addr.Type, n.Resource.Addr.Name}).Body()
	if n.Resource.Provider != n.Resource.Addr.Provider() {
		body.SetAttributeRaw("provider", hclwrite.TokensForIdentifier(n.Resource.Provider))
	}
	blockWriter{emptyIsUnset: n.schema.SDK && p.Dialect.Terraform}.write(body, &n.schema.Block, object, true)
	text := strings.TrimSpace(string(hclwrite.Format(file.Bytes())))
	p.plan.Generated = append(p.plan.Generated, fmt.Sprintf("# __generated__ by %s from %q\n%s\n", p.Dialect.Product, id, text))

	parsed, diags := hclsyntax.ParseConfig([]byte(text), p.options.GenerateTo, hcl.InitialPos)
	if !p.add(diags) {
		return "", false
	}
	written := parsed.Body.(*hclsyntax.Body).Blocks[0].Body
	delete(written.Attributes, "provider")
	n.Content, diags = config.Decode(written, &n.schema.Block)
	return text, p.add(diags)
}

// blockWriter writes an object as configuration.
type blockWriter struct {
	// emptyIsUnset takes "" for no value, as Terraform does with the older SDK, which cannot tell the two apart.
	emptyIsUnset bool
}

// write writes every argument that could be set, and each nested block that the object has.
func (w blockWriter) write(body *hclwrite.Body, block *plugin.Block, object cty.Value, top bool) {
	for _, name := range block.AttributeNames() {
		attribute, value := block.Attributes[name], object.GetAttr(name)
		unset := w.emptyIsUnset && attribute.Optional && (value.IsNull() || value.RawEquals(cty.StringVal("")))
		switch {
		case !attribute.Settable() || attribute.Deprecated != "" || attribute.Computed && (unset || top && name == "id"):
		case value.ContainsMarked():
			body.SetAttributeRaw(name, hclwrite.TokensForIdentifier("null # sensitive"))
		case unset:
			body.SetAttributeRaw(name, hclwrite.TokensForIdentifier("null"))
		default:
			body.SetAttributeRaw(name, tokensFor(value))
		}
	}
	for _, name := range block.BlockNames() {
		nested, value := block.Blocks[name], object.GetAttr(name)
		if value.IsMarked() || nested.Deprecated != "" {
			continue
		}
		for _, each := range nested.Each(value) {
			w.write(body.AppendNewBlock(name, nil).Body(), &nested.Block, each, false)
		}
	}
}

// tokensFor spells a value. A string that holds a JSON document is written with jsonencode.
func tokensFor(value cty.Value) hclwrite.Tokens {
	if value.Type() == cty.String && !value.IsNull() && strings.HasPrefix(value.AsString(), "{") && json.Valid([]byte(value.AsString())) {
		var document ctyjson.SimpleJSONValue
		if document.UnmarshalJSON([]byte(value.AsString())) == nil {
			return hclwrite.TokensForFunctionCall("jsonencode", hclwrite.TokensForValue(document.Value))
		}
	}
	return hclwrite.TokensForValue(value)
}
