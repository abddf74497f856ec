package engine

import (
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/marks"
)

func (s scope) input(v *config.Variable) bool {
	value, at := v.Default, v.Range
	if expr := givenFor(s.module.config, v.Name); expr != nil {
		var ok bool
		if value, ok = s.module.caller.eval(expr); !ok {
			return false
		}
		at = expr.Range()
	} else if given, ok := s.variables[v.Name]; ok && s.module.config.Parent == nil {
		value = given.Value
		if s.GivenAt[v.Name].Filename != "" {
			at = s.GivenAt[v.Name]
		}
	} else if s.module.config.Parent == nil && s.phase == validating || v.Required() {
		value = cty.DynamicVal
	}
	value, diags := v.Accept(value, &at)
	if !s.add(diags) {
		return false
	}
	if v.Sensitive {
		value = value.Mark(marks.Sensitive)
	}
	s.module.values["var."+v.Name] = value
	return true
}

func (s scope) validateVariable(v *config.Variable) bool {
	name := "var." + v.Name
	ok := s.conditions(subject{kind: "var", name: name, summary: "Invalid value for variable", variable: v}, v.Validations)
	if s.phase == validating {
		// Whether a module is valid does not depend on what one caller gives it.
		s.module.values[name] = cty.UnknownVal(v.Type.WithoutOptionalAttributesDeep())
		if v.Sensitive {
			s.module.values[name] = s.module.values[name].Mark(marks.Sensitive)
		}
	}
	return ok
}
