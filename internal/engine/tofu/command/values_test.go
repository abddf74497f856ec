//go:build unix

package command

import (
	"fmt"
	"strings"
	"testing"
)

// TestAwkwardValuesNeverCrash puts null, unknown, sensitive and mistyped values in every place that takes an expression.
func TestAwkwardValuesNeverCrash(t *testing.T) {
	values := []string{
		`null`, `tostring(null)`, `""`, `"x"`, `-1.5`, `1/0`, `true`, `[]`, `[null]`, `{}`, `{ a = null }`, `toset([])`, `toset([null])`,
		`sensitive("x")`, `sensitive(null)`, `sensitive(true)`, `[sensitive("x")]`, `{ a = sensitive(1) }`, `sensitive({ a = [1] })`, `toset([sensitive("x")])`,
		`local.later`, `[local.later]`, `{ a = local.later }`, `toset([local.later, "x"])`, `sensitive(local.later)`, `terraform_data.seed`, `"{\"a\":[null]}"`,
	}
	resource := func(body string) string { return "resource \"terraform_data\" \"x\" {\n" + body + "\n}" }
	places := []string{
		"output \"o\" {\nvalue = %s\nsensitive = true\n}", `output "o" { value = %s }`,
		resource("input = %s"), resource("count = %s"), resource("for_each = %s"), resource("lifecycle { enabled = %s }"),
		resource("input = %s\nlifecycle { ignore_changes = [input.a, input[0]] }"),
		resource("lifecycle {\nprecondition {\ncondition = [local.later, %s][1]\nerror_message = %[1]s\n}\n}"),
		resource("provisioner \"local-exec\" {\ncommand = \"true\"\nenvironment = %s\nquiet = %[1]s\n}"),
		resource("") + "\nimport {\nto = terraform_data.x\nid = %s\n}",
		`resource "null_resource" "x" { triggers = %s }`, `resource "random_shuffle" "x" { input = %s }`, `resource "random_string" "x" { length = %s }`,
		"data \"terraform_remote_state\" \"x\" {\nbackend = \"local\"\ndefaults = %s\n}",
	}
	const base = "terraform {\nrequired_providers {\nnull = {}\nrandom = {}\n}\n}\nresource \"terraform_data\" \"seed\" {}\nlocals { later = timestamp() }\n"
	for _, place := range places {
		folder(t, "base.tf", base)
		succeed(t, "tofu init")
		for _, value := range values {
			source := fmt.Sprintf(place, value)
			write(t, "main.tf", source)
			// Each value is planned over the state that the one before it left.
			for _, line := range []string{"tofu plan -out=p", "tofu show -json p", "tofu apply p", "tofu show"} {
				o := call(t, line)
				if strings.Contains(o.stderr, "Internal error") || strings.Contains(o.stderr, "Failed to save") || strings.Contains(o.stderr, "Failed to write") {
					t.Errorf("%s\n%s\n%.1500s", line, source, o.stderr)
				}
				if o.status != 0 {
					break
				}
			}
		}
	}
}
