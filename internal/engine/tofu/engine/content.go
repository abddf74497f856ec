package engine

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
)

// owner is the resource instance or provider block whose content is evaluated.
type owner struct {
	address   string
	at        hcl.Range
	sdk       bool // see plugin.Schema
	builtIn   bool // of the provider "terraform"
	ephemeral bool // any argument may be ephemeral
}

// headline picks the summary that the owner's provider would give.
func (o owner) headline(framework, sdk string) string {
	if o.sdk {
		return sdk
	}
	return framework
}

// arguments evaluates and validates a resource's block. It returns that unmarked, with the paths that are sensitive.
func (s scope) arguments(n *Node, addr addrs.Instance) (value cty.Value, sensitive []cty.Path, ok bool) {
	kind := n.Resource.Addr
	of := owner{address: addr.String(), at: n.Resource.Range, sdk: n.schema.SDK, builtIn: n.Provider.Name == "terraform", ephemeral: kind.Mode == addrs.Ephemeral}
	value, ok = s.content(n.Content, of)
	if !ok {
		return cty.NilVal, nil, false
	}
	if n.schema.Deprecated != "" {
		s.add(diag.With(of.address, diag.Warning(&of.at, of.headline("Deprecated", "Deprecated Resource"), "%s", n.schema.Deprecated)))
	}
	value, sensitive = marks.Split(value)
	return value, sensitive, s.add(s.diagnose(addr, providers.Find(n.Provider.Name).Validate(kind.Mode, kind.Type, value)))
}

// content evaluates a block to an object of its schema's type, with marks.
func (s scope) content(c *config.Content, of owner) (cty.Value, bool) {
	parts, ok := c.Schema.Empty(), true
	for _, argument := range config.Sorted(c.Arguments) {
		if value, valid := s.argument(argument, c.Schema.Attributes[argument.Name], of); valid {
			parts[argument.Name] = value
		} else {
			ok = false
		}
	}
	for _, name := range c.Schema.Names() {
		written, nested := c.BlocksOf(name), c.Schema.Blocks[name]
		if len(written) == 0 && nested == nil {
			continue
		}
		value, valid := s.blocks(name, written, nested, of)
		if value != cty.NilVal {
			parts[name] = value
		}
		ok = ok && valid
	}
	if !ok {
		return cty.NilVal, false
	}
	var diags hcl.Diagnostics
	for _, name := range c.Written() {
		if attribute, isAttribute := c.Schema.Attributes[name]; isAttribute {
			diags = append(diags, checkArgument(name, attribute, parts[name], c.Locate(cty.GetAttrPath(name), nil), of)...)
		}
	}
	return cty.ObjectVal(parts), s.add(diag.With(of.address, diags))
}

func (s scope) argument(argument *hcl.Attribute, attribute plugin.Attribute, of owner) (cty.Value, bool) {
	value, ok := s.eval(argument.Expr)
	value, err := convert.Convert(value, attribute.Type)
	switch {
	case !ok:
		return cty.NilVal, false
	case err != nil:
		return cty.NilVal, s.fail(argument.Expr.Range(), "Incorrect attribute value type", "%s does not fit: %v.", argument.Name, err)
	case !of.ephemeral && !attribute.WriteOnly && marks.IsEphemeral(value):
		return cty.NilVal, s.add(diag.With(of.address, s.ephemeralStored(argument.Expr, argument.Name)))
	}
	return value, s.storable(value, argument.Expr)
}

func (s scope) ephemeralStored(expr hcl.Expression, name string) hcl.Diagnostics {
	return diag.Error(expr.Range().Ptr(), s.Dialect.Pick("Ephemeral value used in non-ephemeral context", "Invalid use of ephemeral value"),
		"%s is kept in the state, so it cannot take an ephemeral value. Provider blocks, provisioners and write-only arguments can.", name)
}

func checkArgument(name string, attribute plugin.Attribute, value cty.Value, at *hcl.Range, of owner) hcl.Diagnostics {
	switch {
	case value.IsNull() && attribute.Required:
		return diag.Error(at, of.headline("Missing Configuration for Required Attribute", "Missing required argument"), "%s must not be null.", name)
	case value.IsNull():
	case !attribute.Settable():
		summary := of.headline("Invalid Configuration for Read-Only Attribute", "Value for unconfigurable attribute")
		if of.builtIn {
			summary = `"` + name + `" attribute is read-only`
		}
		return diag.Error(at, summary, "The provider sets %s. Remove this line.", name)
	case attribute.Deprecated != "":
		return diag.Warning(at, of.headline("Attribute Deprecated", "Argument is deprecated"), "%s", attribute.Deprecated)
	}
	return nil
}

