package config

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
)

// Convert gives a value the variable's type, with the defaults of optional attributes.
func (v *Variable) Convert(value cty.Value) (cty.Value, error) {
	if v.Defaults != nil && !value.IsNull() {
		value = v.Defaults.Apply(value)
	}
	return convert.Convert(value, v.Type)
}

// Accept returns what the variable holds when it is given a value at a place.
func (v *Variable) Accept(given cty.Value, at *hcl.Range) (cty.Value, hcl.Diagnostics) {
	value, err := v.Convert(given)
	switch {
	case err != nil:
		return value, diag.Error(at, "Invalid value for input variable", "The value given for var.%s does not fit its type: %s.", v.Name, explain(err))
	case !value.IsNull() || v.Nullable:
		return value, nil
	case v.Required():
		return value, diag.Error(at, "Required variable not set", "var.%s is not nullable and has no default, so it cannot be null.", v.Name)
	}
	return v.Default, nil
}

// explain says where in a value a conversion failed.
func explain(err error) string {
	where := ""
	if failure, ok := err.(cty.PathError); ok { //nolint:errorlint // cty never wraps it
		for _, step := range failure.Path {
			switch step := step.(type) {
			case cty.GetAttrStep:
				where += "." + step.Name
			case cty.IndexStep:
				key, _ := addrs.KeyOf(step.Key)
				where += key.String()
			}
		}
	}
	if where == "" {
		return err.Error()
	}
	return fmt.Sprintf("at %s, %v", where, err)
}

// IgnoredAttributes gives OpenTofu's warnings for the attributes that an expression spells out and the variable's type lacks.
func (v *Variable) IgnoredAttributes(expr hcl.Expression, d dialect.Dialect) hcl.Diagnostics {
	if d.Terraform {
		return nil
	}
	return ignoredAttributes(expr, v.Type)
}

func ignoredAttributes(expr hcl.Expression, t cty.Type) (diags hcl.Diagnostics) {
	if t.IsListType() || t.IsSetType() {
		items, _ := hcl.ExprList(expr) // anything but a literal has no items to look at
		for _, item := range items {
			diags = append(diags, ignoredAttributes(item, t.ElementType())...)
		}
		return diags
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		key, _ := pair.Key.Value(nil)
		switch {
		case t.IsMapType():
			diags = append(diags, ignoredAttributes(pair.Value, t.ElementType())...)
		case !t.IsObjectType() || key.Type() != cty.String || !key.IsKnown() || key.IsNull():
		case t.HasAttribute(key.AsString()):
			diags = append(diags, ignoredAttributes(pair.Value, t.AttributeType(key.AsString()))...)
		default:
			diags = append(diags, diag.Warning(pair.Key.Range().Ptr(), "Object attribute is ignored", "The variable's type has no attribute %q, so this value is dropped.%s",
				key.AsString(), suggest.Hint(key.AsString(), Names(t.AttributeTypes())))...)
		}
	}
	return diags
}

// Literal reports whether text from the command line or the environment is the value itself, not an expression.
func (v *Variable) Literal() bool { return !v.Typed || v.Type.IsPrimitiveType() }

func (d *decoder) variable(block *hcl.Block) {
	content := d.content(block.Body, schema("description default type sensitive nullable ephemeral deprecated"+d.dialect.Pick("", " const"), "validation"))
	arguments := content.Attributes
	v := &Variable{Name: block.Labels[0], Description: d.text(arguments["description"]), Type: cty.DynamicPseudoType, Range: block.DefRange,
		Sensitive: d.flag(arguments["sensitive"]), Nullable: arguments["nullable"] == nil || d.flag(arguments["nullable"]),
		Ephemeral: d.flag(arguments["ephemeral"]), Const: d.flag(arguments["const"]),
		Deprecated: d.text(arguments["deprecated"]), Validations: d.conditions(content.Blocks, "validation")}
	if slices.Contains([]string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider"}, v.Name) {
		d.fail(block.LabelRanges[0], "Invalid variable name", "%q has a meaning of its own in a module block. Choose another name.", v.Name)
	}
	v.Typed = arguments["type"] != nil
	if v.Typed {
		d.variableType(v, arguments["type"].Expr)
	}
	if given := arguments["default"]; given != nil {
		d.add(v.IgnoredAttributes(given.Expr, d.dialect))
		value, err := v.Convert(d.constant(given, cty.DynamicPseudoType))
		if err != nil {
			d.fail(given.Expr.Range(), "Invalid default value for variable", "The default does not fit the variable's type: %v.", err)
		} else {
			v.Default = value
		}
		if err == nil && value.IsNull() && !v.Nullable {
			d.fail(given.Expr.Range(), "Invalid default value for variable", "The default cannot be null when nullable is false.")
		}
	}
	for _, rule := range v.Validations {
		if !slices.ContainsFunc(addrs.References(rule.Test), func(r addrs.Reference) bool { return r.Root == "var" && r.Name == v.Name }) {
			d.fail(rule.Test.Range(), "Invalid variable validation condition", "The condition must refer to var.%s.", v.Name)
		}
	}
	if first := d.module.Variables[v.Name]; first != nil {
		d.duplicate(v.Range, first.Range, "Duplicate variable declaration")
	}
	d.module.Variables[v.Name] = v
}

