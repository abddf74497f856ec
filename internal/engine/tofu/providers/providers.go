// Package providers holds the resource types and data sources that the engine has built in.
package providers

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
)

// Version returns the release of a provider that the engine stands in for, and whether it has the provider.
// The provider "terraform" is part of the tool, and has no version.
func Version(provider string) (string, bool) {
	switch provider {
	case "local":
		return "2.9.0", true
	case "null":
		return "3.3.0", true
	case "random":
		return "3.9.0", true
	}
	return "", provider == "terraform"
}

// table has every resource type, and every data source after "data.".
var table = sync.OnceValue(func() map[string]*Type {
	return map[string]*Type{
		"data.local_command":          nil, // nil: the real provider has it, the engine does not
		"data.local_file":             localFileSource(false),
		"data.local_sensitive_file":   localFileSource(true),
		"data.null_data_source":       nullDataSource(),
		"data.terraform_remote_state": remoteState(),
		"local_file":                  localFile(false),
		"local_sensitive_file":        localFile(true),
		"null_resource":               nullResource(),
		"random_bytes":                randomBytes(),
		"random_id":                   randomID(),
		"random_integer":              randomInteger(),
		"random_password":             randomString(true),
		"random_pet":                  randomPet(),
		"random_shuffle":              randomShuffle(),
		"random_string":               randomString(false),
		"random_uuid":                 randomUUID(4),
		"random_uuid4":                randomUUID(4),
		"random_uuid7":                randomUUID(7),
		"terraform_data":              terraformData(),
	}
})

// Find returns the type of a resource, or nil. Real says whether the real provider has it.
func Find(resource addrs.Resource) (found *Type, real bool) {
	name := resource.Type
	if resource.Data {
		name = "data." + name
	}
	found, real = table()[name]
	return found, real
}

// Names lists the data sources or the resource types.
func Names(data bool) []string {
	var names []string
	for name, kind := range table() {
		if kind != nil && (kind.Create == nil) == data {
			if data {
				name = name[len("data."):]
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Type is a resource type or a data source: all that the engine knows of a provider.
// The functions get unmarked values, and change them in place.
type Type struct {
	Version    int // of the schema
	Attributes map[string]Attribute
	Deprecated string

	// Validate, if set, checks the arguments, some of which may be unknown.
	Validate func(Object) *Error
	// Plan, if set, adjusts a planned object. Prior is nil for a new one.
	Plan func(prior, planned Object)
	// Create fills in what is unknown. A data source has none.
	Create func(Object) *Error
	// Update is needed if an attribute is InPlace.
	Update func(Object)
	// Exists is the read that finds drift. If it is unset, the object lives in the state alone.
	Exists func(Object) (bool, *Error)
	// Delete is unset if there is nothing real to remove.
	Delete func(Object)
	// Import is unset if the type cannot be imported.
	Import func(id string, into Object) *Error
	// Read fills in a data source.
	Read func(context.Context, Object) *Error
}

// Attribute is one argument or result of a Type.
type Attribute struct {
	Type       cty.Type
	Required   bool
	Optional   bool
	Computed   bool
	Sensitive  bool
	InPlace    bool      // a change does not force replacement
	Default    cty.Value // unset means none
	Deprecated string
}

// Error is a provider's complaint, about one attribute if that is set.
type Error struct {
	Summary, Detail, Attribute string
	Next                       *Error // a further complaint
}

func fail(summary, format string, args ...any) *Error {
	return &Error{Summary: summary, Detail: fmt.Sprintf(format, args...)}
}

func (e *Error) about(attribute string) *Error {
	e.Attribute = attribute
	return e
}

func required(t cty.Type) Attribute { return Attribute{Type: t, Required: true} }
func optional(t cty.Type) Attribute { return Attribute{Type: t, Optional: true} }
func computed(t cty.Type) Attribute { return Attribute{Type: t, Computed: true} }

func defaulted(value cty.Value) Attribute {
	return Attribute{Type: value.Type(), Optional: true, Computed: true, Default: value}
}

func (a Attribute) secret(sensitive bool) Attribute {
	a.Sensitive = sensitive
	return a
}

// Names returns the names of the attributes, sorted.
func (t *Type) Names() []string { return slices.Sorted(maps.Keys(t.Attributes)) }

// ObjectType returns the type of the values.
func (t *Type) ObjectType() cty.Type {
	types := make(map[string]cty.Type, len(t.Attributes))
	for name, attribute := range t.Attributes {
		types[name] = attribute.Type
	}
	return cty.Object(types)
}

// Blank returns an object whose attributes are all null.
func (t *Type) Blank() Object {
	blank := make(Object, len(t.Attributes))
	for name, attribute := range t.Attributes {
		blank[name] = cty.NullVal(attribute.Type)
	}
	return blank
}

// Propose returns the object that the arguments call for, and the attributes that force a replacement of prior.
func (t *Type) Propose(prior, arguments Object) (planned Object, replace []string) {
	planned = maps.Clone(arguments)
	for name, attribute := range t.Attributes {
		switch {
		case !attribute.Computed || !arguments[name].IsNull():
		case attribute.Default != cty.NilVal:
			planned[name] = attribute.Default
		case prior != nil:
			planned[name] = prior[name]
		default:
			planned[name] = cty.UnknownVal(attribute.Type)
		}
	}
	if t.Plan != nil {
		t.Plan(prior, planned)
	}
	for _, name := range t.Names() {
		if prior != nil && !t.Attributes[name].InPlace && !Same(prior[name], planned[name]) {
			replace = append(replace, name)
		}
	}
	return planned, replace
}

// Same reports whether two unmarked values are known to be equal.
func Same(a, b cty.Value) bool {
	equal := a.Equals(b)
	return equal.IsKnown() && equal.True()
}

// Object holds a value for every attribute of a Type.
type Object map[string]cty.Value

// Value returns the object as one value.
func (o Object) Value() cty.Value { return cty.ObjectVal(o) }

func (o Object) has(name string) bool { return o[name].IsKnown() && !o[name].IsNull() }

func (o Object) text(name string) string {
	if !o.has(name) {
		return ""
	}
	return o[name].AsString()
}

func (o Object) number(name string) int64 {
	if !o.has(name) {
		return 0
	}
	number, _ := o[name].AsBigFloat().Int64()
	return number
}

func (o Object) setText(name, text string) { o[name] = cty.StringVal(text) }

// within checks that each attribute, if it is known, is a whole number in a range.
func (o Object) within(low, high int64, names ...string) *Error {
	for _, name := range names {
		if !o.has(name) {
			continue
		}
		switch number, accuracy := o[name].AsBigFloat().Int64(); {
		case accuracy != big.Exact:
			return fail("Configuration Read Error", "%s must be a whole number that fits 64 bits.", name).about(name)
		case number < low || number > high:
			return fail("Invalid Attribute Value", "%s must be from %d to %d, but is %d.", name, low, high, number).about(name)
		}
	}
	return nil
}
