package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"labctl/internal/engine/tofu/marks"
)

func isSequence(t cty.Type) bool { return t.IsListType() || t.IsTupleType() || t.IsSetType() }

func present(name string) function.Parameter {
	parameter := anything(name)
	parameter.AllowNull = false
	return parameter
}

func lengthFunc() function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) {
		value, marked := args[0].Unmark()
		switch t := value.Type(); {
		case t == cty.DynamicPseudoType:
			return cty.UnknownVal(cty.Number).WithMarks(marked), nil
		case t == cty.String:
			return stdlib.Strlen(args[0])
		case t.IsObjectType():
			return cty.NumberIntVal(int64(len(t.AttributeTypes()))).WithMarks(marked), nil
		case t.IsTupleType() || t.IsCollectionType():
			return value.Length().WithMarks(marked), nil
		}
		return cty.NilVal, errors.New("the argument must be a string, a collection or an object")
	}, nil, present("value"))
}

// truthFunc is anytrue if one true element decides the result, and alltrue if one false element does.
func truthFunc(decisive bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result := cty.BoolVal(!decisive)
			for _, element := range args[0].AsValueSlice() {
				if !element.IsKnown() {
					result = cty.UnknownVal(cty.Bool)
				} else if element.RawEquals(cty.True) == decisive {
					return cty.BoolVal(decisive), nil
				}
			}
			return result, nil
		},
	})
}

func coalesceFunc() function.Function {
	values := anything("vals")
	values.AllowMarked = false
	return raw(func(args []cty.Value) (cty.Value, error) {
		types := make([]cty.Type, len(args))
		for i, arg := range args {
			types[i] = arg.Type()
		}
		common, _ := convert.UnifyUnsafe(types)
		if common == cty.NilType {
			return cty.NilVal, errors.New("all arguments must have the same type")
		}
		for _, arg := range args {
			value, err := convert.Convert(arg, common)
			if err != nil || !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
				return value, err
			}
		}
		return cty.NilVal, errors.New("every argument is null or an empty string")
	}, &values)
}

func indexFunc() function.Function {
	return define(cty.Number, func(args []cty.Value) (cty.Value, error) {
		if t := args[0].Type(); !t.IsListType() && !t.IsTupleType() {
			return cty.NilVal, errors.New("the first argument must be a list or a tuple")
		}
		index := slices.IndexFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.Equals(args[1]).True() })
		if index < 0 {
			return cty.NilVal, errors.New("item not found")
		}
		return cty.NumberIntVal(int64(index)), nil
	}, cty.DynamicPseudoType, cty.DynamicPseudoType)
}

func lookupFunc() function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) {
		collection, collectionMarks := args[0].Unmark()
		key, keyMarks := args[1].Unmark()
		t := collection.Type()
		switch {
		case len(args) > 3:
			return cty.NilVal, fmt.Errorf("lookup takes two or three arguments, not %d", len(args))
		case t != cty.DynamicPseudoType && !t.IsMapType() && !t.IsObjectType():
			return cty.NilVal, function.NewArgErrorf(0, "a map or an object is required")
		case !collection.IsWhollyKnown() || !key.IsKnown():
			return cty.DynamicVal.WithMarks(collectionMarks, keyMarks), nil
		}
		result, found := collection.AsValueMap()[key.AsString()]
		if len(args) == 3 {
			fallback := args[2]
			if t.IsMapType() {
				var err error
				if fallback, err = convert.Convert(fallback, t.ElementType()); err != nil {
					return cty.NilVal, function.NewArgErrorf(2, "the default must have the type of the map's elements")
				}
			}
			if !found {
				result, found = fallback, true
			}
		}
		switch {
		case found:
			return result.WithMarks(collectionMarks, keyMarks), nil
		case t.IsObjectType():
			return cty.NilVal, function.NewArgErrorf(0, "the object has no such attribute, and no default is given")
		}
		return cty.NilVal, errors.New("the map has no such key, and no default is given")
	}, new(anything("default")), present("inputMap"), function.Parameter{Name: "key", Type: cty.String, AllowMarked: true, AllowUnknown: true})
}

func matchKeysFunc() function.Function {
	list := cty.List(cty.DynamicPseudoType)
	return define(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
		if common == cty.NilType || args[0].LengthInt() != args[1].LengthInt() {
			return cty.NilVal, errors.New("values and keys must be equally long, and keys and searchset of one type")
		}
		keys, keysErr := convert.Convert(args[1], common)
		wanted, wantedErr := convert.Convert(args[2], common)
		if err := errors.Join(keysErr, wantedErr); err != nil {
			return cty.NilVal, err
		}
		var matched []cty.Value
		values := args[0].AsValueSlice()
		for i, key := range keys.AsValueSlice() {
			if slices.ContainsFunc(wanted.AsValueSlice(), key.RawEquals) {
				matched = append(matched, values[i])
			}
		}
		if matched == nil {
			return cty.ListValEmpty(args[0].Type().ElementType()), nil
		}
		return cty.ListVal(matched), nil
	}, list, list, list)
}

func oneFunc() function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) {
		switch t := args[0].Type(); {
		case !isSequence(t):
		case !args[0].Length().IsKnown():
			return cty.DynamicVal, nil
		case args[0].LengthInt() == 1:
			return args[0].AsValueSlice()[0], nil
		case args[0].LengthInt() == 0 && t.IsTupleType():
			return cty.NullVal(cty.DynamicPseudoType), nil
		case args[0].LengthInt() == 0:
			return cty.NullVal(t.ElementType()), nil
		}
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at most one element is required")
	}, nil, function.Parameter{Name: "list", Type: cty.DynamicPseudoType})
}

func sumFunc() function.Function {
	return define(cty.Number, func(args []cty.Value) (cty.Value, error) {
		if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
			return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at least one number is required")
		}
		sum := cty.Zero
		for _, element := range args[0].AsValueSlice() {
			number, err := convert.Convert(element, cty.Number)
			if err != nil || number.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "every element must be a number")
			}
			sum = sum.Add(number)
		}
		return sum, nil
	}, cty.DynamicPseudoType)
}

func transposeFunc() function.Function {
	t := cty.Map(cty.List(cty.String))
	return define(t, func(args []cty.Value) (cty.Value, error) {
		owners := map[string][]cty.Value{}
		for key, list := range args[0].Elements() {
			if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
				return cty.NilVal, function.NewArgErrorf(0, "no list or element may be null")
			}
			for _, element := range list.AsValueSlice() {
				owners[element.AsString()] = append(owners[element.AsString()], key)
			}
		}
		if len(owners) == 0 {
			return cty.MapValEmpty(t.ElementType()), nil
		}
		result := map[string]cty.Value{}
		for name, keys := range owners {
			result[name] = cty.ListVal(keys)
		}
		return cty.MapVal(result), nil
	}, t)
}

// setProductFunc is the library's, with a bound on the size of the result.
func setProductFunc() function.Function {
	const limit = 250_000
	return raw(func(args []cty.Value) (cty.Value, error) {
		size := 1
		for _, arg := range args {
			arg = marks.Strip(arg)
			if arg.IsKnown() && isSequence(arg.Type()) {
				size *= arg.LengthInt()
				if size > limit {
					return cty.NilVal, fmt.Errorf("the product would have more than %d elements", limit)
				}
			}
		}
		return stdlib.SetProductFunc.Call(args)
	}, new(present("sets")))
}