func (d *decoder) variableType(v *Variable, expr hcl.Expression) {
	if _, quoted := expr.(*hclsyntax.TemplateExpr); quoted {
		d.fail(expr.Range(), "Invalid quoted type constraints", "Write the type without quotes, such as string or list(string).")
		return
	}
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		v.Type = cty.List(cty.DynamicPseudoType)
	case "map":
		v.Type = cty.Map(cty.DynamicPseudoType)
	default:
		if t, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr); !d.add(diags) {
			v.Type, v.Defaults = t, defaults
		}
	}
}

func (d *decoder) locals(block *hcl.Block) {
	attributes, diags := block.Body.JustAttributes()
	d.add(diags)
	for _, local := range Sorted(attributes) {
		if first := d.module.Locals[local.Name]; first != nil {
			d.duplicate(local.Range, first.Range, "Duplicate local value definition")
		}
		d.module.Locals[local.Name] = local
	}
}

func (d *decoder) output(block *hcl.Block) {
	content := d.content(block.Body, schema("value! description sensitive depends_on ephemeral deprecated"+d.dialect.Pick("", " type"), "precondition"))
	arguments := content.Attributes
	o := &Output{Name: block.Labels[0], Description: d.text(arguments["description"]), Value: expression(arguments["value"]), Range: block.DefRange,
		Sensitive: d.flag(arguments["sensitive"]), DependsOn: d.dependsOn(arguments["depends_on"]), Preconditions: d.conditions(content.Blocks, "precondition")}
	o.Ephemeral, o.Deprecated = d.flag(arguments["ephemeral"]), d.text(arguments["deprecated"])
	if declared := arguments["type"]; declared != nil {
		o.Type = &Variable{Type: cty.DynamicPseudoType}
		d.variableType(o.Type, declared.Expr)
	}
	if first := d.module.Outputs[o.Name]; first != nil {
		d.duplicateObject(o.Range, first.Range, "Duplicate output definition")
	}
	d.module.Outputs[o.Name] = o
}

func (d *decoder) call(block *hcl.Block) {
	d.refusesInTerraform(block, "ignore_nested_deprecations")
	content, rest, diags := block.Body.PartialContent(schema("source! version count for_each depends_on providers", "lifecycle"))
	d.add(diags)
	call := &Call{Name: block.Labels[0], Repetition: d.repetition(content.Attributes), Range: block.DefRange}
	call.Providers = d.passedProviders(content.Attributes["providers"])
	call.source, call.version = expression(content.Attributes["source"]), expression(content.Attributes["version"])
	for _, lifecycle := range content.Blocks {
		d.enabled(&call.Repetition, d.content(lifecycle.Body, schema(d.dialect.Pick("enabled", ""))).Attributes["enabled"])
	}
	// JustAttributes objects even to a block that has been taken.
	call.Arguments, diags = rest.JustAttributes()
	if len(content.Blocks) == 0 {
		d.add(diags)
	}
	if first := d.module.Calls[call.Name]; first != nil {
		d.duplicateObject(call.Range, first.Range, "Duplicate module call")
	}
	d.module.Calls[call.Name] = call
}

func (d *decoder) check(block *hcl.Block) {
	content := d.content(block.Body, schema("", "assert", "data type name"))
	check := &Check{Name: block.Labels[0], Asserts: d.conditions(content.Blocks, "assert"), Range: block.DefRange}
	if len(content.Blocks.OfType("assert")) == 0 {
		d.fail(check.Range, "Zero assert blocks", "A check block needs at least one assert block.")
	}
	for _, data := range content.Blocks.OfType("data") {
		d.resource(data).Check = check.Name
	}
	if first := d.module.Checks[check.Name]; first != nil {
		d.duplicateObject(check.Range, first.Range, `Duplicate check "`+check.Name+`" configuration`)
	}
	d.module.Checks[check.Name] = check
}
