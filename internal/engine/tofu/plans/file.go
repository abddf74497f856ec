package plans

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/tofu/marks"
)

const (
	fileVersion = 1
	// magic keeps a plan file, which like the real tools' is opaque, from passing for the output of show -json.
	magic = "labctl plan\x00"
)

// ErrForeign is the error for a plan file of the real tools.
var ErrForeign = errors.New("the plan was saved by the real tool")

// File is a saved plan, with the configuration as it was.
type File struct {
	Version   int
	Workspace string
	Sources   map[string][]byte
	Modules   map[string]string `json:",omitempty"` // the folder of each module, by its key
	Ephemeral []string          `json:",omitempty"` // the variables that must be given again
	Plan      *Plan
}

// Encode returns the bytes of a plan file.
func (f File) Encode() ([]byte, error) {
	f.Version = fileVersion
	data, err := json.Marshal(f)
	return append([]byte(magic), data...), err
}

// Decode reads a plan file.
func Decode(data []byte) (File, error) {
	var file File
	body, ours := bytes.CutPrefix(data, []byte(magic))
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return file, ErrForeign
	}
	if !ours {
		return file, errors.New("it was not written by plan -out")
	}
	if err := json.Unmarshal(body, &file); err != nil {
		return file, fmt.Errorf("it is damaged: %w", err)
	}
	if file.Version != fileVersion {
		return file, fmt.Errorf("its format is %d, and this labctl reads %d", file.Version, fileVersion)
	}
	if p := file.Plan; p == nil || p.Prior == nil || slices.Contains(p.Changes, nil) || slices.Contains(p.Drift, nil) || slices.Contains(p.Outputs, nil) {
		return file, errors.New("it is damaged: a part is missing")
	}
	if file.Plan.Variables == nil {
		file.Plan.Variables = map[string]Value{}
	}
	return file, nil
}

// Value is a value that can be saved with its unknown and sensitive parts.
type Value struct{ cty.Value }

// Null is the Before of a creation and the After of a deletion.
func Null() Value { return Value{cty.NullVal(cty.DynamicPseudoType)} }

// valueDocument holds a plain value as JSON, and any other by its parts.
type valueDocument struct {
	Type       cty.Type
	Sensitive  bool             `json:",omitempty"`
	Unknown    bool             `json:",omitempty"`
	Plain      json.RawMessage  `json:",omitempty"`
	Elements   []Value          `json:",omitempty"`
	Attributes map[string]Value `json:",omitempty"`
}

// MarshalJSON writes the value with its type.
func (v Value) MarshalJSON() (_ []byte, err error) {
	value, _ := v.Unmark()
	doc := valueDocument{Type: value.Type(), Sensitive: v.IsMarked(), Unknown: !value.IsKnown()}
	switch {
	case doc.Unknown:
	case value.IsWhollyKnown() && !value.ContainsMarked():
		if doc.Plain, err = ctyjson.Marshal(value, doc.Type); err != nil {
			return nil, err
		}
	case doc.Type.IsObjectType() || doc.Type.IsMapType():
		doc.Attributes = map[string]Value{}
		for name, attribute := range value.AsValueMap() {
			doc.Attributes[name] = Value{attribute}
		}
	default:
		for _, element := range value.AsValueSlice() {
			doc.Elements = append(doc.Elements, Value{element})
		}
	}
	return json.Marshal(doc)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	var doc valueDocument
	if err := json.Unmarshal(data, &doc); err != nil {
		return err
	}
	attributes, elements := map[string]cty.Value{}, []cty.Value{}
	for name, attribute := range doc.Attributes {
		attributes[name] = attribute.Value
	}
	for _, element := range doc.Elements {
		elements = append(elements, element.Value)
	}
	switch t := doc.Type; {
	case t == cty.NilType:
		return errors.New("a value has no type")
	case doc.Unknown:
		v.Value = cty.UnknownVal(t)
	case doc.Plain != nil:
		v.Value, err = ctyjson.Unmarshal(doc.Plain, t)
	case t.IsObjectType():
		v.Value = cty.ObjectVal(attributes)
	case t.IsTupleType():
		v.Value = cty.TupleVal(elements)
	case t.IsMapType() && len(attributes) > 0 && cty.CanMapVal(attributes):
		v.Value = cty.MapVal(attributes)
	case t.IsListType() && len(elements) > 0 && cty.CanListVal(elements):
		v.Value = cty.ListVal(elements)
	case t.IsSetType() && len(elements) > 0 && cty.CanSetVal(elements):
		v.Value = cty.SetVal(elements)
	default:
		return errors.New("a value does not fit its type")
	}
	if err == nil && doc.Sensitive {
		v.Value = v.Mark(marks.Sensitive)
	}
	return err
}
