package provider

import (
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
)

// plain turns a value into the types of decoded JSON. What is null or unknown is nil, and is left out of what holds it.
func plain(value cty.Value) any {
	switch of := value.Type(); {
	case value.IsNull() || !value.IsKnown():
		return nil
	case of == cty.String:
		return value.AsString()
	case of == cty.Bool:
		return value.True()
	case of == cty.Number:
		n, _ := value.AsBigFloat().Float64()
		return n
	case of.IsObjectType() || of.IsMapType():
		parts := map[string]any{}
		for name, part := range value.AsValueMap() {
			if converted := plain(part); converted != nil {
				parts[name] = converted
			}
		}
		return parts
	}
	elements := []any{}
	for _, element := range value.AsValueSlice() {
		if converted := plain(element); converted != nil {
			elements = append(elements, converted)
		}
	}
	return elements
}

// attrsOf returns an object's or a map's parts, or nil.
func attrsOf(value cty.Value) attrs {
	parts, _ := plain(value).(map[string]any)
	return parts
}

// typed is the reverse of plain. What is absent becomes empty, as with the SDK that the real provider is built on.
func typed(value any, of cty.Type) cty.Value {
	switch {
	case of == cty.String:
		return cty.StringVal(account.TextOf(value))
	case of == cty.Bool:
		return cty.BoolVal(value == true)
	case of == cty.Number:
		n, _ := value.(float64)
		return cty.NumberFloatVal(n)
	case of.IsObjectType():
		given, _ := value.(map[string]any)
		parts := map[string]cty.Value{}
		for name, part := range of.AttributeTypes() {
			parts[name] = typed(given[name], part)
		}
		return cty.ObjectVal(parts)
	case of.IsMapType():
		given, _ := value.(map[string]any)
		if len(given) == 0 {
			return cty.MapValEmpty(of.ElementType())
		}
		parts := map[string]cty.Value{}
		for name, part := range given {
			parts[name] = typed(part, of.ElementType())
		}
		return cty.MapVal(parts)
	}
	given, _ := value.([]any)
	elements := make([]cty.Value, len(given))
	for i, element := range given {
		elements[i] = typed(element, of.ElementType())
	}
	return collection(elements, of)
}

// collection makes a list or a set.
func collection(elements []cty.Value, of cty.Type) cty.Value {
	switch {
	case of.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(of.ElementType())
	case of.IsSetType():
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(of.ElementType())
	}
	return cty.ListVal(elements)
}

// isEmpty reports whether a value is null, "", false, 0 or has no elements. The SDK does not tell those apart.
func isEmpty(value cty.Value) bool {
	switch of := value.Type(); {
	case !value.IsKnown():
		return false
	case value.IsNull():
		return true
	case of.IsCollectionType():
		return value.LengthInt() == 0
	case of.IsPrimitiveType():
		return value.RawEquals(typed(nil, of))
	}
	return false
}

// elements returns those of a list or set, or none if it is null or unknown.
func elements(value cty.Value) []cty.Value {
	if value.IsNull() || !value.IsKnown() {
		return nil
	}
	return value.AsValueSlice()
}

// part returns an attribute of an object that may be null or unknown.
func part(object cty.Value, name string) cty.Value {
	if object.IsNull() {
		return cty.NullVal(object.Type().AttributeType(name))
	}
	return object.GetAttr(name)
}

// holdsObjects reports whether a type is a list or set of objects.
func holdsObjects(of cty.Type) bool {
	return (of.IsListType() || of.IsSetType()) && of.ElementType().IsObjectType()
}
