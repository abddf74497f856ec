// Package reference describes lab.toml from the struct tags that also read it: as a JSON Schema for
// editors, and as a page of the manual.
package reference

import (
	"encoding"
	"reflect"

	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
	"labctl/labs"
)

// shape is how a value is written in TOML.
type shape int

const (
	anything shape = iota
	text
	number
	boolean
	textOrList
	textOrNumber
	mode
	list
	byName // a table whose keys the author chooses
	table
	checkTable
)

// ownShapes holds the types that read their own TOML. One that is not here is described as any value.
var ownShapes = map[reflect.Type]shape{
	reflect.TypeFor[check.Mode]():    mode,
	reflect.TypeFor[check.Strings](): textOrList,
	reflect.TypeFor[labs.Check]():    checkTable,
	reflect.TypeFor[labs.Choice]():   textOrNumber,
}

// shapeOf also returns the type that a pointer leads to.
func shapeOf(t reflect.Type) (shape, reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch pointer := reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[decode.Filler]()):
		return ownShapes[t], t
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return text, t
	}
	return map[reflect.Kind]shape{
		reflect.String: text, reflect.Int: number, reflect.Bool: boolean, reflect.Slice: list, reflect.Map: byName, reflect.Struct: table,
	}[t.Kind()], t
}

func typeOfCheck(name string) reflect.Type { return reflect.TypeOf(check.Table[name].New()).Elem() }
