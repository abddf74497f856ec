//go:build unix

package command

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestRemoteModulesComeFromTheMirror(t *testing.T) {
	const calls = `module "a" {
  source  = "acme/net/aws"
  version = "~> 1.0"
}
module "b" { source = "git::https://example.com/acme/tools.git//inner?ref=v1" }
output "both" { value = "${module.a.v} ${module.b.v}" }
`
	folder(t, "main.tf", calls,
		"module-mirror/acme/net/aws/1.9.0/main.tf", `output "v" { value = "old" }`,
		"module-mirror/acme/net/aws/1.10.0/main.tf", `output "v" { value = "fits" }`,
		"module-mirror/acme/net/aws/2.0.0/main.tf", `output "v" { value = "new" }`,
		"module-mirror/example.com/acme/tools/v1/inner/main.tf", `output "v" { value = "git" }`)
	mentions(t, succeed(t, "tofu init").stdout, "Downloading registry.opentofu.org/acme/net/aws 1.10.0 for a...", "- b in .terraform/modules/b/inner")
	equal(t, "output", succeed(t, "tofu plan -out p", "tofu apply p", "tofu output -raw both").stdout, "fits git")

	write(t, "main.tf", strings.Replace(calls, "~> 1.0", ">= 2.0", 1))
	mentions(t, call(t, "tofu plan").stderr, "Module version requirements have changed")
	equal(t, "upgraded", succeed(t, "tofu init", "tofu apply -auto-approve", "tofu output -raw both").stdout, "new git")

	write(t, "main.tf", strings.Replace(calls, "~> 1.0", "3.0.0", 1))
	unsupported, mistakes := call(t, "tofu init").problems()
	if len(unsupported) > 0 || len(mistakes) != 1 {
		t.Errorf("a version that does not exist: unsupported %v, mistakes %v", unsupported, mistakes)
	}
}

func TestAnOlderProviderIsAcceptedAndExplained(t *testing.T) {
	const source = "terraform {\nrequired_providers {\nlocal = { version = \"%s\" }\n}\n}\n" + chain
	for constraint, version := range map[string]string{"1.4.0": "1.4.0", "~> 2.2.0": "2.2.0", ">= 1.0, < 2.0": "1.0.0"} {
		folder(t, "main.tf", strings.Replace(source, "%s", constraint, 1))
		mentions(t, succeed(t, "tofu init").stdout, "v"+version+" will behave as v2.9.0")
		succeed(t, "tofu apply -auto-approve")
	}
	folder(t, "main.tf", chain, ".terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/local\" {\n  version = \"2.1.0\"\n  hashes = [\n    \"h1:kept\",\n  ]\n}\n")
	mentions(t, succeed(t, "terraform init").stdout, "v2.1.0 will behave as v2.9.0")
	mentions(t, string(read(t, ".terraform.lock.hcl")), "2.1.0", "h1:kept")
	succeed(t, "terraform apply -auto-approve")
}

func TestInALabEitherNameMayBeTyped(t *testing.T) {
	for _, names := range [][2]string{{"tofu", "terraform"}, {"terraform", "tofu"}} {
		folder(t, "main.tf", chain)
		for i, line := range []string{"init", "plan -out p", "apply p", "validate", "show", "init", "apply -auto-approve", "destroy -auto-approve"} {
			var printed bytes.Buffer
			c := tool.Call{Name: names[i%2], Args: strings.Fields(line), Stdout: &printed, Stderr: &printed, Emit: func(event.Event) {}, Lab: struct{ tool.Lab }{}}
			if Main(t.Context(), c) != 0 {
				t.Fatalf("%s %s:\n%s", c.Name, line, &printed)
			}
		}
	}
}

func TestTheLogKeepsToItsLevelAndItsFile(t *testing.T) {
	folder(t, "main.tf", `resource "terraform_data" "a" { input = sensitive("hunter2") }`)
	t.Setenv("TF_LOG", "info")
	if logged := succeed(t, "tofu plan").stderr; !strings.Contains(logged, "[INFO]  OpenTofu version") || strings.Contains(logged, "[DEBUG]") {
		t.Errorf("at INFO:\n%s", logged)
	}
	t.Setenv("TF_LOG", "TRACE")
	t.Setenv("TF_LOG_PATH", "log")
	equal(t, "stderr", succeed(t, "tofu plan", "tofu apply -auto-approve").stderr, "")
	logged := string(read(t, "log"))
	mentions(t, logged, `"plan"`, `"apply"`, "[TRACE]", "terraform_data.a: Creating")
	if strings.Contains(logged, "hunter2") {
		t.Errorf("the log has the secret:\n%s", logged)
	}
}

func TestAnApplyWithARemoteProvisionerMakesNothing(t *testing.T) {
	folder(t, "main.tf", chain+"resource \"terraform_data\" \"a\" {\ninput = local_file.app.id\nprovisioner \"remote-exec\" { inline = [] }\n}\n")
	succeed(t, "tofu init", "tofu plan")
	mentions(t, call(t, "tofu apply -auto-approve").stderr, "Not supported by labctl: the remote-exec provisioner")
	if _, err := os.Stat("network.txt"); err == nil {
		t.Error("network.txt was made")
	}
}
