package picture

import (
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestCloudObjectsStandBesideAStateInABucket(t *testing.T) {
	lab := nodetest.Lab(t, `
cloud = "aws"
[[steps]]
id = "drift"
run = '''aws s3 mb s3://states && tofu init && tofu apply -auto-approve
aws iam tag-user --user-name edited --tags Key=By,Value=hand
aws iam delete-user --user-name gone'''
checks = [{type = "exit"}]`)
	state := draw(t, lab, nodetest.Files("main.tf", `
terraform {
  backend "s3" {
    bucket = "states"
    key    = "team.tfstate"
  }
}
resource "aws_iam_user" "all" {
  for_each = toset(["edited", "gone", "kept"])
  name     = each.key
}`))["drift"].State
	if state == nil || len(state.Resources) != 3 {
		t.Fatalf("the picture is %+v", state)
	}
	same(t, state.File, "s3://states/team.tfstate")
	same(t, state.Resources[0].Object, &Object{Path: "edited", Exists: true, Attributes: []Attribute{
		{Name: "id", Value: `"edited"`}, {Name: "name", Value: `"edited"`}, {Name: "tags", Value: `{"By":"hand"}`, Differs: true},
	}})
	same(t, state.Resources[1].Object, &Object{Path: "gone"})
	same(t, state.Resources[2].Object.Matches, true)
}
