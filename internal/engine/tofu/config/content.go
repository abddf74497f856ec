package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/plugin"
)

// Content is a block's body, held against a provider's schema. Its expressions are not yet evaluated.
type Content struct {
	Schema    *plugin.Block
	Arguments hcl.Attributes
	Blocks    []*Block // in the order written
}

// Block is a nested block, or a dynamic block that stands for any number of them.
type Block struct {
	Content
	Type    string
	Nested  *plugin.Nested
	ForEach hcl.Expression // nil unless it is dynamic
	// Iterator is the name by which a dynamic block's content refers to the current element.
	Iterator string
	Range    hcl.Range
}

// Decode holds a body against a schema. What fits is returned even after an error.
func Decode(body hcl.Body, schema *plugin.Block) (*Content, hcl.Diagnostics) {
	content, diags := decodeContent(body, schema, nil)
	return &content, diags
}

func decodeContent(body hcl.Body, block *plugin.Block, iterators []string) (Content, hcl.Diagnostics) {
	nested := maps.Clone(block.Blocks)
	s := &hcl.BodySchema{}
	for _, name := range block.AttributeNames() {
		attribute := block.Attributes[name]
		if asBlocks := attributeAsBlocks(attribute.Type); asBlocks != nil && writtenAsBlocks(body, name) {
			if nested == nil {
				nested = map[string]*plugin.Nested{}
			}
			nested[name] = asBlocks
			continue
		}
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name, Required: attribute.Required})
	}
	for _, name := range Names(nested) {
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: name})
	}
	s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: "dynamic", LabelNames: []string{"type"}})
	found, diags := body.Content(s)
	content := Content{Schema: block, Arguments: found.Attributes}
	for _, argument := range content.Arguments {
		argument.Expr = Hiding(argument.Expr, iterators)
	}
	for _, written := range found.Blocks {
		b, more := decodeBlock(written, nested, iterators)
		diags = append(diags, more...)
		if b != nil {
			content.Blocks = append(content.Blocks, b)
		}
	}
	return content, diags
}

func decodeBlock(written *hcl.Block, nested map[string]*plugin.Nested, iterators []string) (*Block, hcl.Diagnostics) {
	b, body := &Block{Type: written.Type, Range: written.DefRange}, written.Body
	if written.Type == "dynamic" {
		b.Type, b.Iterator = written.Labels[0], written.Labels[0]
		if nested[b.Type] == nil {
			return nil, diag.Error(&written.LabelRanges[0], "Unsupported block type", "There are no %q blocks here for dynamic to make.%s", b.Type, suggest.Hint(b.Type, Names(nested)))
		}
		dynamic, diags := body.Content(schema("for_each! iterator", "content"))
		switch {
		case diags.HasErrors():
			return nil, diags
		case len(dynamic.Blocks) == 0:
			return nil, diag.Error(&b.Range, "Missing dynamic content block", "Put the arguments of each %s in a content block.", b.Type)
		case len(dynamic.Blocks) > 1:
			return nil, diag.Error(&dynamic.Blocks[1].DefRange, "Extraneous dynamic content block", "A dynamic block has one content block.")
		}
		if iterator := dynamic.Attributes["iterator"]; iterator != nil {
			b.Iterator = hcl.ExprAsKeyword(iterator.Expr)
			if b.Iterator == "" {
				return nil, diag.Error(iterator.Expr.Range().Ptr(), "Invalid expression", "iterator takes one name, without quotes.")
			}
		}
		b.ForEach, body = Hiding(dynamic.Attributes["for_each"].Expr, iterators), dynamic.Blocks[0].Body
		iterators = append(slices.Clip(iterators), b.Iterator)
	}
	var diags hcl.Diagnostics
	b.Nested = nested[b.Type]
	b.Content, diags = decodeContent(body, &b.Nested.Block, iterators)
	return b, diags
}

// attributeAsBlocks returns the blocks that may be written for a list or set of objects, and nil for any other type.
func attributeAsBlocks(t cty.Type) *plugin.Nested {
	if !t.IsListType() && !t.IsSetType() || !t.ElementType().IsObjectType() {
		return nil
	}
	nested := &plugin.Nested{Nesting: plugin.List, Block: plugin.Block{Attributes: map[string]plugin.Attribute{}}}
	if t.IsSetType() {
		nested.Nesting = plugin.Set
	}
	for name, attributeType := range t.ElementType().AttributeTypes() {
		nested.Attributes[name] = plugin.Attribute{Type: attributeType, Optional: true}
	}
	return nested
}

// writtenAsBlocks is false for JSON, where an argument and a block look alike.
func writtenAsBlocks(body hcl.Body, name string) bool {
	native, ok := body.(*hclsyntax.Body)
	return ok && slices.ContainsFunc(native.Blocks, func(b *hclsyntax.Block) bool {
		return b.Type == name || b.Type == "dynamic" && slices.Equal(b.Labels, []string{name})
	})
}

// Hiding returns an expression whose references leave out some names, which the caller gives values itself:
// the iterators of the dynamic blocks around it, say.
func Hiding(expr hcl.Expression, names []string) hcl.Expression {
	if names == nil {
		return expr
	}
	return hiding{expr, names}
}

type hiding struct {
	hcl.Expression
	names []string
}

func (e hiding) Variables() []hcl.Traversal {
	return slices.DeleteFunc(e.Expression.Variables(), func(t hcl.Traversal) bool { return slices.Contains(e.names, t.RootName()) })
}

// Expressions returns every expression in the content, at any depth.
func (c *Content) Expressions() (expressions []hcl.Expression) {
	for _, name := range c.Written() {
		expressions = append(expressions, c.ExpressionsOf(name)...)
	}
	return expressions
}

// Written returns the names of the arguments and the types of the blocks, sorted.
func (c *Content) Written() []string {
	names := slices.Collect(maps.Keys(c.Arguments))
	for _, b := range c.Blocks {
		names = append(names, b.Type)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ExpressionsOf returns the expression of an argument, or those in the blocks of a type.
func (c *Content) ExpressionsOf(name string) (expressions []hcl.Expression) {
	if argument := c.Arguments[name]; argument != nil {
		return []hcl.Expression{argument.Expr}
	}
	for _, b := range c.BlocksOf(name) {
		if b.ForEach != nil {
			expressions = append(expressions, b.ForEach)
		}
		expressions = append(expressions, b.Expressions()...)
	}
	return expressions
}

// BlocksOf returns the blocks of a type.
func (c *Content) BlocksOf(name string) []*Block {
	return slices.DeleteFunc(slices.Clone(c.Blocks), func(b *Block) bool { return b.Type != name })
}

// Locate returns the place of the argument or block that is nearest to a path, or else the place given.
func (c *Content) Locate(path cty.Path, at *hcl.Range) *hcl.Range {
	if len(path) == 0 {
		return at
	}
	step, _ := path[0].(cty.GetAttrStep)
	if argument := c.Arguments[step.Name]; argument != nil {
		return argument.Expr.Range().Ptr()
	}
	blocks, rest := c.BlocksOf(step.Name), path[1:]
	if len(blocks) == 0 {
		return at
	}
	chosen := blocks[0]
	if len(rest) > 0 {
		if index, ok := rest[0].(cty.IndexStep); ok {
			key, _ := addrs.KeyOf(index.Key)
			chosen, rest = blocks[min(key.Index, len(blocks)-1)], rest[1:]
		}
	}
	return chosen.Locate(rest, &chosen.Range)
}
