package engine

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// decodeResource holds a block against its type's schema. The type is nil if there is none.
func decodeResource(m *config.Module, r *config.Resource) (*providers.Type, hcl.Attributes, hcl.Diagnostics) {
	schema, real := providers.Find(r.Addr)
	if schema == nil && real {
		return nil, nil, diag.Unsupported(&r.TypeRange, "the data source "+r.Addr.Type, "")
	}
	if provider := m.ProviderName(r.Provider); schema == nil || provider != r.Addr.Provider() {
		summary := "Invalid resource type"
		if r.Addr.Data {
			summary = "Invalid data source"
		}
		return nil, nil, diag.Error(&r.TypeRange, summary, "The provider %s has no %q.%s", provider, r.Addr.Type, suggest.Hint(r.Addr.Type, providers.Names(r.Addr.Data)))
	}
	body := &hcl.BodySchema{}
	for _, name := range schema.Names() {
		body.Attributes = append(body.Attributes, hcl.AttributeSchema{Name: name, Required: schema.Attributes[name].Required})
	}
	content, diags := r.Body.Content(body)
	if strings.Contains(r.Provider, ".") && m.Parent == nil && m.Providers[r.Provider] == nil {
		diags = append(diags, diag.Error(&r.Range, "Provider configuration not present", "No provider block has the name and alias %s.", r.Provider)...)
	}
	for _, ignored := range r.IgnoreChanges {
		name := stepName(ignored[0])
		if attribute, ok := schema.Attributes[name]; !ok {
			diags = append(diags, noSuchAttribute(ignored.SourceRange(), r.Addr, name, schema)...)
		} else if !attribute.Optional && !attribute.Required {
			diags = append(diags, diag.Warning(&r.TypeRange, "Redundant ignore_changes element", "The provider alone sets %s, so there is no change of yours to ignore.", name)...)
		}
	}
	return schema, content.Attributes, diags
}

// stepName returns the name or key in a step of a traversal.
func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if key, err := convert.Convert(step.Key, cty.String); err == nil && key.IsKnown() && !key.IsNull() {
			return key.AsString()
		}
	}
	return ""
}

func noSuchAttribute(at hcl.Range, resource addrs.Resource, name string, schema *providers.Type) hcl.Diagnostics {
	hint := suggest.Hint(name, schema.Names())
	if hint == "" {
		hint = " It has " + strings.Join(schema.Names(), ", ") + "."
	}
	return diag.Error(&at, "Unsupported attribute", "A %s has no attribute %q.%s", resource.Type, name, hint)
}

// checkCall holds the arguments of a module block against the module's variables.
func checkCall(m *config.Module) (diags hcl.Diagnostics) {
	for _, variable := range config.Sorted(m.Variables) {
		if variable.Required() && m.Call.Arguments[variable.Name] == nil {
			diags = append(diags, diag.Error(&m.Call.Range, "Missing required argument", "The module's variable %q has no default, so this block must set it.", variable.Name)...)
		}
	}
	for _, argument := range config.Sorted(m.Call.Arguments) {
		if variable := m.Variables[argument.Name]; variable == nil {
			diags = append(diags, diag.Error(&argument.NameRange, "Unsupported argument", "The module in %s declares no variable %q.%s",
				m.Dir, argument.Name, suggest.Hint(argument.Name, config.Names(m.Variables)))...)
		} else if variable.Deprecated != "" {
			diags = append(diags, diag.Warning(argument.Expr.Range().Ptr(), "Variable marked as deprecated by the module author", "%s", variable.Deprecated)...)
		}
	}
	return diags
}

