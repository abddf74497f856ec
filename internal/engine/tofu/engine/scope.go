package engine

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/funcs"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/providers"
)

// scope is the place in which an expression is evaluated. Unset values are not available there.
type scope struct {
	*walk
	module *module
	within *config.Resource

	key                       addrs.Key
	index, eachKey, eachValue cty.Value
	self                      cty.Value
	iterators                 map[string]cty.Value // of the dynamic blocks around the expression
	inCheck                   string               // the check block whose asserts are evaluated
	// late is set in conditions and provisioners, where a resource may name itself.
	late bool
}

// eval returns the value of an expression, or an unknown value and false.
func (s scope) eval(expr hcl.Expression) (cty.Value, bool) {
	context, ok := s.context(expr)
	if !ok {
		return cty.DynamicVal, false
	}
	s.Busy.Store(expr.Range().Ptr())
	value, diags := expr.Value(context)
	for i, d := range diags {
		diags[i] = s.clarify(d)
	}
	if !s.add(diags) {
		return cty.DynamicVal, false
	}
	return value, true
}

// clarify rewords the failures of a call: a function that is missing or was removed, and a library's panic at odd arguments.
func (s scope) clarify(d *hcl.Diagnostic) *hcl.Diagnostic {
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](d); ok {
		if name := call.CalledFunctionNamespace() + call.CalledFunctionName(); funcs.Lacks(name, s.Dialect) {
			return diag.Unsupported(d.Subject, "the function "+name, "")[0]
		}
		switch name := call.CalledFunctionName(); {
		case call.CalledFunctionNamespace() == funcs.TerraformProvider:
			d.Summary = s.Dialect.Pick("Function not found in provider", "Unknown provider function")
		case name == "list":
			d.Summary, d.Detail = "Error in function call", "The list function was removed in version 0.15. Write [a, b], or tolist([a, b])."
		case name == "map":
			d.Summary, d.Detail = "Error in function call", "The map function was removed in version 0.15. Write { a = b }, or tomap({ a = b })."
		}
	}
	if before, _, panicked := strings.Cut(d.Detail, "panic in function implementation"); panicked {
		d.Detail = before + "it cannot work with these arguments."
	}
	return d
}

// names is a tree of the names that an expression uses.
type names struct {
	value    cty.Value
	children map[string]*names
}

func (n *names) put(path []string, value cty.Value) {
	for _, name := range path {
		if n.children == nil {
			n.children = map[string]*names{}
		}
		if n.children[name] == nil {
			n.children[name] = &names{}
		}
		n = n.children[name]
	}
	n.value = value
}

func (n *names) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(n.children))
	for name, child := range n.children {
		values[name] = child.value
		if child.children != nil {
			values[name] = cty.ObjectVal(child.values())
		}
	}
	return values
}

// context gathers just what an expression refers to.
func (s scope) context(expr hcl.Expression) (*hcl.EvalContext, bool) {
	var used names
	ok := true
	for _, traversal := range expr.Variables() {
		ref, diags := addrs.ParseReference(traversal)
		value, valid := cty.NilVal, s.add(diags)
		if valid || ref.Root == "var" { // the real tools also call a bare var undeclared
			value, valid = s.resolve(ref)
		}
		ok = ok && valid
		if valid {
			path := strings.Split(ref.Subject(), ".")
			if traversal.RootName() == "resource" {
				path = append([]string{"resource"}, path...)
			}
			used.put(path, value)
		}
	}
	context := &hcl.EvalContext{Variables: used.values()}
	maps.Copy(context.Variables, s.iterators)
	if mayCall(expr) {
		context.Functions = s.functions()
	}
	return context, ok
}

// mayCall is false for an expression that surely calls no function.
func mayCall(expr hcl.Expression) bool {
	native, isNative := expr.(hclsyntax.Expression)
	if !isNative {
		return true
	}
	calls := false
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		_, isCall := node.(*hclsyntax.FunctionCallExpr)
		calls = calls || isCall
		return nil
	})
	return calls
}

// checkDependsOn checks the items of a depends_on.
func (s scope) checkDependsOn(items []hcl.Expression) bool {
	ok := true
	for _, item := range items {
		ref, diags := addrs.ParseReference(item.Variables()[0])
		if !s.add(diags) {
			ok = false
		} else if len(ref.Rest) > 0 && ref.Root != "module" {
			ok = s.fail(item.Range(), "Invalid depends_on reference", "depends_on takes a whole object: write %s.", ref.Subject())
		} else if _, valid := s.resolve(ref); !valid {
			ok = false
		}
	}
	return ok
}

