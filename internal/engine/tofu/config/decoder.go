package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
)

// decoder fills one Module from its blocks, and gathers what is wrong with them.
type decoder struct {
	module  *Module
	dialect dialect.Dialect
	diags   hcl.Diagnostics
}

func newDecoder(m *Module, d dialect.Dialect) *decoder {
	m.Variables, m.Locals, m.Outputs = map[string]*Variable{}, map[string]*hcl.Attribute{}, map[string]*Output{}
	m.Resources, m.Calls, m.Checks = map[string]*Resource{}, map[string]*Call{}, map[string]*Check{}
	m.Requirements, m.Providers = map[string]*Requirement{}, map[string]*Provider{}
	return &decoder{module: m, dialect: d}
}

// schema reads a list of arguments, a required one ending in "!", and of blocks, each followed by its labels.
func schema(arguments string, blocks ...string) *hcl.BodySchema {
	s := &hcl.BodySchema{}
	for argument := range strings.FieldsSeq(arguments) {
		name, required := strings.CutSuffix(argument, "!")
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name, Required: required})
	}
	for _, block := range blocks {
		words := strings.Fields(block)
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: words[0], LabelNames: words[1:]})
	}
	return s
}

func fileSchema() *hcl.BodySchema {
	return schema("", "terraform", "provider name", "variable name", "locals", "output name", "module name", "resource type name",
		"data type name", "ephemeral type name", "action type name", "moved", "removed", "import", "check name", "required_providers")
}

func (d *decoder) block(block *hcl.Block) {
	for i, label := range block.Labels {
		if !hclsyntax.ValidIdentifier(label) {
			what := map[string]string{"data": "data resource", "module": "module instance", "provider": "provider local", "check": "check block"}[block.Type]
			if what == "" {
				what = block.Type
			}
			if i < len(block.Labels)-1 {
				what += " type"
			}
			d.fail(block.LabelRanges[i], "Invalid "+what+" name", "A name starts with a letter or underscore, and has only letters, digits, underscores and dashes.")
			return
		}
	}
	switch block.Type {
	case "terraform":
		d.settings(block)
	case "provider":
		d.provider(block)
	case "variable":
		d.variable(block)
	case "locals":
		d.locals(block)
	case "output":
		d.output(block)
	case "module":
		d.call(block)
	case "resource", "data", "ephemeral":
		d.resource(block)
	case "required_providers":
		d.fail(block.DefRange, "Invalid required_providers block", "It belongs inside a terraform block: terraform { required_providers { ... } }.")
	case "moved":
		d.moved(block)
	case "removed":
		d.removed(block)
	case "import":
		d.importBlock(block)
	case "check":
		d.check(block)
	default:
		d.refuse(block.DefRange, block.Type+" blocks")
	}
}

// add keeps diagnostics, and reports whether there is an error among them.
func (d *decoder) add(diags hcl.Diagnostics) bool {
	d.diags = append(d.diags, diags...)
	return diags.HasErrors()
}

func (d *decoder) fail(at hcl.Range, summary, format string, args ...any) {
	d.add(diag.Error(&at, summary, format, args...))
}

func (d *decoder) refuse(at hcl.Range, feature string) { d.add(diag.Unsupported(&at, feature, "")) }

// refusesInTerraform refuses an argument that only Terraform has, and reports whether the block has it.
func (d *decoder) refusesInTerraform(block *hcl.Block, name string) bool {
	if !d.dialect.Terraform {
		return false
	}
	content, _, _ := block.Body.PartialContent(schema(name)) // the block's own decoder reports what is wrong with it
	argument := content.Attributes[name]
	if argument != nil {
		d.refuse(argument.NameRange, "the argument "+name+" of "+block.Type+" blocks")
	}
	return argument != nil
}

func (d *decoder) duplicate(at, first hcl.Range, summary string) {
	d.fail(at, summary, "There is one already at %s:%d. All files of a folder make one module, so rename or remove one of the two.", first.Filename, first.Start.Line)
}

// duplicateObject reports a duplicate of a block that a backend cannot refer to. OpenTofu finds those only after it has opened the backend.
func (d *decoder) duplicateObject(at, first hcl.Range, summary string) {
	d.duplicate(at, first, summary)
	if !d.dialect.Terraform {
		_ = diag.As(diag.Late, d.diags[len(d.diags)-1:]) // marks it in place
	}
}

