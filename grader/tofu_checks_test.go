package grader_test

import (
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestTofuChecks(t *testing.T) {
	lab := nodetest.Lab(t, `
[[steps]]
id = "apply"
run = "tofu init && tofu plan -out=saved && tofu apply saved"
checks = [
  {type = "plan", file = "saved", mode = "normal", refresh = true, targets = [], create = ["terraform_data.c[1]", "terraform_data.c[0]", "terraform_data.a", "terraform_data.b", "terraform_data.loose"]},
  {type = "plan", stage = "applied", empty = true, title = 'fails: should say "No changes"'},
  {type = "plan", file = "other", title = "fails: No plan was saved as other"},
  {type = "plan", stage = "shown", title = "fails: No plan was shown"},
  {type = "order", action = "create", addresses = ["terraform_data.a", "terraform_data.b", "terraform_data.c"]},
  {type = "order", action = "create", addresses = ["terraform_data.a", "terraform_data.c[1]"]},
  {type = "order", action = "create", addresses = ["terraform_data.loose", "terraform_data.c"], title = "fails: Nothing in terraform_data.c refers to terraform_data.loose"},
  {type = "order", action = "delete", addresses = ["terraform_data.b", "terraform_data.a"], title = "fails: Nothing was destroyed"},
  {type = "state", has = "terraform_data.c[0]", lacks = "terraform_data.z", outputs = []},
  {type = "state", addresses = ["terraform_data.a"], title = "fails: should record terraform_data.a, not"},
  {type = "idempotent", title = "fails: would still create terraform_data.a;"},
]

[[steps]]
id = "second"
run = "tofu apply -auto-approve"
checks = [
  {type = "idempotent"},
  {type = "plan", file = "saved", empty = false},
  {type = "state", since = "apply", serial = "same", lineage = "same", changed = false},
  {type = "state", since = "apply", serial = "higher", title = "fails: should have a higher serial"},
  {type = "state", since = "apply", lineage = "new", title = "fails: should have a new lineage"},
]

[[steps]]
id = "blind"
run = "tofu plan -refresh=false"
checks = [{type = "idempotent", title = "fails: Only a whole plan"}]

[[steps]]
id = "restless"
files = "restless"
run = "tofu apply -auto-approve"
checks = [{type = "idempotent", rerun = true, title = "fails: would still update terraform_data.clock (input: "}]

[[steps]]
id = "laundered"
run = "jq '.serial += 5' terraform.tfstate > edited; mv edited terraform.tfstate; tofu apply -auto-approve"
checks = [{type = "exit"}, {type = "state", has = "terraform_data.a", title = "fails: edited by hand"}]`)
	files := nodetest.Files("main.tf", `
resource "terraform_data" "a" {}
resource "terraform_data" "loose" {}
locals { through = terraform_data.a.id }
resource "terraform_data" "b" { input = local.through }
resource "terraform_data" "c" {
  count      = 2
  depends_on = [terraform_data.b]
}`, "restless/clock.tf", "resource \"terraform_data\" \"clock\" {\n  input = uuid()\n}\n")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, files)
		nodetest.Expect(t, result)
		if at := result.Steps[3].Checks[0]; at.File != "restless/clock.tf" || at.Line != 2 {
			t.Errorf("the restless attribute is put at %s:%d", at.File, at.Line)
		}
	})
}
