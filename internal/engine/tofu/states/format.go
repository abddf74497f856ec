package states

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/dialect"
)

// document is state format 4.
type document struct {
	Version          int                       `json:"version"`
	TerraformVersion string                    `json:"terraform_version"`
	Serial           uint64                    `json:"serial"`
	Lineage          string                    `json:"lineage"`
	Outputs          map[string]outputDocument `json:"outputs"`
	Resources        []resourceDocument        `json:"resources"`
	Checks           []Check                   `json:"check_results"`
}

type outputDocument struct {
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

type resourceDocument struct {
	Module    string           `json:"module,omitempty"`
	Mode      string           `json:"mode"`
	Type      string           `json:"type"`
	Name      string           `json:"name"`
	Provider  string           `json:"provider"`
	Instances []objectDocument `json:"instances"`
}

type objectDocument struct {
	Key                 any              `json:"index_key,omitempty"`
	Status              string           `json:"status,omitempty"`
	Deposed             string           `json:"deposed,omitempty"`
	SchemaVersion       int              `json:"schema_version"`
	Attributes          json.RawMessage  `json:"attributes"`
	Sensitive           [][]stepDocument `json:"sensitive_attributes"`
	IdentityVersion     *int             `json:"identity_schema_version,omitempty"`
	Private             string           `json:"private,omitempty"`
	Dependencies        []string         `json:"dependencies,omitempty"`
	CreateBeforeDestroy bool             `json:"create_before_destroy,omitempty"`
}

type stepDocument struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// Encode returns the state file: on one line as OpenTofu writes it, or indented as Terraform does.
func (s *State) Encode(d dialect.Dialect) ([]byte, error) {
	doc := document{Version: 4, TerraformVersion: d.Version, Serial: s.Serial, Lineage: s.Lineage,
		Outputs: map[string]outputDocument{}, Resources: []resourceDocument{}, Checks: s.Checks}
	for name, output := range s.Outputs {
		value, valueErr := ctyjson.Marshal(output.Value, output.Value.Type())
		valueType, typeErr := ctyjson.MarshalType(output.Value.Type())
		if err := errors.Join(valueErr, typeErr); err != nil {
			return nil, fmt.Errorf("output %q: %w", name, err)
		}
		doc.Outputs[name] = outputDocument{value, valueType, output.Sensitive}
	}
	var previous addrs.Instance
	for _, object := range s.Objects() {
		if addr := object.Addr; addr.Resource != previous.Resource || !slices.Equal(addr.Module, previous.Module) {
			previous = addr
			doc.Resources = append(doc.Resources, resourceDocument{Module: addr.Module.String(), Mode: addr.Resource.Mode.String(),
				Type: addr.Resource.Type, Name: addr.Resource.Name, Provider: object.Provider})
		}
		resource := &doc.Resources[len(doc.Resources)-1]
		resource.Instances = append(resource.Instances, encodeObject(object, d))
	}
	slices.SortStableFunc(doc.Resources, func(a, b resourceDocument) int { return cmp.Compare(a.Module, b.Module) })
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", d.Pick("", "  "))
	err := encoder.Encode(doc)
	return data.Bytes(), err
}

func encodeObject(object Object, d dialect.Dialect) objectDocument {
	doc := objectDocument{Key: object.Addr.Key.JSON(), Deposed: object.Deposed, SchemaVersion: object.SchemaVersion,
		Attributes: object.Attributes, Sensitive: [][]stepDocument{}, Private: object.Private,
		Dependencies: object.Dependencies, CreateBeforeDestroy: object.CreateBeforeDestroy}
	if object.Tainted {
		doc.Status = "tainted"
	}
	if d.Terraform {
		doc.IdentityVersion = new(int)
	}
	for _, path := range object.Sensitive {
		var steps []stepDocument
		for _, step := range path {
			// A name, or the key of a known value, can always be written.
			switch step := step.(type) {
			case cty.GetAttrStep:
				name, _ := json.Marshal(step.Name)
				steps = append(steps, stepDocument{"get_attr", name})
			case cty.IndexStep:
				key, _ := ctyjson.Marshal(step.Key, cty.DynamicPseudoType)
				steps = append(steps, stepDocument{"index", key})
			}
		}
		doc.Sensitive = append(doc.Sensitive, steps)
	}
	// A fixed order keeps an unchanged state from looking changed.
	slices.SortFunc(doc.Sensitive, func(a, b []stepDocument) int {
		return slices.CompareFunc(a, b, func(x, y stepDocument) int { return bytes.Compare(x.Value, y.Value) })
	})
	return doc
}

// Decode reads a state file. An empty file is an empty state.
func Decode(data []byte) (*State, error) {
	state := New()
	if len(data) == 0 {
		return state, nil
	}
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("this is not a state file: %w", err)
	}
	if doc.Version != 4 {
		return nil, fmt.Errorf(`its "version" must be 4, but is %d`, doc.Version)
	}
	state.Serial, state.Lineage, state.Checks = doc.Serial, doc.Lineage, doc.Checks
	for name, output := range doc.Outputs {
		valueType, err := ctyjson.UnmarshalType(output.Type)
		if err != nil {
			return nil, fmt.Errorf("the type of output %q: %w", name, err)
		}
		value, err := ctyjson.Unmarshal(output.Value, valueType)
		if err != nil {
			return nil, fmt.Errorf("the value of output %q: %w", name, err)
		}
		state.Outputs[name] = Output{value, output.Sensitive}
	}
	for _, resource := range doc.Resources {
		if err := state.decodeResource(resource); err != nil {
			return nil, fmt.Errorf("resource %s.%s: %w", resource.Type, resource.Name, err)
		}
	}
	return state, nil
}