func (s scope) resolve(ref addrs.Reference) (cty.Value, bool) {
	c := s.module.config
	undeclared := func(what string, candidates []string) (cty.Value, bool) {
		return cty.NilVal, s.fail(ref.Range, "Reference to undeclared "+what, "%s declares no %s %q.%s", describe(c), what, ref.Name, suggest.Hint(ref.Name, candidates))
	}
	available := func(value cty.Value, summary, detail string) (cty.Value, bool) {
		return value, value != cty.NilVal || s.fail(ref.Range, summary, "%s", detail)
	}
	switch ref.Subject() {
	case "count.index":
		return available(s.index, `Reference to "count" in non-counted context`, "count.index exists only in a block that has count.")
	case "each.key":
		return available(s.eachKey, `Reference to "each" in context without for_each`, "each exists only in a block that has for_each.")
	case "each.value":
		return available(s.eachValue, "each.value cannot be used in this context", "each exists only in a block that has for_each.")
	case "self":
		return available(s.self, `Invalid "self" reference`, "self exists only in provisioner and postcondition blocks.")
	case "path.module":
		return cty.StringVal(c.Dir), true
	case "path.root":
		return cty.StringVal("."), true
	case "path.cwd":
		return cty.StringVal(filepath.ToSlash(s.StartDir)), true
	case "terraform.workspace", s.Dialect.Command + ".workspace":
		return cty.StringVal(s.Workspace), true
	case "terraform.applying", s.Dialect.Command + ".applying":
		return cty.BoolVal(s.phase == applying).Mark(marks.Ephemeral), true
	}
	switch ref.Root {
	case "":
		return s.resolveResource(ref)
	case "var":
		if c.Variables[ref.Name] == nil {
			return undeclared("input variable", config.Names(c.Variables))
		}
	case "local":
		if c.Locals[ref.Name] == nil {
			return undeclared("local value", config.Names(c.Locals))
		}
	case "module":
		if c.Calls[ref.Name] == nil {
			return undeclared("module", config.Names(c.Calls))
		}
		if output := c.Calls[ref.Name].Module.Outputs[ref.Attribute()]; output != nil && output.Deprecated != "" && s.phase == planning {
			s.add(diag.As(diag.Quoted, diag.Warning(&ref.Range, s.Dialect.Pick("Value derived from a deprecated source", "Deprecated value used"), "%s", output.Deprecated)))
		}
		return s.callValue(c.Calls[ref.Name]), true
	default:
		return cty.NilVal, s.fail(ref.Range, `Invalid "`+ref.Root+`" attribute`,
			"There is no %s. There are count.index, each.key, each.value, path.module, path.root, path.cwd, terraform.workspace and terraform.applying.", ref.Subject())
	}
	return s.module.value(ref.Subject()), true
}

func describe(c *config.Module) string {
	if c.Parent == nil {
		return "The root module"
	}
	return c.Addr.String()
}

// value returns something of the module's, which is unknown until its node has been visited.
func (m *module) value(name string) cty.Value {
	if value, ok := m.values[name]; ok {
		return value
	}
	return cty.DynamicVal
}

func (s scope) resolveResource(ref addrs.Reference) (cty.Value, bool) {
	c, name := s.module.config, ref.Subject()
	r := c.Resources[name]
	if r == nil {
		hint := suggest.Hint(name, config.Names(c.Resources))
		if c.Resources["data."+name] != nil {
			hint = " Did you mean data." + name + "?"
		} else if like := suggest.Closest(ref.Resource.Type, []string{"var", "local", "module"}); hint == "" && like != "" {
			hint = " Did you mean " + like + "." + ref.Resource.Name + "?"
		}
		return cty.NilVal, s.fail(ref.Range, "Reference to undeclared resource", "%s declares no %s.%s", describe(c), name, hint)
	}
	schema, attribute := providers.Schema(r.Addr), ref.Attribute()
	if schema == nil { // its block has been reported
		return cty.DynamicVal, true
	}
	if advice := schema.Attributes[attribute].Deprecated; advice != "" && s.phase != applying {
		s.add(diag.Warning(ref.Rest[0].SourceRange().Ptr(), s.Dialect.Pick("Deprecated attribute", "Deprecated value used"), "%s.%s is deprecated. %s", name, attribute, advice))
	}
	switch repeated, keyed := r.KeyKind() != addrs.Single, ref.Key.Kind != addrs.Single; {
	case r.Check != "" && r.Check != s.inCheck && r != s.within:
		return cty.NilVal, s.fail(ref.Range, "Reference to scoped resource", "%s is inside check %q, and can be used only there.", name, r.Check)
	case r == s.within && !s.late && s.phase != validating:
		return cty.NilVal, s.fail(ref.Range, "Self-referential block", "The arguments of %s cannot use its own attributes, which do not exist yet.", name)
	case repeated && !keyed && attribute != "":
		return cty.NilVal, s.fail(ref.Range, "Missing resource instance key",
			"%s has count or for_each, so say which instance: %[1]s[KEY].%s. A for expression visits them all.", name, attribute)
	case !repeated && keyed:
		return cty.NilVal, s.fail(ref.Range, "Unexpected resource instance key", "%s has neither count nor for_each. Remove the brackets.", name)
	case attribute == "count":
		return cty.NilVal, s.fail(ref.Range, "Invalid resource count attribute", "Write length(%s).", name)
	case attribute != "" && !schema.Has(attribute):
		return cty.NilVal, s.add(noSuchAttribute(ref.Rest[0].SourceRange(), r.Addr, attribute, schema))
	case r == s.within && !repeated && s.self != cty.NilVal:
		return s.self, true
	case r.Addr.Mode == addrs.Ephemeral:
		return s.module.value(name).Mark(marks.Ephemeral), true
	}
	return s.module.value(name), true
}

// callValue returns the outputs of a module call.
func (s scope) callValue(call *config.Call) cty.Value {
	children, expanded := s.module.calls[call.Name]
	if !expanded {
		return cty.DynamicVal
	}
	keys, values := make([]addrs.Key, len(children)), make([]cty.Value, len(children))
	for i, child := range children {
		outputs := map[string]cty.Value{}
		for name := range call.Module.Outputs {
			outputs[name] = child.value("output." + name)
			if s.phase == validating {
				outputs[name] = cty.DynamicVal
			}
			if call.Module.Outputs[name].Ephemeral {
				outputs[name] = outputs[name].Mark(marks.Ephemeral)
			}
		}
		keys[i], values[i] = child.caller.key, cty.ObjectVal(outputs)
	}
	switch {
	case s.phase == validating && call.Count != nil:
		return cty.UnknownVal(cty.List(values[0].Type()))
	case s.phase == validating && call.ForEach != nil:
		return cty.UnknownVal(cty.Map(values[0].Type()))
	}
	return gather(call.Repetition, keys, values)
}
