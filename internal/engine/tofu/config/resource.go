package config

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"labctl/internal/engine/tofu/addrs"
)

func (d *decoder) resource(block *hcl.Block) *Resource {
	mode, _ := addrs.ModeOf(block.Type)
	r := &Resource{Addr: addrs.Resource{Mode: mode, Type: block.Labels[0], Name: block.Labels[1]}, Range: block.DefRange, TypeRange: block.LabelRanges[0]}
	nested := []string{"lifecycle", "provisioner type", "connection"}
	if mode != addrs.Managed {
		nested = nested[:1]
	}
	content, rest, diags := block.Body.PartialContent(schema("count for_each provider depends_on", nested...))
	d.add(diags)
	r.Body, r.Repetition, r.Provider = rest, d.repetition(content.Attributes), r.Addr.Provider()
	if provider := content.Attributes["provider"]; provider != nil {
		r.Provider = cmp.Or(d.providerReference(provider.Expr), r.Provider)
	}
	for i, lifecycle := range content.Blocks.OfType("lifecycle") {
		if i > 0 {
			d.fail(lifecycle.DefRange, "Duplicate lifecycle block", "Put all lifecycle settings in one block.")
		}
		d.lifecycle(r, lifecycle)
	}
	r.Provisioners = d.provisioners(content.Blocks)
	if first := d.module.Resources[r.Addr.String()]; first != nil {
		d.duplicateObject(r.Range, first.Range, fmt.Sprintf("Duplicate %s %q configuration", block.Type, r.Addr.Type))
	}
	d.module.Resources[r.Addr.String()] = r
	return r
}

func (d *decoder) lifecycle(r *Resource, block *hcl.Block) {
	content := d.content(block.Body, schema("create_before_destroy prevent_destroy ignore_changes replace_triggered_by"+d.dialect.Pick(" enabled", ""),
		"precondition", "postcondition", "action_trigger"))
	arguments := content.Attributes
	for _, trigger := range content.Blocks.OfType("action_trigger") {
		d.refuse(trigger.DefRange, "action_trigger blocks")
	}
	d.enabled(&r.Repetition, arguments["enabled"])
	r.Preconditions, r.Postconditions = d.conditions(content.Blocks, "precondition"), d.conditions(content.Blocks, "postcondition")
	d.forbidOwnName(r, "precondition", r.Preconditions)
	d.forbidOwnName(r, "postcondition", r.Postconditions)
	for _, argument := range Sorted(arguments) {
		if r.Addr.Mode != addrs.Managed && argument.Name != "enabled" {
			d.fail(argument.NameRange, "Invalid "+r.Addr.Mode.Keyword()+" resource lifecycle argument", "%s is for resource blocks only.", argument.Name)
		}
	}
	r.CreateBeforeDestroy, r.PreventDestroy = d.flag(arguments["create_before_destroy"]), d.flag(arguments["prevent_destroy"])
	if ignore := arguments["ignore_changes"]; ignore != nil && hcl.ExprAsKeyword(ignore.Expr) == "all" {
		r.IgnoreAll = true
	} else {
		for _, item := range d.list(ignore) {
			if traversal, diags := hcl.RelTraversalForExpr(d.unquote(item, "references")); !d.add(diags) {
				r.IgnoreChanges = append(r.IgnoreChanges, traversal)
			}
		}
	}
	for _, item := range d.list(arguments["replace_triggered_by"]) {
		r.ReplaceTriggers = append(r.ReplaceTriggers, d.replaceTrigger(item))
	}
}

func (d *decoder) forbidOwnName(r *Resource, kind string, conditions []Condition) {
	for _, condition := range conditions {
		for _, ref := range addrs.References(condition.Test, condition.Message) {
			if ref.Root == "" && ref.Resource == r.Addr {
				d.fail(ref.Range, "Invalid reference in "+kind, "A condition cannot name the resource that it is in. In a postcondition, write self.")
			}
		}
	}
}

// native reads a JSON string that holds an address, not a template, as the expression that it spells.
func (d *decoder) native(expr hcl.Expression) hcl.Expression {
	if _, ok := expr.(hclsyntax.Expression); ok {
		return expr
	}
	text := d.text(&hcl.Attribute{Name: "address", Expr: expr})
	parsed, diags := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start)
	if d.add(diags) {
		return expr
	}
	return parsed
}

func (d *decoder) replaceTrigger(expr hcl.Expression) hcl.Expression {
	expr = d.native(expr)
	resources := 0
	for _, ref := range addrs.References(expr) {
		if ref.Root == "" {
			resources++
		} else if subject := ref.Subject(); subject != "count.index" && subject != "each.key" {
			d.fail(expr.Range(), "Invalid reference in replace_triggered_by expression", "Only resources, count.index and each.key can be used here.")
		}
	}
	if resources != 1 {
		d.fail(expr.Range(), "Invalid replace_triggered_by expression", "Each item names one resource. To follow a plain value, make it the input of a terraform_data resource and name that.")
	}
	return expr
}

func (d *decoder) provisioners(blocks hcl.Blocks) (provisioners []Provisioner) {
	shared := d.connectionBlock(blocks)
	for _, block := range blocks.OfType("provisioner") {
		kind, takes := block.Labels[0], "command! working_dir interpreter environment quiet"
		switch kind {
		case "local-exec":
		case "file":
			takes = "source content destination!"
		case "remote-exec":
			takes = "inline script scripts"
		case "chef", "habitat", "puppet", "salt-masterless":
			d.fail(block.DefRange, fmt.Sprintf("The %q provisioner has been removed", kind), "It went with version 0.15. Run the tool with local-exec.")
			continue
		default:
			d.fail(block.DefRange, fmt.Sprintf("unavailable provisioner %q", kind), `The provisioner that runs a command is "local-exec".`)
			continue
		}
		content := d.content(block.Body, schema(takes+" when on_failure", "connection"))
		arguments := content.Attributes
		if kind == "remote-exec" && arguments["inline"] == nil && arguments["script"] == nil && arguments["scripts"] == nil {
			d.fail(block.DefRange, "Invalid remote-exec provisioner configuration", "Set one of inline, script and scripts.")
		}
		p := Provisioner{Kind: kind, Arguments: arguments, Connection: d.connection(shared, d.connectionBlock(content.Blocks)), Range: block.DefRange,
			OnDestroy: d.choice(arguments["when"], "create", "destroy"), ContinueOnFailure: d.choice(arguments["on_failure"], "fail", "continue")}
		delete(arguments, "when")
		delete(arguments, "on_failure")
		for _, argument := range Sorted(arguments) {
			for _, ref := range addrs.References(argument.Expr) {
				allowed := ref.Root == "self" || ref.Root == "path" || ref.Root == "terraform" || ref.Root == "tofu" || ref.Root == "count" || ref.Subject() == "each.key"
				if p.OnDestroy && !allowed {
					d.fail(ref.Range, "Invalid reference from destroy provisioner",
						"When this runs, other objects may be gone. It can use self, count.index and each.key: keep what it needs in the resource's own triggers or input.")
				}
			}
		}
		provisioners = append(provisioners, p)
	}
	return provisioners
}

// choice reports whether an argument is the other of two keywords.
func (d *decoder) choice(attribute *hcl.Attribute, usual, other string) bool {
	if attribute == nil {
		return false
	}
	word := hcl.ExprAsKeyword(d.unquote(attribute.Expr, "keywords"))
	if word != usual && word != other {
		d.fail(attribute.Expr.Range(), fmt.Sprintf("Invalid %q keyword", attribute.Name), "Write %s or %s.", usual, other)
	}
	return word == other
}
