package grader_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"labctl/internal/node/image"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/runner"
)

// A mark, or the comparison with it, leaves out the folders that are still the image's, and must see into them all the same.
func TestAMarkSeesEveryChangeToAnImagesFiles(t *testing.T) {
	need.Thorough(t)
	t.Parallel()
	lab := nodetest.Lab(t, "[nodes.web]\npackages = ['netbase']\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		nodetest.NeedImages(t, runtime, lab)
		ctx := context.Background()
		r, err := runner.New(ctx, lab, runner.Options{Runtime: runtime})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		session, err := r.Start(ctx, lab)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		for _, c := range []struct {
			script string
			want   []string
		}{
			{"cat /usr/share/base-files/motd; ls -R /usr/lib", nil},
			{"echo more >> /usr/share/base-files/motd", []string{"/usr/share/base-files/motd file>file"}},
			{"chmod 700 /usr/lib/apt/methods/copy", []string{"/usr/lib/apt/methods/copy file>file"}},
			{"chmod 700 /usr/lib/apt/methods/file", []string{"/usr/lib/apt/methods/file file>file"}},
			{"cp -p /usr/share/zoneinfo/Asia/Tokyo /run; cat /run/Tokyo > /usr/share/zoneinfo/Asia/Tokyo", []string{"/usr/share/zoneinfo/Asia/Tokyo file>file"}},
			{"mkdir /var/opt/new; touch /var/opt/new/x", []string{"/var/opt/new absent>directory", "/var/opt/new/x absent>file"}},
			{"ln -sfn other /usr/share/common-licenses/GPL", []string{"/usr/share/common-licenses/GPL link>link"}},
			{"rm -r /usr/share/base-passwd; mkdir /usr/share/base-passwd", []string{"/usr/share/base-passwd/group.master file>absent", "/usr/share/base-passwd/passwd.master file>absent"}},
			{"rm -r /usr/lib/lsb; ln -s /tmp /usr/lib/lsb", []string{
				"/usr/lib/lsb directory>link", "/usr/lib/lsb/init-functions file>absent",
				"/usr/lib/lsb/init-functions.d directory>absent", "/usr/lib/lsb/init-functions.d/00-verbose file>absent",
			}},
		} {
			_, noMark := remote.Ask(ctx, session.Node("web"), wire.Mark, "m")
			ran, notRun := session.Probe(ctx, "web", "set -e; "+c.script)
			changes, err := remote.Ask(ctx, session.Node("web"), wire.Changes, "m")
			if noMark != nil || notRun != nil || err != nil || ran.Code != 0 {
				t.Fatal(c.script, noMark, notRun, err, ran)
			}
			var got []string
			for _, change := range changes {
				got = append(got, fmt.Sprintf("%s %s>%s", change.After.Path, change.Before.Kind, change.After.Kind))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", c.script, got, c.want)
			}
		}
	})
}

// A write to a volume copies up none of the folders above it.
func TestAHiddenChangeInAnImagesVolumeIsSeen(t *testing.T) {
	need.Thorough(t)
	nodetest.Need(t, "docker")
	docker := func(args ...string) string {
		said, err := exec.Command(need.Program(t, "docker"), args...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return strings.TrimSpace(string(said))
	}
	container := docker("create", cmp.Or(os.Getenv("LABCTL_IMAGE"), image.Default), "true")
	t.Cleanup(func() { docker("rm", container) })
	const withVolume = "labctl-test:volume"
	docker("commit", "--change", "VOLUME /usr/local/share/man", container, withVolume)
	t.Cleanup(func() { docker("rmi", withVolume) })
	t.Setenv("LABCTL_IMAGE", withVolume)

	lab := nodetest.Lab(t, `
[nodes.web]
[[steps]]
id = "a"
run = "ansible-playbook -i web, site.yml"
checks = [
  {type = "command", node = "web", run = "grep -q ' /usr/local/share/man ' /proc/mounts"},
  {type = "idempotent", title = "fails: /usr/local/share/man/page"},
]`)
	files := nodetest.Files("site.yml", "- {hosts: web, tasks: [{shell: touch /usr/local/share/man/page, changed_when: false}]}")
	nodetest.Expect(t, nodetest.Grade(t, "docker", lab, files))
}
