// Package addrs holds the addresses of modules, resources and their instances.
package addrs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// KeyKind says how a block is repeated.
type KeyKind int

// The kinds of key: none, a count index, a for_each key.
const (
	Single KeyKind = iota
	Indexed
	Named
)

// Key tells the instances of one block apart. The zero Key is that of a block that is not repeated.
type Key struct {
	Kind  KeyKind
	Index int
	Name  string
}

// IndexKey is the key of an instance made by count.
func IndexKey(index int) Key { return Key{Kind: Indexed, Index: index} }

// NameKey is the key of an instance made by for_each.
func NameKey(name string) Key { return Key{Kind: Named, Name: name} }

func (k Key) String() string {
	switch k.Kind {
	case Indexed:
		return "[" + strconv.Itoa(k.Index) + "]"
	case Named:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(k.Name)).Bytes()) + "]"
	}
	return ""
}

// JSON returns the key as JSON documents hold it: nil, a number or a string.
func (k Key) JSON() any {
	switch k.Kind {
	case Indexed:
		return k.Index
	case Named:
		return k.Name
	}
	return nil
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Index, other.Index), cmp.Compare(k.Name, other.Name))
}

// Step is one module call on the way from the root.
type Step struct {
	Name string
	Key  Key
}

// Module is the address of a module instance. The root's is empty. It is never changed in place.
type Module []Step

// Child returns the address of an instance of a call made by m.
func (m Module) Child(name string, key Key) Module { return slices.Concat(m, Module{{name, key}}) }

// Keyless returns the address of the module's configuration.
func (m Module) Keyless() Module {
	keyless := make(Module, len(m))
	for i, step := range m {
		keyless[i].Name = step.Name
	}
	return keyless
}

// Prefix returns what goes before the name of something in the module: "" or "module.name.".
func (m Module) Prefix() string {
	var text strings.Builder
	for _, step := range m {
		text.WriteString("module." + step.Name + step.Key.String() + ".")
	}
	return text.String()
}

func (m Module) String() string { return strings.TrimSuffix(m.Prefix(), ".") }

// Resource names a resource, data or ephemeral block within its module.
type Resource struct {
	Mode       Mode
	Type, Name string
}

func (r Resource) String() string {
	if r.Mode != Managed {
		return r.Mode.Keyword() + "." + r.Type + "." + r.Name
	}
	return r.Type + "." + r.Name
}

// Provider returns the provider that the type's name implies.
func (r Resource) Provider() string {
	name, _, _ := strings.Cut(r.Type, "_")
	return name
}

// Instance is the full address of one resource instance.
type Instance struct {
	Module   Module
	Resource Resource
	Key      Key
}

func (i Instance) String() string { return i.Module.Prefix() + i.Resource.String() + i.Key.String() }

// Block returns the address without any key: that of the block in the configuration.
func (i Instance) Block() string { return i.Module.Keyless().Prefix() + i.Resource.String() }

// Equal reports whether two addresses are the same.
func (i Instance) Equal(other Instance) bool { return Compare(i, other) == 0 }

// MarshalText writes the address as String does.
func (i Instance) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (i *Instance) UnmarshalText(text []byte) error {
	parsed, diags := ParseInstance(string(text))
	if diags.HasErrors() {
		return diags
	}
	*i = parsed
	return nil
}

// Compare orders instances as listings do: shallow modules first, then data sources, then by name and key.
func Compare(a, b Instance) int {
	return cmp.Or(
		cmp.Compare(len(a.Module), len(b.Module)),
		slices.CompareFunc(a.Module, b.Module, func(x, y Step) int { return cmp.Or(cmp.Compare(x.Name, y.Name), x.Key.compare(y.Key)) }),
		cmp.Compare(a.Resource.Mode.String(), b.Resource.Mode.String()),
		cmp.Compare(a.Resource.Type, b.Resource.Type),
		cmp.Compare(a.Resource.Name, b.Resource.Name),
		a.Key.compare(b.Key),
	)
}
