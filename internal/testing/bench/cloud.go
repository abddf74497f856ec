//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

const estate = `
provider "aws" { region = "us-east-1" }
data "aws_ami" "linux" {
  most_recent = true
  owners      = ["amazon"]
  filter {
    name   = "name"
    values = ["al2023-ami-2023.*-x86_64"]
  }
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "main" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_instance" "main" {
  ami           = data.aws_ami.linux.id
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.main.id
}
resource "aws_s3_bucket" "main" { bucket = "benchmark" }
`

const (
	// isolated is the first argument of the benchmark when it has started itself in a network with only loopback.
	isolated    = "__cloud"
	motoAddress = "127.0.0.1:5000"
)

// cloud runs where the real provider can reach nothing but moto.
func (b *bench) cloud() error {
	if _, err := os.Stat(b.reference + "/cloud"); err != nil || os.Geteuid() != 0 {
		return errors.New("it needs root, and scripts/install-reference --cloud")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	inner := exec.Command("unshare", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "-", self, isolated, b.dir, b.reference)
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	return inner.Run()
}

func (b *bench) isolatedCloud() error {
	if interfaces, err := net.Interfaces(); err != nil || len(interfaces) > 1 && hasAddress(interfaces[1:]) {
		return errors.New("this network has more than loopback")
	}
	ours, err := median(15, func(t *timing) error { return b.cloudCommands(t, b.dir+"/bin/tofu") })
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	moto := exec.CommandContext(ctx, b.reference+"/cloud/bin/moto_server", "-H", "127.0.0.1", "-p", "5000")
	if err := moto.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = moto.Wait() // it was killed
	}()
	if err := awaitMoto(); err != nil {
		return err
	}
	// moto is also the proxy, because the provider asks ACCOUNT.127.0.0.1 for a bucket's tags.
	theirs, err := median(1, func(t *timing) error {
		return b.cloudCommands(t, b.realTool("tofu"), "AWS_ENDPOINT_URL=http://"+motoAddress, "HTTP_PROXY=http://"+motoAddress,
			"AWS_ACCESS_KEY_ID=practice", "AWS_SECRET_ACCESS_KEY=practice", "AWS_EC2_METADATA_DISABLED=true", "TF_CLI_CONFIG_FILE="+b.reference+"/cli.tfrc")
	})
	if err == nil {
		row("`init`, `apply`, `plan` and `destroy` of a VPC, subnet, instance and bucket", ours, theirs)
	}
	return err
}

func hasAddress(interfaces []net.Interface) bool {
	for _, each := range interfaces {
		if addresses, err := each.Addrs(); err != nil || len(addresses) > 0 {
			return true
		}
	}
	return false
}

func awaitMoto() (err error) {
	for range 600 {
		var conn net.Conn
		if conn, err = net.Dial("tcp", motoAddress); err == nil {
			return conn.Close()
		}
		time.Sleep(200 * time.Millisecond)
	}
	return fmt.Errorf("moto did not start: %w", err)
}

func (b *bench) cloudCommands(t *timing, program string, env ...string) error {
	dir, err := os.MkdirTemp(b.dir, "cloud-")
	tofu := func(expected, args string) error {
		return t.add(dir, append([]string{"TF_CLI_ARGS=-no-color", "LABCTL_CLOUD=" + dir + "/account"}, env...), expected, append([]string{program}, strings.Fields(args)...)...)
	}
	return errors.Join(err, os.WriteFile(dir+"/main.tf", []byte(estate), 0o644),
		tofu("initialized", "init"), tofu("4 added", "apply -auto-approve"), tofu("No changes", "plan"), tofu("4 destroyed", "destroy -auto-approve"))
}