// arguments evaluates a resource's arguments. It returns them unmarked, with the paths that are sensitive.
func (s scope) arguments(n *Node) (object providers.Object, sensitive []cty.Path, ok bool) {
	object, ok = n.schema.Blank(), true
	for _, argument := range config.Sorted(n.arguments) {
		attribute := n.schema.Attributes[argument.Name]
		value, valid := s.eval(argument.Expr)
		value, err := convert.Convert(value, attribute.Type)
		if err != nil {
			valid = s.fail(argument.Expr.Range(), "Incorrect attribute value type", "%s does not fit: %v.", argument.Name, err)
		}
		valid = valid && s.storable(value, argument.Expr)
		ok = ok && valid
		if valid {
			object[argument.Name] = value
		}
	}
	if !ok {
		return nil, nil, false
	}
	for _, argument := range config.Sorted(n.arguments) {
		attribute, at, null := n.schema.Attributes[argument.Name], argument.Expr.Range(), object[argument.Name].IsNull()
		switch {
		case null && attribute.Required:
			ok = s.fail(at, "Missing Configuration for Required Attribute", "%s must not be null.", argument.Name)
		case null:
		case !attribute.Required && !attribute.Optional:
			summary := "Invalid Configuration for Read-Only Attribute"
			if n.Resource.Addr.Provider() == "terraform" {
				summary = `"` + argument.Name + `" attribute is read-only`
			}
			ok = s.fail(at, summary, "The provider sets %s. Remove this line.", argument.Name)
		case attribute.Deprecated != "":
			s.add(diag.Warning(&at, "Attribute Deprecated", "%s", attribute.Deprecated))
		}
	}
	if n.schema.Deprecated != "" {
		s.add(diag.Warning(&n.Resource.Range, "Deprecated", "%s", n.schema.Deprecated))
	}
	bare, sensitive := marks.Split(object.Value())
	object = bare.AsValueMap()
	if ok && n.schema.Validate != nil {
		ok = s.add(providerError(n, n.schema.Validate(object)))
	}
	return object, sensitive, ok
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

// providerError places a provider's complaint, if there is one, in the node, if there is one.
func providerError(n *Node, err *providers.Error) hcl.Diagnostics {
	if err == nil {
		return nil
	}
	var at *hcl.Range
	if n != nil {
		at = &n.Resource.Range
		if n.arguments[err.Attribute] != nil {
			at = n.arguments[err.Attribute].Expr.Range().Ptr()
		}
	}
	diags := diag.Error(at, err.Summary, "%s", err.Detail)
	if err.Summary == providers.RemoteBackend {
		return diag.As(diag.Lacking, diags)
	}
	return append(diags, providerError(n, err.Next)...)
}

// marked returns an object's value with the paths marked, and the attributes that are always sensitive.
func marked(schema *providers.Type, object providers.Object, sensitive []cty.Path) cty.Value {
	return withSchemaMarks(schema, marks.Apply(object.Value(), sensitive))
}

func withSchemaMarks(schema *providers.Type, value cty.Value) cty.Value {
	attributes := value.AsValueMap()
	for name, attribute := range schema.Attributes {
		if attribute.Sensitive {
			attributes[name] = attributes[name].Mark(marks.Sensitive)
		}
	}
	return cty.ObjectVal(attributes)
}

func unmarked(value cty.Value) providers.Object { return marks.Strip(value).AsValueMap() }

// ValueOf decodes an object of the state.
func ValueOf(object states.Object) (cty.Value, hcl.Diagnostics) {
	schema, _ := providers.Find(object.Addr.Resource)
	if schema == nil {
		return cty.NilVal, diag.Unsupported(nil, "the resource type "+object.Addr.Resource.Type, fmt.Sprintf("The state holds %s.", object.Addr))
	}
	value, err := object.Value(schema.ObjectType())
	if err != nil {
		return cty.NilVal, diag.Error(nil, "Unable to Read Previously Saved State for UpgradeResourceState", "The state is damaged: %v. Restore it from its backup.", err)
	}
	return withSchemaMarks(schema, value), nil
}

// idOf returns the id that status lines show.
func idOf(value cty.Value) string {
	if value.IsNull() || !value.Type().HasAttribute("id") {
		return ""
	}
	if id := value.GetAttr("id"); id.IsKnown() && !id.IsMarked() && !id.IsNull() {
		return id.AsString()
	}
	return ""
}