// blocks evaluates the blocks of one type. Nested is nil if they stand for an attribute, which has no value if they make no block.
func (s scope) blocks(name string, written []*config.Block, nested *plugin.Nested, of owner) (cty.Value, bool) {
	var values []cty.Value
	known, ok := true, true
	for _, b := range written {
		inner := of
		inner.at = b.Range
		if b.Schema.Deprecated != "" {
			s.add(diag.With(of.address, diag.Warning(&b.Range, of.headline("Block Deprecated", "Argument is deprecated"), "%s", b.Schema.Deprecated)))
		}
		scopes, marked, counted, valid := s.iterate(b, of)
		known, ok = known && counted, ok && valid
		for _, each := range scopes {
			value, valid := each.content(&b.Content, inner)
			if !valid {
				return cty.NilVal, false
			}
			values = append(values, value.WithMarks(marked))
		}
	}
	if nested == nil && known && len(values) == 0 {
		return cty.NilVal, ok
	}
	if nested == nil {
		nested = written[0].Nested
	}
	switch last := len(written) - 1; {
	case !ok:
		return cty.NilVal, false
	case !known:
		return cty.UnknownVal(nested.ValueType()), true
	case nested.Nesting == plugin.Single && len(values) > 1:
		return cty.NilVal, s.fail(written[last].Range, "Duplicate "+name+" block", "There can be one %s block here.", name)
	case nested.Max > 0 && len(values) > nested.Max:
		return cty.NilVal, s.fail(written[min(nested.Max, last)].Range, "Too many "+name+" blocks", "There can be at most %d here.", nested.Max)
	case len(values) < nested.Min:
		return cty.NilVal, s.fail(of.at, "Insufficient "+name+" blocks", "There must be at least %d here.", nested.Min)
	}
	return nested.Gather(values), true
}

// iterate returns a scope for each block that a written one makes, and the marks of its for_each.
// If their number is not known there is one scope, with an unknown iterator, so that the content is still checked.
func (s scope) iterate(b *config.Block, of owner) (scopes []scope, marked cty.ValueMarks, known, ok bool) {
	if b.ForEach == nil {
		return []scope{s}, nil, true, true
	}
	collection, ok := s.eval(b.ForEach)
	collection, marked = collection.Unmark()
	with := func(key, value cty.Value) scope {
		each := s
		each.iterators = map[string]cty.Value{}
		maps.Copy(each.iterators, s.iterators)
		each.iterators[b.Iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}).WithMarks(marked)
		return each
	}
	switch t := collection.Type(); {
	case !ok:
		return nil, nil, true, false
	case marked.Has(marks.Ephemeral) && !of.ephemeral:
		return nil, nil, true, s.add(s.ephemeralStored(b.ForEach, b.Type))
	case collection.IsNull():
		return nil, nil, true, s.fail(b.ForEach.Range(), "Invalid dynamic for_each value", "for_each is null. For no blocks, give [].")
	case t != cty.DynamicPseudoType && !collection.CanIterateElements():
		return nil, nil, true, s.fail(b.ForEach.Range(), "Invalid dynamic for_each value", "for_each must be a list, a set or a map, but is a %s.", t.FriendlyName())
	case !collection.IsKnown():
		return []scope{with(cty.DynamicVal, cty.DynamicVal)}, marked, false, true
	}
	for key, value := range collection.Elements() {
		scopes = append(scopes, with(key, value))
	}
	return scopes, marked, true, true
}

// storable checks that the state could hold a value: JSON has no infinity.
func (s scope) storable(value cty.Value, expr hcl.Expression) bool {
	for _, part := range cty.DeepValues(marks.Strip(value)) {
		if part.Type() == cty.Number && part.IsKnown() && !part.IsNull() && part.AsBigFloat().IsInf() {
			return s.fail(expr.Range(), "Value cannot be stored", "This holds an infinite number. Look for a division by zero.")
		}
	}
	return true
}
