package engine

import (
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/marks"
)

// maxInstances bounds the resource and module instances of one configuration.
const maxInstances = 20_000

const mustBeKnown = "It must be known when the plan is made, but depends on something that is known only after apply. Work it out from variables and arguments, or apply that something first with -target."

// expand returns a scope for each instance of a block. Validation gets a single scope, with unknown keys.
// An unknown count or for_each is an error only in a plan or an apply.
func (s scope) expand(r config.Repetition) (instances []scope, known, ok bool) {
	if !s.checkDependsOn(r.DependsOn) {
		return nil, false, false
	}
	standIn := s
	switch {
	case r.Count != nil:
		instances, known, ok = s.expandCount(r.Count)
		standIn.index = cty.UnknownVal(cty.Number)
	case r.ForEach != nil:
		instances, known, ok = s.expandForEach(r.ForEach, false)
		standIn.eachKey, standIn.eachValue = cty.UnknownVal(cty.String), cty.DynamicVal
	case r.Enabled != nil:
		instances, known, ok = s.expandEnabled(r.Enabled)
	default:
		return []scope{s}, true, true
	}
	if s.phase == validating {
		return []scope{standIn}, false, ok
	}
	return instances, known, ok
}

// unknown is the outcome for a count or for_each that is not known.
func (s scope) unknown(expr hcl.Expression, summary string) ([]scope, bool, bool) {
	s.unexpanded = true
	return nil, false, s.phase == validating || s.phase == reading || s.fail(expr.Range(), summary, mustBeKnown)
}

// admit counts instances, and fails if they are too many.
func (s scope) admit(expr hcl.Expression, count int64) bool {
	if count > int64(maxInstances-s.instances) {
		return s.fail(expr.Range(), "Too many instances", "This would take the configuration past %d instances, which is labctl's limit.", maxInstances)
	}
	s.instances += int(count)
	return true
}

func (s scope) expandEnabled(expr hcl.Expression) (instances []scope, known, ok bool) {
	const summary = "Invalid enabled argument"
	value, ok := s.eval(expr)
	if !ok {
		return nil, false, false
	}
	value, err := convert.Convert(value, cty.Bool)
	switch {
	case err != nil || value.IsNull() || value.IsMarked():
		return nil, false, s.fail(expr.Range(), summary, "enabled must be true or false, and not sensitive.")
	case !value.IsKnown():
		return s.unknown(expr, summary)
	case value.True():
		instances = []scope{s}
	}
	return instances, true, true
}

func (s scope) expandCount(expr hcl.Expression) (instances []scope, known, ok bool) {
	const summary = "Invalid count argument"
	value, ok := s.eval(expr)
	if !ok {
		return nil, false, false
	}
	if s.Dialect.Terraform && marks.IsEphemeral(value) {
		return nil, false, s.fail(expr.Range(), summary, "count cannot be ephemeral: it must be the same in the plan and the apply.")
	}
	value, _ = value.Unmark()
	value, err := convert.Convert(value, cty.Number)
	switch {
	case err != nil:
		return nil, false, s.fail(expr.Range(), "Incorrect value type", "count must be a number. For a list, write length(LIST); for a flag, FLAG ? 1 : 0.")
	case value.IsNull():
		return nil, false, s.fail(expr.Range(), summary, "count must be a whole number, but is null.")
	case !value.IsKnown():
		return s.unknown(expr, summary)
	}
	count, accuracy := value.AsBigFloat().Int64()
	if count < 0 || accuracy != big.Exact {
		return nil, false, s.fail(expr.Range(), summary, "count must be a whole number from 0 up, but is %s.", value.AsBigFloat().String())
	}
	if !s.admit(expr, count) {
		return nil, false, false
	}
	for i := range int(count) {
		s.key, s.index = addrs.IndexKey(i), cty.NumberIntVal(int64(i))
		instances = append(instances, s)
	}
	return instances, true, true
}

// expandForEach takes lists too for an import block.
func (s scope) expandForEach(expr hcl.Expression, lists bool) (instances []scope, known, ok bool) {
	const summary = "Invalid for_each argument"
	value, ok := s.eval(expr)
	t := value.Type()
	lists = lists && (t.IsListType() || t.IsTupleType())
	switch {
	case !ok:
		return nil, false, false
	case value.IsMarked():
		return nil, false, s.fail(expr.Range(), summary, "A sensitive or ephemeral value cannot be used here, since the keys would show in addresses.")
	case value.IsNull():
		return nil, false, s.fail(expr.Range(), summary, "for_each must be a map or a set of strings, but is null.")
	case t != cty.DynamicPseudoType && !t.IsMapType() && !t.IsObjectType() && !t.IsSetType() && !lists:
		return nil, false, s.fail(expr.Range(), summary, "for_each must be a map or a set of strings, but is a %s. toset(...) makes a set of a list.", t.FriendlyName())
	case !value.IsKnown() || t.IsSetType() && !value.IsWhollyKnown():
		return s.unknown(expr, summary)
	case !s.admit(expr, int64(value.LengthInt())):
		return nil, false, false
	}
	for key, element := range value.Elements() {
		if !lists && (key.Type() != cty.String || key.IsNull()) {
			return nil, false, s.fail(expr.Range(), s.Dialect.Pick(summary, "Invalid for_each set argument"), "A set for for_each holds only strings, and no null. For other values, make a map with a for expression.")
		}
		s.key, _ = addrs.KeyOf(key)
		s.eachKey, s.eachValue = key, element
		instances = append(instances, s)
	}
	return instances, true, true
}
