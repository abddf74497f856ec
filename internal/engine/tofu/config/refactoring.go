package config

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
)

// target reads an address. It is false for one that is wrong or absent.
func (d *decoder) target(expr hcl.Expression) (addrs.Target, bool) {
	if expr == nil {
		return addrs.Target{}, false
	}
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if d.add(diags) {
		return addrs.Target{}, false
	}
	target, diags := addrs.TargetOf(traversal)
	return target, !d.add(diags)
}

func (d *decoder) moved(block *hcl.Block) {
	arguments := d.content(block.Body, schema("from! to!")).Attributes
	from, fromOK := d.target(expression(arguments["from"]))
	to, toOK := d.target(expression(arguments["to"]))
	switch {
	case !fromOK || !toOK:
		if len(arguments) == 2 {
			d.fail(block.DefRange, `Invalid "moved" address`, "from and to are addresses, without quotes.")
		}
	case from.IsModule() != to.IsModule():
		d.fail(block.DefRange, `Invalid "moved" addresses`, "from and to must both be resources, or both be modules.")
	default:
		d.module.Moves = append(d.module.Moves, Move{from, to, block.DefRange})
	}
}

func (d *decoder) removed(block *hcl.Block) {
	content := d.content(block.Body, schema("from!", "lifecycle", "provisioner type", "connection"))
	from, ok := d.target(expression(content.Attributes["from"]))
	if !ok {
		return
	}
	at := content.Attributes["from"].Expr.Range()
	switch {
	case from.Resource.Mode == addrs.Data:
		d.fail(at, "Data source address is not allowed", "A data source needs no removed block: delete its own.")
	case from.Key.Kind != addrs.Single:
		d.fail(at, d.dialect.Pick("Resource instance address with keys is not allowed", "Resource instance keys not allowed"), "A removed block is for a whole resource. Leave out the key.")
	case !slices.Equal(from.Module, from.Module.Keyless()):
		d.fail(at, d.dialect.Pick("Module instance address with keys is not allowed", "Module instance keys not allowed"), "A removed block is for every instance of a module. Leave out the key.")
	}
	removal := Removal{From: from, Destroy: d.dialect.Terraform, Provisioners: d.provisioners(content.Blocks), Range: block.DefRange}
	lifecycles := content.Blocks.OfType("lifecycle")
	for _, lifecycle := range lifecycles {
		if destroy := d.content(lifecycle.Body, schema("destroy")).Attributes["destroy"]; destroy != nil {
			removal.Destroy = d.flag(destroy)
		}
	}
	if len(lifecycles) == 0 && !d.dialect.Terraform {
		d.add(diag.Warning(&removal.Range, "Missing lifecycle from the removed block", "The object will be forgotten. Say so with lifecycle { destroy = false }."))
	}
	d.module.Removals = append(d.module.Removals, removal)
}

func (d *decoder) importBlock(block *hcl.Block) {
	if d.refusesInTerraform(block, "identity") {
		return
	}
	content, diags := block.Body.Content(schema("to! id! for_each provider"))
	if d.add(diags) {
		return
	}
	if d.module.Parent != nil {
		d.fail(block.DefRange, "Invalid import configuration", "An import block belongs in the root module. Move it there, with %s before its address.", d.module.Addr.Prefix())
		return
	}
	to := d.native(content.Attributes["to"].Expr)
	var keys []hcl.Expression
	traversal, diags := Traversal(to, func(key hcl.Expression) (cty.Value, hcl.Diagnostics) {
		keys = append(keys, key)
		return cty.Zero, nil
	})
	if d.add(diags) {
		return
	}
	target, diags := addrs.TargetOf(traversal)
	if d.add(diags) {
		return
	}
	if target.IsModule() || target.Resource.Mode != addrs.Managed {
		d.fail(to.Range(), "Invalid import address", "Only a managed resource can be imported.")
		return
	}
	provider := target.Resource.Provider()
	if given := content.Attributes["provider"]; given != nil {
		provider = cmp.Or(d.providerReference(given.Expr), provider)
	}
	d.module.Imports = append(d.module.Imports, Import{Target: target, Provider: provider, Block: addrs.Instance(target).Block(), To: to, Keys: keys,
		ID: content.Attributes["id"].Expr, ForEach: expression(content.Attributes["for_each"]), Range: block.DefRange})
}

// Traversal reads an address whose keys may be expressions, such as a.b[each.key].id, with a function that evaluates them.
func Traversal(expr hcl.Expression, evaluate func(hcl.Expression) (cty.Value, hcl.Diagnostics)) (hcl.Traversal, hcl.Diagnostics) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return expr.Traversal, nil
	case *hclsyntax.RelativeTraversalExpr:
		source, diags := Traversal(expr.Source, evaluate)
		return slices.Concat(source, expr.Traversal), diags
	case *hclsyntax.IndexExpr:
		source, diags := Traversal(expr.Collection, evaluate)
		key, keyDiags := evaluate(expr.Key)
		return slices.Concat(source, hcl.Traversal{hcl.TraverseIndex{Key: key, SrcRange: expr.BracketRange}}), append(diags, keyDiags...)
	}
	return nil, diag.Error(expr.Range().Ptr(), "Invalid expression", "An address is needed here, without quotes, such as TYPE.NAME.")
}
