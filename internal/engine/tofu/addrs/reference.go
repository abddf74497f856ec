package addrs

import (
	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
)

// Reference is a name used in an expression.
type Reference struct {
	// Root is var, local, module, count, each, path, terraform, tofu or self; it is empty for a resource.
	Root     string
	Name     string // what follows Root
	Resource Resource
	Key      Key           // of a resource or module, when it is written as a literal
	Rest     hcl.Traversal // the attributes and indexes after that
	Range    hcl.Range
}

// Attribute returns the first step of Rest if that is a name: a resource's attribute or a module's output.
func (r Reference) Attribute() string {
	rest := cursor(r.Rest)
	return rest.name()
}

// Subject returns what is referred to, without Key and Rest.
func (r Reference) Subject() string {
	switch r.Root {
	case "":
		return r.Resource.String()
	case "self":
		return r.Root
	}
	return r.Root + "." + r.Name
}

// ParseReference finds what a traversal refers to.
func ParseReference(traversal hcl.Traversal) (Reference, hcl.Diagnostics) {
	rest := cursor(traversal)
	ref := Reference{Range: traversal.SourceRange()}
	switch word := rest.name(); word {
	case "self":
		ref.Root = word
	case "var", "local", "module", "count", "each", "path", "terraform", "tofu":
		ref.Root, ref.Name = word, rest.name()
		if ref.Name == "" {
			return ref, diag.Error(&ref.Range, "Invalid reference", "%q cannot stand alone: follow it with a dot and a name.", word)
		}
		if word == "module" {
			ref.Key = rest.key()
		}
	default:
		if mode, explicit := ModeOf(word); explicit {
			ref.Resource.Mode, word = mode, rest.name()
		}
		ref.Resource.Type, ref.Resource.Name = word, rest.name()
		if ref.Resource.Name == "" {
			return ref, diag.Error(&ref.Range, "Invalid reference",
				"A bare word is read as a resource type, which needs a name after it. Text goes in double quotes; a variable is var.NAME, a local value local.NAME and a data source data.TYPE.NAME.")
		}
		ref.Key = rest.key()
	}
	ref.Rest = hcl.Traversal(rest)
	if len(rest) > 0 {
		ref.Range = traversal[:len(traversal)-len(rest)].SourceRange()
	}
	return ref, nil
}

// References returns the well-formed references of the expressions, any of which may be nil.
func References(expressions ...hcl.Expression) []Reference {
	var refs []Reference
	for _, expression := range expressions {
		if expression == nil {
			continue
		}
		for _, traversal := range expression.Variables() {
			if ref, diags := ParseReference(traversal); !diags.HasErrors() {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}