func (s *State) decodeResource(doc resourceDocument) error {
	if doc.Mode != "managed" && doc.Mode != "data" || doc.Type == "" || doc.Name == "" {
		return errors.New(`it needs a type, a name and the mode "managed" or "data"`)
	}
	addr := addrs.Instance{Resource: addrs.Resource{Type: doc.Type, Name: doc.Name}}
	if doc.Mode == "data" {
		addr.Resource.Mode = addrs.Data
	}
	if doc.Module != "" {
		module, diags := addrs.ParseTarget(doc.Module)
		if diags.HasErrors() || !module.IsModule() {
			return fmt.Errorf("%q is not the address of a module", doc.Module)
		}
		addr.Module = module.Module
	}
	for _, instance := range doc.Instances {
		switch key := instance.Key.(type) {
		case nil:
			addr.Key = addrs.Key{}
		case float64:
			addr.Key = addrs.IndexKey(int(key))
		case string:
			addr.Key = addrs.NameKey(key)
		default:
			return errors.New("index_key must be a number or a string")
		}
		if _, taken := s.Get(addr, instance.Deposed); taken {
			return fmt.Errorf("%s is recorded twice", addr)
		}
		object := Object{Addr: addr, Deposed: instance.Deposed, Provider: doc.Provider, Tainted: instance.Status == "tainted",
			SchemaVersion: instance.SchemaVersion, Attributes: instance.Attributes, Private: instance.Private,
			Dependencies: instance.Dependencies, CreateBeforeDestroy: instance.CreateBeforeDestroy}
		for _, steps := range instance.Sensitive {
			path, err := decodePath(steps)
			if err != nil {
				return fmt.Errorf("sensitive_attributes: %w", err)
			}
			object.Sensitive = append(object.Sensitive, path)
		}
		s.Put(object)
	}
	return nil
}

func decodePath(steps []stepDocument) (path cty.Path, err error) {
	if len(steps) == 0 {
		return nil, errors.New("a path is empty")
	}
	for _, step := range steps {
		if step.Type == "index" {
			key, err := ctyjson.Unmarshal(step.Value, cty.DynamicPseudoType)
			if err != nil {
				return nil, err
			}
			path = path.Index(key)
			continue
		}
		var name string
		if err := json.Unmarshal(step.Value, &name); err != nil {
			return nil, err
		}
		path = path.GetAttr(name)
	}
	return path, nil
}

// MarshalJSON lets a plan file hold a state.
func (s *State) MarshalJSON() ([]byte, error) { return s.Encode(dialect.Dialect{}) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *State) UnmarshalJSON(data []byte) error {
	state, err := Decode(data)
	if err == nil {
		*s = *state
	}
	return err
}
