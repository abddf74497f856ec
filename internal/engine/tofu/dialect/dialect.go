// Package dialect tells OpenTofu from Terraform, where the two differ.
package dialect

import "strings"

// Dialect is the tool that the engine stands in for.
type Dialect struct {
	Product   string
	Command   string
	Version   string
	Registry  string
	Terraform bool
}

// Of returns the dialect of a command name: Terraform's for "terraform", and otherwise OpenTofu's.
func Of(command string) Dialect {
	if command == "terraform" {
		return Dialect{Product: "Terraform", Command: "terraform", Version: "1.15.5", Registry: "registry.terraform.io", Terraform: true}
	}
	return Dialect{Product: "OpenTofu", Command: "tofu", Version: "1.11.5", Registry: "registry.opentofu.org"}
}

// Pick returns the wording that belongs to the dialect.
func (d Dialect) Pick(tofu, terraform string) string {
	if d.Terraform {
		return terraform
	}
	return tofu
}

// Source returns the full address of a provider, such as registry.opentofu.org/hashicorp/local, from its short name.
func (d Dialect) Source(provider string) string {
	switch {
	case provider == "terraform":
		return "terraform.io/builtin/terraform"
	case !strings.Contains(provider, "/"):
		return d.Registry + "/hashicorp/" + provider
	case strings.Count(provider, "/") == 1:
		return d.Registry + "/" + provider
	}
	return provider
}
