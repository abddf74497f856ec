//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const example = "examples/web-config"

func (b *bench) realTool(name string) string { return b.reference + "/current/bin/" + name }

func (b *bench) grade(runtime string, runs int) error {
	solved, err := b.folder("solved", example+"/starter", example+"/solution")
	if err != nil {
		return err
	}
	ours, err := median(runs, func(t *timing) error {
		return t.add("", nil, "11 of 11", b.labctl, "grade", example, solved, "--runtime", runtime)
	})
	if err == nil && b.playbook == nil {
		b.playbook, err = b.realPlaybook()
	}
	if err == nil {
		row("`labctl grade` of web-config, nodes included, on "+runtime, ours, b.playbook)
	}
	return err
}

// realPlaybook makes the lab's four runs with a local connection and no containers. Each host gets a
// scratch folder in place of /srv/site, owned by whoever runs the benchmark.
func (b *bench) realPlaybook() (*timing, error) {
	dir, err := b.folder("real", example+"/starter", example+"/solution")
	playbook, unread := os.ReadFile(dir + "/site.yml")
	if err = errors.Join(err, unread); err != nil {
		return nil, err
	}
	local := strings.NewReplacer("/srv/site", dir+"/hosts/{{ inventory_hostname }}", "{{ ansible_user }}", strconv.Itoa(os.Getuid()), "become: true", "become: false")
	if err := os.WriteFile(dir+"/site.yml", []byte(local.Replace(string(playbook))), 0o644); err != nil {
		return nil, err
	}
	env := []string{"LC_ALL=C.UTF-8", "ANSIBLE_PIPELINING=1", "ANSIBLE_PYTHON_INTERPRETER=" + b.realTool("python")}
	return median(3, func(t *timing) error {
		play := func(expected string, extra ...string) error {
			return t.add(dir, env, expected, append([]string{b.realTool("ansible-playbook"), "-c", "local", "-i", "inventory.ini", "site.yml"}, extra...)...)
		}
		return errors.Join(os.RemoveAll(dir+"/hosts"), play("changed=3"), play("changed=0"),
			os.Chmod(dir+"/hosts/192.168.1.21", 0o700), play("changed=1"),
			os.Remove(dir+"/hosts/192.168.1.22/static.conf"), play("changed=1", "--check"))
	})
}

const chain = `
resource "local_file" "network" {
  filename = "network.txt"
  content  = "network"
}
resource "local_file" "database" {
  filename = "database.txt"
  content  = "on ${local_file.network.id}"
}
resource "local_file" "app" {
  filename = "app.txt"
  content  = "on ${local_file.database.id}"
}
`

func (b *bench) tofu() error {
	commands := func(program string) func(*timing) error {
		return func(t *timing) error {
			dir, err := os.MkdirTemp(b.dir, "tofu-")
			tofu := func(expected, args string) error {
				return t.add(dir, []string{"TF_CLI_CONFIG_FILE=" + b.reference + "/cli.tfrc", "TF_CLI_ARGS=-no-color"}, expected, append([]string{program}, strings.Fields(args)...)...)
			}
			return errors.Join(err, os.WriteFile(dir+"/main.tf", []byte(chain), 0o644),
				tofu("initialized", "init"), tofu("3 to add", "plan"), tofu("3 added", "apply -auto-approve"), tofu("No changes", "plan"),
				os.WriteFile(dir+"/app.txt", []byte("edited"), 0o644),
				tofu("has been deleted", "plan -refresh-only"), tofu("No changes", "plan -refresh=false"),
				tofu("Apply complete", "apply -refresh-only -auto-approve"), tofu("1 added", "apply -auto-approve"),
				tofu("3 to destroy", "plan -destroy"), tofu("3 destroyed", "destroy -auto-approve"))
		}
	}
	ours, err := median(15, commands(b.dir+"/bin/tofu"))
	theirs, failed := median(3, commands(b.realTool("tofu")))
	if err = errors.Join(err, failed); err == nil {
		row("Ten `tofu` commands on a three-file chain", ours, theirs)
	}
	return err
}

func (b *bench) inventory() error {
	for _, hosts := range []int{1000, 10000} {
		var text strings.Builder
		for i := range hosts {
			if group := i / 100; i%100 == 0 {
				fmt.Fprintf(&text, "[site:children]\nrack%[1]d\n[rack%[1]d:vars]\nrack=%[1]d\n[rack%[1]d]\n", group)
			}
			fmt.Fprintf(&text, "host%05d slot=%d tier=web\n", i, i%100)
		}
		path := filepath.Join(b.dir, fmt.Sprint("hosts", hosts))
		list := func(program string) func(*timing) error {
			return func(t *timing) error {
				return t.add(b.dir, []string{"LC_ALL=C.UTF-8"}, fmt.Sprintf("host%05d", hosts-1), program, "-i", path, "--list")
			}
		}
		err := os.WriteFile(path, []byte(text.String()), 0o644)
		ours, failed := median(9, list(b.dir+"/bin/ansible-inventory"))
		theirs, failedToo := median(3, list(b.realTool("ansible-inventory")))
		if err := errors.Join(err, failed, failedToo); err != nil {
			return err
		}
		row(fmt.Sprintf("`ansible-inventory --list`, %d hosts", hosts), ours, theirs)
	}
	return nil
}
