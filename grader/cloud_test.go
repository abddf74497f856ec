package grader_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"labctl/grader"
	"labctl/internal/protocol/tool"
	"labctl/internal/testing/nodetest"
)

const anInstance = `
data "aws_ami" "linux" {
  most_recent = true
  owners      = ["amazon"]
  filter {
    name   = "name"
    values = ["al2023-*-x86_64"]
  }
}
resource "aws_instance" "web" {
  ami           = data.aws_ami.linux.id
  instance_type = "t3.micro"
  tags          = { Name = "web2" }
}
output "address" { value = aws_instance.web.public_ip }
`

func TestCloudChecks(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
cloud = "aws"
[[steps]]
id = "apply"
before = [{run = "aws s3 mb s3://states"}]
run = "tofu init && tofu apply -auto-approve"
checks = [
  {type = "cloud", resource = "aws_s3_bucket", query = "[.[].tags.Team | values]", equals = ["web"]},
  {type = "cloud", resource = "aws_s3_bucket", query = "[.[].region]", equals = ["us-east-1", "eu-west-1"]},
  {type = "cloud", resource = "aws_s3_bucket", query = "length", equals = 1, title = "fails: should be 1, but is 2"},
  {type = "cloud", resource = "aws_vpc", query = "length", equals = 0},
  {type = "cloud", resource = "aws_vpc", query = ".[0].cidr_block", equals = "10.0.0.0/16", title = "fails: The account has no aws_vpc"},
  {type = "state", path = "s3://states/site.tfstate", addresses = ["aws_s3_bucket.site"]},
  {type = "state", path = "s3://states/other.tfstate", has = "aws_s3_bucket.site", title = "fails: s3://states/other.tfstate"},
]

[[steps]]
id = "elsewhere"
run = "export LABCTL_CLOUD=/tmp/own; aws iam create-user --user-name ada && test ! -e /tmp/own"
checks = [{type = "exit"}, {type = "cloud", resource = "aws_iam_user", query = "[.[].name]", equals = ["ada"]}]

[[steps]]
id = "edited"
run = "aws s3 cp s3://states/site.tfstate - | jq '.serial += 1' | aws s3 cp - s3://states/site.tfstate"
checks = [{type = "state", path = "s3://states/site.tfstate", has = "aws_s3_bucket.site", title = "fails: edited by hand"}]`)
	files := nodetest.Files("main.tf", `
terraform {
  backend "s3" {
    bucket       = "states"
    key          = "site.tfstate"
    use_lockfile = true
  }
}
provider "aws" { region = "eu-west-1" }
resource "aws_s3_bucket" "site" {
  bucket = "site"
  tags   = { Team = "web" }
}`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		g := nodetest.Grader(t, runtime, lab)
		for range 2 { // each replay has an account of its own
			nodetest.Expect(t, g.Grade(t.Context(), grader.Submission{Files: files}))
		}
	})
}

func TestOnlyItsInstancesAddressLeadsToANode(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
cloud = "aws"
[nodes.web1]
instance = true
[nodes.web2]
instance = true
users = ["ec2-user"]

[[steps]]
id = "configure"
run = '''set -e
tofu init; tofu apply -auto-approve; tofu output -raw address >address
ansible all -i "$(cat address)," -m copy -a 'content=hello dest=/tmp/page'
ssh "ec2-user@$(cat address)" cat /tmp/page'''
checks = [{type = "exit"}, {type = "file", node = "web2", path = "/tmp/page", content = "hello"}, {type = "file", node = "web1", path = "/tmp/page", kind = "absent"}]

[[steps]]
id = "by-name"
run = "ssh web2 true || ansible all -i web2, -m ping"
checks = [{type = "exit", code = 4}]

[[steps]]
id = "destroyed"
run = 'tofu destroy -auto-approve && ansible all -i "$(cat address)," -m ping'
checks = [{type = "exit", code = 4}]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nodetest.Files("main.tf", anInstance)))
	})
}

func TestWhatTheCloudLacksIsNotGraded(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	const steps = "[[steps]]\nid = 'a'\nrun = 'tofu init && tofu apply -auto-approve && aws lambda list-functions'\nchecks = [{type = 'exit'}]"
	for name, header := range map[string]string{"a lab with no cloud": "", "another service": "cloud = 'aws'\n"} {
		if result := nodetest.Grade(t, "sandbox", nodetest.Lab(t, header+steps), nodetest.Files("main.tf", anInstance)); result.Status != grader.Error {
			t.Errorf("%s: the result is %s: %s", name, result.Status, result.Steps[0].Output)
		}
	}
}

func TestAServerCanBeAnInstance(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
cloud = "aws"
[nodes.web2]
instance = true
server = true
users = ["admin"]

[[steps]]
id = "configure"
run = '''set -e
tofu init; tofu apply -auto-approve; address=$(tofu output -raw address)
ansible all -i "$address," -b -m copy -a 'content=hello dest=/srv/page'
ssh "$address" cat /srv/page'''
checks = [{type = "exit"}, {type = "file", node = "web2", path = "/srv/page", content = "hello"}]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		nodetest.NeedImages(t, runtime, lab)
		nodetest.Expect(t, nodetest.Grade(t, runtime, lab, nodetest.Files("main.tf", anInstance)))
	})
}

func TestTheCloudCheckListsEveryType(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	rest, err := os.ReadFile("testdata/cloud.tf")
	if err != nil {
		t.Fatal(err)
	}
	files := []string{"first/main.tf", string(rest)} // while the default subnets are the only ones
	for _, name := range []string{"iam", "instance", "network", "s3"} {
		archive, err := txtar.ParseFile("../internal/testing/conformance/testdata/cloud/types/" + name + "-types.txtar")
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			files = append(files, name+"/"+file.Name, string(file.Data))
		}
	}
	lab := "cloud = 'aws'\n[[steps]]\nid = 'all'\nrun = 'for dir in */; do tofu -chdir=$dir init && tofu -chdir=$dir apply -auto-approve || exit; done'\nchecks = [{type = 'exit'},\n"
	for _, name := range tool.CloudTypes() {
		lab += fmt.Sprintf("{type = 'cloud', resource = '%s', query = 'length > 0', equals = true},\n", name)
	}
	nodetest.Expect(t, nodetest.Grade(t, "sandbox", nodetest.Lab(t, lab+"]"), nodetest.Files(files...)))
}
