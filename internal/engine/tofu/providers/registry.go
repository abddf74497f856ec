// Package providers holds the table of the providers that are built in, and the small ones among them.
package providers

import (
	"maps"
	"path"
	"slices"
	"sync"

	aws "labctl/internal/engine/cloud/provider"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

// Find returns a provider by its short name (see addrs.ProviderName), or nil.
func Find(name string) plugin.Provider { return registry()[name] }

// Names lists the providers by their short names.
func Names() []string { return slices.Sorted(maps.Keys(registry())) }

// A provider of another namespace than HashiCorp's is listed as NAMESPACE/NAME.
var registry = sync.OnceValue(func() map[string]plugin.Provider {
	return map[string]plugin.Provider{
		"aws":       aws.Provider{},
		"archive":   newSimple("2.8.0", archiveTypes),
		"time":      newSimple("0.14.0", timeTypes),
		"tls":       tlsProvider(),
		"local":     newSimple("2.9.0", localTypes),
		"null":      newSimple("3.3.0", nullTypes),
		"random":    newSimple("3.9.0", randomTypes),
		"terraform": newSimple("", terraformTypes), // part of the tool, so it has no version
	}
})

// NameOf returns the short name of the provider that a type belongs to, going by the type's first word.
func NameOf(resource addrs.Resource) string {
	word := resource.Provider()
	for name := range registry() {
		if path.Base(name) == word {
			return name
		}
	}
	return word
}

// Schema returns the schema of a resource's type, or nil.
func Schema(resource addrs.Resource) *plugin.Schema {
	provider := Find(NameOf(resource))
	if provider == nil {
		return nil
	}
	schema, _ := provider.Schema(resource.Mode, resource.Type)
	return schema
}

// TypeNames lists the types of every provider.
func TypeNames(mode addrs.Mode) (names []string) {
	for _, name := range Names() {
		names = append(names, Find(name).Names(mode)...)
	}
	return names
}
