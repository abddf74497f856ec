// Package config loads the blocks of a configuration. It evaluates nothing that needs a scope.
package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
)

// Module is the configuration in one folder, as one call sees it.
type Module struct {
	Addr   addrs.Module // without keys
	Dir    string
	Files  int
	Parent *Module // nil for the root
	Call   *Call   // nil for the root

	Variables map[string]*Variable
	Locals    map[string]*hcl.Attribute
	Outputs   map[string]*Output
	Resources map[string]*Resource // by address within the module
	Calls     map[string]*Call
	Checks    map[string]*Check
	Moves     []Move
	Removals  []Removal
	Imports   []Import

	Requirements map[string]*Requirement // by local name
	Providers    map[string]*Provider    // by local name, with ".alias" if there is one
	Backend      *Backend

	// Deferred holds what is wrong with the module, but is reported only by validation, and not by init.
	Deferred hcl.Diagnostics

	testKey string // of a module that a test runs in place of the root
}

// Variable is a variable block.
type Variable struct {
	Name, Description string
	Type              cty.Type
	Typed             bool // the block has a type
	Defaults          *typeexpr.Defaults
	Default           cty.Value // unset if the variable is required
	Sensitive         bool
	Ephemeral         bool
	Const             bool // Terraform lets a module's source use it
	Nullable          bool
	Deprecated        string
	Validations       []Condition
	Range             hcl.Range
}

// Required reports whether the variable has no default.
func (v *Variable) Required() bool { return v.Default == cty.NilVal }

// Condition is a validation, precondition, postcondition or assert block.
type Condition struct{ Test, Message hcl.Expression }

// Output is an output block.
type Output struct {
	Name, Description string
	Value             hcl.Expression
	Type              *Variable // holds the declared type, if there is one
	Sensitive         bool
	Ephemeral         bool
	Deprecated        string
	DependsOn         []hcl.Expression
	Preconditions     []Condition
	Range             hcl.Range
}

// Repetition holds the meta-arguments that resources and module calls share. Absent ones are nil.
type Repetition struct {
	Count, ForEach, Enabled hcl.Expression
	DependsOn               []hcl.Expression
}

// KeyKind returns the kind of key that the instances have.
func (r Repetition) KeyKind() addrs.KeyKind {
	switch {
	case r.Count != nil:
		return addrs.Indexed
	case r.ForEach != nil:
		return addrs.Named
	}
	return addrs.Single
}

// Resource is a resource, data or ephemeral block.
type Resource struct {
	Repetition
	Addr     addrs.Resource
	Body     hcl.Body // what is left for the provider
	Provider string   // the key in Module.Providers
	Check    string   // the check block that holds this data source, if one does

	// Generated marks a stand-in for the block that -generate-config-out is to write.
	Generated bool

	CreateBeforeDestroy bool
	PreventDestroy      bool
	IgnoreAll           bool
	IgnoreChanges       []hcl.Traversal
	ReplaceTriggers     []hcl.Expression
	Preconditions       []Condition
	Postconditions      []Condition
	Provisioners        []Provisioner
	Range, TypeRange    hcl.Range
}

// Provisioner is a provisioner block.
type Provisioner struct {
	Kind              string // only local-exec can be run
	Arguments         hcl.Attributes
	Connection        hcl.Attributes // checked, though local-exec has no use for it
	OnDestroy         bool
	ContinueOnFailure bool
	Range             hcl.Range
}

// Call is a module block.
type Call struct {
	Repetition
	Name            string
	Source, Version string // set when the module is loaded, since they may use variables
	source, version hcl.Expression
	Arguments       hcl.Attributes
	Providers       map[string]Passed // by the module's name for the provider, as in Module.Providers
	Module          *Module
	Range           hcl.Range
}

// Passed is an entry of a module block's providers.
type Passed struct {
	Name  string // the caller's name for the provider
	Range hcl.Range
}

// Check is a check block.
type Check struct {
	Name    string
	Asserts []Condition
	Range   hcl.Range
}

// Move is a moved block. Its addresses are relative to its module.
type Move struct {
	From, To addrs.Target
	Range    hcl.Range
}

// Removal is a removed block.
type Removal struct {
	From         addrs.Target
	Destroy      bool
	Provisioners []Provisioner
	Range        hcl.Range
}

// Import is an import block.
type Import struct {
	Block           string       // the resource block that To is in
	Target          addrs.Target // To, with each key that must be evaluated as 0
	Provider        string
	To, ID, ForEach hcl.Expression
	Keys            []hcl.Expression // those in To that must be evaluated
	Range           hcl.Range
}

// Requirement is an entry of required_providers.
type Requirement struct {
	Source      string   // in lower case, as written; empty means hashicorp/ and the local name
	Aliases     []string // configuration_aliases, as NAME.ALIAS
	Constraints Constraints
	Range       hcl.Range
}

// Provider is a provider block.
type Provider struct {
	Name, Alias string
	Constraints Constraints
	Body        hcl.Body
	Empty       bool // it sets nothing but its alias
	Range       hcl.Range
}

// Backend is a backend block.
type Backend struct {
	Type      string
	Arguments hcl.Attributes
	Range     hcl.Range
}

// All returns the module and every module below it, parents first.
func (m *Module) All() []*Module {
	all := []*Module{m}
	for _, call := range Sorted(m.Calls) {
		if call.Module != nil {
			all = append(all, call.Module.All()...)
		}
	}
	return all
}

// Find returns the configuration of a module instance below m, or nil.
func (m *Module) Find(addr addrs.Module) *Module {
	for _, step := range addr {
		call := m.Calls[step.Name]
		if call == nil || call.Module == nil {
			return nil
		}
		m = call.Module
	}
	return m
}

// Resource returns the block of an instance below m, or nil.
func (m *Module) Resource(addr addrs.Instance) *Resource {
	if module := m.Find(addr.Module); module != nil {
		return module.Resources[addr.Resource.String()]
	}
	return nil
}

// Names returns the keys of a map, sorted.
func Names[T any](blocks map[string]T) []string { return slices.Sorted(maps.Keys(blocks)) }

// Sorted returns the values of a map, by key.
func Sorted[T any](blocks map[string]T) []T {
	sorted := make([]T, 0, len(blocks))
	for _, name := range Names(blocks) {
		sorted = append(sorted, blocks[name])
	}
	return sorted
}

// Key returns the module's name in init's records: the names of the calls that lead to it, between dots.
func (m *Module) Key() string {
	if m.Parent == nil {
		return m.testKey
	}
	return strings.TrimPrefix(m.Parent.Key()+"."+m.Call.Name, ".")
}
