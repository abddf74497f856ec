package mutate

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// breakHCL drops each block and attribute, and changes each literal.
func breakHCL(text string) []edit {
	body := parseHCL(text)
	if body == nil {
		return breakText(text)
	}
	return breakBody(text, body)
}

func breakBody(text string, body *hclsyntax.Body) []edit {
	var edits []edit
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if name == "description" || name == "error_message" {
			continue
		}
		attribute := body.Attributes[name]
		edits = append(edits, dropRange(text, attribute.Range(), name))
		_ = hclsyntax.VisitAll(attribute.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if literal, found := node.(*hclsyntax.LiteralValueExpr); found {
				if old := sourceOf(text, literal.Range()); strings.TrimSpace(strings.TrimSuffix(old, `\n`)) != "" && old != "null" {
					edits = append(edits, change(literal.Range().Start.Byte, old, another(old)))
				}
			}
			return nil
		})
	}
	for _, block := range body.Blocks {
		edits = append(edits, dropRange(text, block.Range(), strings.TrimSpace(block.Type+" "+strings.Join(block.Labels, "."))))
		if block.Type != "terraform" {
			edits = append(edits, breakBody(text, block.Body)...)
		}
	}
	return edits
}

// dropRange takes the range's lines with it, unless it shares one with its block's header.
func dropRange(text string, place hcl.Range, what string) edit {
	e := dropLines(text, place.Start.Byte, place.End.Byte, what)
	if strings.TrimSpace(text[e.start:place.Start.Byte]) != "" {
		e.start, e.end = place.Start.Byte, place.End.Byte
	}
	return e
}

// parseHCL returns nil for a text with errors.
func parseHCL(text string) *hclsyntax.Body {
	file, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return file.Body.(*hclsyntax.Body)
}

func sourceOf(text string, place hcl.Range) string { return text[place.Start.Byte:place.End.Byte] }

// reverseBlocks writes a configuration's blocks from last to first.
func reverseBlocks(text string) string {
	body := parseHCL(text)
	if body == nil || len(body.Blocks) < 2 || len(body.Attributes) > 0 {
		return text
	}
	var blocks []string
	for _, block := range slices.Backward(body.Blocks) {
		blocks = append(blocks, sourceOf(text, block.Range())+"\n")
	}
	return strings.Join(blocks, "\n")
}
