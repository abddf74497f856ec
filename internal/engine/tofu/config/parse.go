package config

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/funcs"
)

const maxNesting = 2000

func (l *Loader) parseFile(name string) (*hcl.File, hcl.Diagnostics) {
	data, ok := l.Snapshot[name]
	if !ok {
		var err error
		if data, err = files.Read(name); err != nil {
			return nil, diag.Error(nil, "Failed to read file", "%v.", err)
		}
	}
	return l.Parse(name, data)
}

// Parse parses a file in the native syntax, or in JSON if its name ends so.
func (l *Loader) Parse(name string, data []byte) (file *hcl.File, diags hcl.Diagnostics) {
	start := &hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return nil, diag.Error(start, "Invalid character encoding", "%s is saved as UTF-16. Save it as UTF-8.", name)
	case bytes.Contains(data, []byte("\r")) && !bytes.Contains(data, []byte("\n")):
		// Otherwise a first line that is a comment would silently swallow the file.
		return nil, diag.Error(start, "Invalid character", "The lines of %s end in a carriage return alone. Save it with LF or CRLF line ends.", name)
	case nesting(data) > maxNesting:
		return nil, diag.Error(start, "Nesting too deep", "%s opens more than %d brackets inside one another.", name, maxNesting)
	case strings.HasSuffix(name, ".json"):
		file, diags = hcljson.Parse(data, name)
	default:
		file, diags = hclsyntax.ParseConfig(data, name, hcl.InitialPos)
		if body, ok := file.Body.(*hclsyntax.Body); ok && !diags.HasErrors() {
			diags = append(diags, l.refuseFunctions(body)...)
		}
	}
	for _, d := range diags {
		if !diag.Is(d, diag.Lacking) {
			_ = diag.As(diag.Syntax, hcl.Diagnostics{d}) // marks it in place
		}
		if d.Summary == "Invalid character" && d.Subject != nil {
			if r, _ := utf8.DecodeRune(d.Subject.SliceBytes(data)); r > '~' && r != utf8.RuneError {
				d.Detail += fmt.Sprintf(" It is %#U, as pasted text or an input method leaves: type the plain ASCII one.", r)
			}
		}
	}
	l.Files[name] = file
	return file, diags
}

// ParseExpression parses an expression that is in no file. Its name should be in angle brackets.
func (l *Loader) ParseExpression(name, text string) (hcl.Expression, hcl.Diagnostics) {
	if nesting([]byte(text)) > maxNesting {
		return nil, diag.Error(nil, "Nesting too deep", "%s opens more than %d brackets inside one another.", name, maxNesting)
	}
	l.Files[name] = &hcl.File{Bytes: []byte(text)}
	expr, diags := hclsyntax.ParseExpression([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return expr, l.refuseFunctions(expr)
}

// refuseFunctions finds the calls of functions that the engine lacks, before try or can could hide the failure.
func (l *Loader) refuseFunctions(node hclsyntax.Node) hcl.Diagnostics {
	return hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && funcs.Lacks(call.Name, l.Dialect) {
			return diag.Unsupported(&call.NameRange, "the function "+call.Name, "")
		}
		return nil
	})
}

// undeclaredFunctions finds the calls of a provider's functions in a module that does not require the provider.
func (l *Loader) undeclaredFunctions(m *Module, file *hcl.File) hcl.Diagnostics {
	if file == nil || !bytes.Contains(file.Bytes, []byte("provider::")) {
		return nil
	}
	body, native := file.Body.(*hclsyntax.Body)
	if !native {
		return nil
	}
	return hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if parts := strings.Split(call.Name, "::"); len(parts) > 2 && parts[0] == "provider" && m.Requirements[parts[1]] == nil {
				return diag.Error(&call.NameRange, l.Dialect.Pick("Unknown function provider", "Unknown provider function"), "To call its functions, name %s in this module's required_providers.", parts[1])
			}
		}
		return nil
	})
}

// nesting estimates how deep the parser would recurse.
func nesting(data []byte) (deepest int) {
	depth := 0
	for _, b := range data {
		switch b {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}