func (d *decoder) content(body hcl.Body, s *hcl.BodySchema) *hcl.BodyContent {
	content, diags := body.Content(s)
	d.add(diags)
	return content
}

// constant evaluates an argument that may refer to nothing. It returns null if that is absent or wrong.
func (d *decoder) constant(attribute *hcl.Attribute, t cty.Type) cty.Value {
	if attribute == nil {
		return cty.NullVal(t)
	}
	value, diags := attribute.Expr.Value(nil)
	if d.add(diags) || !value.IsWhollyKnown() { // unknown is what the parser leaves where it gave up
		return cty.NullVal(t)
	}
	value, err := convert.Convert(value, t)
	if err != nil {
		d.fail(attribute.Expr.Range(), "Unsuitable value type", "%s: %v.", attribute.Name, err)
		return cty.NullVal(t)
	}
	return value
}

func (d *decoder) text(attribute *hcl.Attribute) string {
	if value := d.constant(attribute, cty.String); !value.IsNull() {
		return value.AsString()
	}
	return ""
}

func (d *decoder) flag(attribute *hcl.Attribute) bool {
	return d.constant(attribute, cty.Bool).RawEquals(cty.True)
}

func expression(attribute *hcl.Attribute) hcl.Expression {
	if attribute == nil {
		return nil
	}
	return attribute.Expr
}

// unquote turns the old way of writing a reference or keyword, in quotes, into the expression meant.
func (d *decoder) unquote(expr hcl.Expression, what string) hcl.Expression {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok || !template.IsStringLiteral() {
		return expr
	}
	text, _ := template.Value(nil)
	if !text.IsKnown() {
		return expr
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text.AsString()), expr.Range().Filename, template.Parts[0].Range().Start)
	if diags.HasErrors() {
		return expr
	}
	d.add(diag.Warning(expr.Range().Ptr(), "Quoted "+what+" are deprecated", "Remove the quotes."))
	return &hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: expr.Range()}
}

func (d *decoder) list(attribute *hcl.Attribute) []hcl.Expression {
	if attribute == nil {
		return nil
	}
	items, diags := hcl.ExprList(attribute.Expr)
	d.add(diags)
	return items
}

func (d *decoder) dependsOn(attribute *hcl.Attribute) (references []hcl.Expression) {
	for _, item := range d.list(attribute) {
		if traversal, diags := hcl.AbsTraversalForExpr(d.unquote(item, "references")); !d.add(diags) {
			references = append(references, &hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: item.Range()})
		}
	}
	return references
}

func (d *decoder) conditions(blocks hcl.Blocks, kind string) (conditions []Condition) {
	for _, block := range blocks.OfType(kind) {
		content, diags := block.Body.Content(schema("condition! error_message!"))
		if d.add(diags) {
			continue
		}
		test := content.Attributes["condition"].Expr
		if len(test.Variables()) == 0 {
			d.fail(test.Range(), "Invalid "+kind+" expression", "The condition refers to nothing, so it checks nothing.")
		}
		conditions = append(conditions, Condition{test, content.Attributes["error_message"].Expr})
	}
	return conditions
}

func (d *decoder) repetition(attributes hcl.Attributes) Repetition {
	r := Repetition{Count: expression(attributes["count"]), ForEach: expression(attributes["for_each"]), DependsOn: d.dependsOn(attributes["depends_on"])}
	if r.Count != nil && r.ForEach != nil {
		d.fail(attributes["for_each"].NameRange, `Invalid combination of "count" and "for_each"`, "A block is repeated in one way only: remove one of the two.")
	}
	return r
}

// enabled takes OpenTofu's lifecycle argument of that name.
func (d *decoder) enabled(r *Repetition, attribute *hcl.Attribute) {
	r.Enabled = expression(attribute)
	if r.Enabled != nil && r.KeyKind() != addrs.Single {
		other := `"count" and "enabled"`
		if r.ForEach != nil {
			other = `"enabled" and "for_each"`
		}
		d.fail(attribute.NameRange, "Invalid combination of "+other, "enabled is for a block with at most one instance.")
	}
}
