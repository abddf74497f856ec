package plugin

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Schema describes a resource type, a data source or an ephemeral resource type.
type Schema struct {
	Version int
	Block
	// SDK marks a type that the real provider builds with the older plugin SDK. Its headlines for missing,
	// read-only and deprecated arguments differ, and ignore_changes also undoes what its Plan changes.
	SDK bool
}

// Block is the content of a block, as `providers schema -json` has it. The engine never changes one.
type Block struct {
	Attributes map[string]Attribute
	Blocks     map[string]*Nested
	Deprecated string // the advice; empty if it is not deprecated
}

// Attribute is one argument or result. One that is a list or set of objects may also be written as blocks.
type Attribute struct {
	Type       cty.Type
	Required   bool
	Optional   bool
	Computed   bool
	Sensitive  bool
	WriteOnly  bool // it is in Change.Config alone, and may be ephemeral
	Deprecated string
}

// Settable reports whether a configuration may set the attribute.
func (a Attribute) Settable() bool { return a.Required || a.Optional }

// Nesting says how the blocks of one type are gathered into a value.
type Nesting string

// The nestings.
const (
	Single Nesting = "single" // an object, or null
	List   Nesting = "list"
	Set    Nesting = "set"
)

// Nested is a type of nested block.
type Nested struct {
	Block
	Nesting  Nesting
	Min, Max int // zero means no bound
}

// AttributeNames returns the names of the attributes, sorted.
func (b *Block) AttributeNames() []string { return slices.Sorted(maps.Keys(b.Attributes)) }

// BlockNames returns the names of the nested block types, sorted.
func (b *Block) BlockNames() []string { return slices.Sorted(maps.Keys(b.Blocks)) }

// Names returns the attribute names, and then the block names.
func (b *Block) Names() []string { return append(b.AttributeNames(), b.BlockNames()...) }

// Has reports whether a name is that of an attribute or a nested block type.
func (b *Block) Has(name string) bool {
	_, isAttribute := b.Attributes[name]
	return isAttribute || b.Blocks[name] != nil
}

// ObjectType returns the type of the block's values.
func (b *Block) ObjectType() cty.Type {
	types := make(map[string]cty.Type, len(b.Attributes)+len(b.Blocks))
	for name, attribute := range b.Attributes {
		types[name] = attribute.Type
	}
	for name, nested := range b.Blocks {
		types[name] = nested.ValueType()
	}
	return cty.Object(types)
}

// Empty returns the parts of a block in which nothing is written.
func (b *Block) Empty() map[string]cty.Value {
	parts := make(map[string]cty.Value, len(b.Attributes)+len(b.Blocks))
	for name, attribute := range b.Attributes {
		parts[name] = cty.NullVal(attribute.Type)
	}
	for name, nested := range b.Blocks {
		parts[name] = nested.Gather(nil)
	}
	return parts
}

// ValueType returns the type of all the blocks together.
func (n *Nested) ValueType() cty.Type {
	switch n.Nesting {
	case List:
		return cty.List(n.ObjectType())
	case Set:
		return cty.Set(n.ObjectType())
	}
	return n.ObjectType()
}

// Gather returns the value of the blocks together.
func (n *Nested) Gather(blocks []cty.Value) cty.Value {
	switch {
	case n.Nesting == List && len(blocks) == 0:
		return cty.ListValEmpty(n.ObjectType())
	case n.Nesting == List:
		return cty.ListVal(blocks)
	case n.Nesting == Set && len(blocks) == 0:
		return cty.SetValEmpty(n.ObjectType())
	case n.Nesting == Set:
		return cty.SetVal(blocks)
	case len(blocks) == 0:
		return cty.NullVal(n.ObjectType())
	}
	return blocks[0]
}

// Each returns the blocks in a value that Gather could have made. There are none if it is null or unknown.
func (n *Nested) Each(value cty.Value) []cty.Value {
	switch {
	case value.IsNull() || !value.IsKnown():
		return nil
	case n.Nesting == Single:
		return []cty.Value{value}
	}
	return value.AsValueSlice()
}
