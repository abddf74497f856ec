package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

// blockDiff is a resource or a nested block, before and after. A side on which it does not exist is null.
type blockDiff struct {
	schema        *plugin.Block
	before, after cty.Value
	forces        plans.Paths
}

// part returns an attribute or a type of nested block. It is null if the block is.
func part(block cty.Value, name string) cty.Value {
	if block.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return block.GetAttr(name)
}

// resource returns a resource or data block with what changes in it.
func (s Style) resource(d differ, symbol string, resource addrs.Resource, before, after cty.Value, forces plans.Paths) string {
	body := d.body(blockDiff{&providers.Schema(resource).Block, before, after, forces})
	return fmt.Sprintf("%s%s %q %q {\n%s%s}\n", symbol, resource.Mode.Keyword(), resource.Type, resource.Name, body, d.margin(plans.NoOp))
}

// body returns the lines within a block's braces: its attributes, and then its nested blocks.
func (d differ) body(b blockDiff) string {
	d.depth++
	var out strings.Builder
	attributes, hidden := d.attributes(b), 0
	out.WriteString(d.entries(attributes, "attribute"))
	for _, name := range b.schema.BlockNames() {
		text, unchanged := d.nested(b, name)
		if text != "" && len(attributes) > 0 {
			out.WriteString("\n")
		}
		out.WriteString(text)
		hidden += unchanged
	}
	if hidden > 0 {
		out.WriteString("\n" + d.hiddenLine(hidden, "block"))
	}
	return out.String()
}

// attributes returns those that are set before or after.
func (d differ) attributes(b blockDiff) (entries []entry) {
	for _, name := range b.schema.AttributeNames() {
		side := func(block cty.Value) *datum {
			value := part(block, name)
			if b.schema.Attributes[name].WriteOnly && !block.IsNull() {
				// It has no value to compare. OpenTofu shows it as changing whenever its block does.
				return &datum{shape: scalar, writeOnly: true, literal: fmt.Sprint(!d.Terraform && block.RawEquals(b.after))}
			}
			if value.IsNull() {
				return nil
			}
			shown := datumOf(value)
			// The real tools show an empty string as they do null. Terraform still counts the attribute.
			switch {
			case !shown.is(text) || shown.literal != "":
				return shown.ofSchema(b.schema.Attributes[name].Type, d.Terraform)
			case d.Terraform:
				return &datum{blank: true}
			}
			return nil
		}
		if before, after := side(b.before), side(b.after); before != nil || after != nil {
			entries = append(entries, entry{name, withoutBlanks(before, after), len(b.forces.Below(addrs.NameKey(name))) > 0})
		}
	}
	return entries
}

// nested returns the blocks of one type that are shown, and the number of the others.
func (d differ) nested(parent blockDiff, name string) (text string, hidden int) {
	nested, forces := parent.schema.Blocks[name], parent.forces.Below(addrs.NameKey(name))
	before, beforeMarks := part(parent.before, name).Unmark()
	after, afterMarks := part(parent.after, name).Unmark()
	d.forces = forces.Here()
	if !after.IsKnown() {
		text = d.unknownBlocks(parent, name, before.IsNull())
		if !d.Terraform {
			return text, 0
		}
	}
	for i, b := range pairBlocks(nested, before, after) {
		b.forces = forces
		if nested.Nesting != plugin.Single {
			b.forces = forces.Below(addrs.IndexKey(i))
		}
		action := actionOf(datumOrNil(b.before), datumOrNil(b.after))
		if action == plans.NoOp && !d.showAll {
			hidden++
			continue
		}
		secret := len(beforeMarks)+len(afterMarks) > 0 || b.before.IsMarked() || b.after.IsMarked()
		text += d.margin(action) + name + " " + d.braces(b, secret) + "\n"
	}
	return text, hidden
}

func (d differ) braces(b blockDiff, secret bool) string {
	d.forces = d.forces || b.forces.Here()
	opening, closing := "{"+d.forcing()+"\n", d.margin(plans.NoOp)+"}"
	if secret {
		margin := d.margin(plans.NoOp) + "  "
		return opening + margin + "# At least one attribute in this block is (or was) sensitive,\n" + margin + "# so its contents will not be displayed.\n" + closing
	}
	if body := d.body(b); body != "" {
		return opening + body + closing
	}
	return "{}" + d.forcing()
}

// unknownBlocks stands for all the blocks of a type, when the provider has yet to say which there are.
func (d differ) unknownBlocks(parent blockDiff, name string, created bool) string {
	switch {
	case created:
		return d.margin(plans.Create) + name + " (known after apply)" + d.forcing() + "\n"
	case d.Terraform:
		return d.margin(plans.Update) + name + " (known after apply)" + d.forcing() + "\n"
	}
	// OpenTofu 1.11 lists here the attributes of the block around it, not those of the nested one.
	var entries []entry
	for _, attribute := range parent.schema.AttributeNames() {
		entries = append(entries, entry{label: attribute, pair: pair{nil, &datum{shape: unknown}}})
	}
	return d.margin(plans.Update) + name + " {" + d.forcing() + "\n" + d.inner().entries(entries, "attribute") + d.margin(plans.NoOp) + "}" + d.arrow() + "(known after apply)\n"
}

// pairBlocks matches the blocks of a list by place, and those of a set by equality.
func pairBlocks(nested *plugin.Nested, before, after cty.Value) (pairs []blockDiff) {
	absent := cty.NullVal(cty.DynamicPseudoType)
	added := nested.Each(after)
	for _, old := range nested.Each(before) {
		match := 0
		if nested.Nesting == plugin.Set {
			match = slices.IndexFunc(added, old.RawEquals)
		}
		b := blockDiff{schema: &nested.Block, before: old, after: absent}
		if match >= 0 && match < len(added) {
			b.after = added[match]
			added = slices.Delete(added, match, match+1)
		}
		pairs = append(pairs, b)
	}
	for _, block := range added {
		pairs = append(pairs, blockDiff{schema: &nested.Block, before: absent, after: block})
	}
	return pairs
}
