// Package states holds the state: in memory, in its file format, and on disk.
package states

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/marks"
)

// State binds addresses to objects.
type State struct {
	Serial  uint64
	Lineage string // empty until the state is first written
	Outputs map[string]Output
	Checks  []Check
	objects map[slot]Object
}

type slot struct{ address, deposed string }

// Output is the value of a root output, without marks.
type Output struct {
	Value     cty.Value
	Sensitive bool
}

// Check is the outcome of the conditions of one block.
type Check struct {
	Kind    string        `json:"object_kind"`
	Block   string        `json:"config_addr"`
	Status  string        `json:"status"`
	Objects []CheckObject `json:"objects"`
}

// CheckObject is the outcome of the conditions of one instance: pass, fail, error or unknown.
type CheckObject struct {
	Address  string   `json:"object_addr"`
	Status   string   `json:"status"`
	Failures []string `json:"failure_messages,omitempty"`
}

// Object is the record of one real object. Its slices are shared, and never changed in place.
type Object struct {
	Addr addrs.Instance
	// Deposed is set on an old object that create_before_destroy has replaced but not yet destroyed.
	Deposed             string
	Provider            string // such as provider["registry.opentofu.org/hashicorp/local"]
	Tainted             bool
	SchemaVersion       int
	Attributes          json.RawMessage
	Sensitive           []cty.Path
	Private             string
	Dependencies        []string // resource blocks, direct or not
	CreateBeforeDestroy bool
}

// NewID returns a random UUID.
func NewID() string { return uuid.NewString() }

// New returns an empty state.
func New() *State { return &State{Outputs: map[string]Output{}, objects: map[slot]Object{}} }

// Clone returns an independent copy.
func (s *State) Clone() *State {
	clone := *s
	clone.Outputs, clone.objects = maps.Clone(s.Outputs), maps.Clone(s.objects)
	return &clone
}

// sameContent reports whether two states would be written alike, but for serial and lineage.
func (s *State) sameContent(other *State) bool {
	if s.Len() != other.Len() || len(s.Outputs) != len(other.Outputs) {
		return false
	}
	renamed := *s
	renamed.Serial, renamed.Lineage = other.Serial, other.Lineage
	ours, ourErr := renamed.MarshalJSON()
	theirs, theirErr := other.MarshalJSON()
	return ourErr == nil && theirErr == nil && bytes.Equal(ours, theirs)
}

// Get returns the current object of an address, or a deposed one.
func (s *State) Get(addr addrs.Instance, deposed string) (Object, bool) {
	object, ok := s.objects[slot{addr.String(), deposed}]
	return object, ok
}

// Put records an object, in place of any with its address and deposed key.
func (s *State) Put(object Object) { s.objects[slot{object.Addr.String(), object.Deposed}] = object }

// Remove forgets an object.
func (s *State) Remove(object Object) { delete(s.objects, slot{object.Addr.String(), object.Deposed}) }

// Len returns the number of objects.
func (s *State) Len() int { return len(s.objects) }

// Empty reports whether the state has no object and no output.
func (s *State) Empty() bool { return s.Len() == 0 && len(s.Outputs) == 0 }

// Objects returns every object, in the order of listings.
func (s *State) Objects() []Object {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b Object) int {
		return cmp.Or(addrs.Compare(a.Addr, b.Addr), cmp.Compare(a.Deposed, b.Deposed))
	})
}

// Addresses returns the address of every instance, once.
func (s *State) Addresses() []string {
	var addresses []string
	for _, object := range s.Objects() {
		addresses = append(addresses, object.Addr.String())
	}
	return slices.Compact(addresses)
}

// Value returns the attributes as an object of a type, without marks. Attributes that the type lacks are left out.
func (o Object) Value(t cty.Type) (cty.Value, error) {
	var stored map[string]json.RawMessage
	if err := json.Unmarshal(o.Attributes, &stored); err != nil {
		return cty.NilVal, fmt.Errorf("the attributes of %s are not a JSON object", o.Addr)
	}
	values := make(map[string]cty.Value, len(t.AttributeTypes()))
	for name, attributeType := range t.AttributeTypes() {
		value, err := decodeAttribute(stored[name], attributeType)
		if err != nil {
			return cty.NilVal, fmt.Errorf("attribute %s of %s: %w", name, o.Addr, err)
		}
		values[name] = value
	}
	return cty.ObjectVal(values), nil
}

// decodeAttribute reads the commonest values itself, since cty makes a buffered decoder for each.
func decodeAttribute(raw json.RawMessage, t cty.Type) (cty.Value, error) {
	switch {
	case raw == nil || string(raw) == "null":
		return cty.NullVal(t), nil
	case t == cty.String && raw[0] == '"':
		var text string
		err := json.Unmarshal(raw, &text)
		return cty.StringVal(text), err
	}
	return ctyjson.Unmarshal(raw, t)
}

// SetValue stores a wholly known value of a type as the attributes.
func (o *Object) SetValue(value cty.Value, t cty.Type) (err error) {
	value, o.Sensitive = marks.Split(value)
	o.Attributes, err = ctyjson.Marshal(value, t)
	return err
}

// ID returns the id attribute, or "" if there is none.
func (o Object) ID() string {
	var attributes struct{ ID string }
	_ = json.Unmarshal(o.Attributes, &attributes)
	return attributes.ID
}

// ProviderConfig returns the provider block that the object was made with. If the record is damaged, the type's name decides.
func (o Object) ProviderConfig() addrs.ProviderConfig {
	if provider, ok := addrs.ParseProviderConfig(o.Provider); ok {
		return provider
	}
	return addrs.ProviderConfig{Name: o.Addr.Resource.Provider()}
}
