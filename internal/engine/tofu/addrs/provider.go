package addrs

import (
	"strings"

	"labctl/internal/engine/tofu/dialect"
)

// ProviderConfig is the address of a provider block, or of the empty one that the root module has by default.
type ProviderConfig struct {
	Prefix string // of the module that holds the block
	Name   string // as ProviderName gives it
	Alias  string
}

// ProviderName shortens a provider's source: one of HashiCorp's is its bare name, and another NAMESPACE/NAME.
// The two public registries count as one.
func ProviderName(source string) string {
	for _, prefix := range []string{"registry.opentofu.org/", "registry.terraform.io/", "terraform.io/builtin/", "hashicorp/", "opentofu/"} {
		source = strings.TrimPrefix(source, prefix)
	}
	return source
}

// In returns the address as a tool writes it, such as module.a.provider["registry.opentofu.org/hashicorp/aws"].west.
func (p ProviderConfig) In(d dialect.Dialect) string {
	return strings.TrimSuffix(p.Prefix+`provider["`+d.Source(p.Name)+`"].`+p.Alias, ".")
}

// ParseProviderConfig reads what In wrote.
func ParseProviderConfig(text string) (ProviderConfig, bool) {
	prefix, rest, opened := strings.Cut(text, `provider["`)
	source, alias, closed := strings.Cut(rest, `"]`)
	return ProviderConfig{prefix, ProviderName(source), strings.TrimPrefix(alias, ".")}, opened && closed
}
