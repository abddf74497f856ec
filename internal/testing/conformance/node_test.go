//go:build linux

package conformance

import (
	"archive/tar"
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

// outsideALab matches the cases whose output is rightly different in a node: they need root or a
// program that a node lacks, or they try to reach a host, which in a lab is looked up among the nodes,
// or they hand a folder from Terraform to OpenTofu, which in a lab are one tool.
var outsideALab = regexp.MustCompile(`(?m)^# (needs|cloud):|\b(git|(ansible_)?python3?(_version)?|perl|script|zip|unzip)\b|UNREACHABLE|unreachable=[1-9]|^terraform init.*\ntofu init`)

// TestCasesInANode runs every eighth case on one control node, one after another. There an engine's
// process serves command after command, so this finds what one leaves behind for the next.
func TestCasesInANode(t *testing.T) {
	need.Thorough(t)
	need.Program(t, "/usr/bin/jq")
	nodetest.Need(t, "sandbox")
	paths, err := filepath.Glob("testdata/*/*/*.txtar")
	must(t, err)
	var lab strings.Builder
	var names, wants []string
	files := map[string][]byte{}
	for i := 0; i < len(paths); i += 8 {
		archive, err := txtar.ParseFile(paths[i])
		must(t, err)
		c := testCase{archive}
		const longestWant = 16 << 10 // a grade keeps only the ends of a long output
		if outsideALab.Match(txtar.Format(archive)) || len(c.section("want")) > longestWant {
			continue
		}
		dir := fmt.Sprintf("/tmp/case-%d", len(names))
		for _, file := range c.Files {
			name := dir[1:] + "/work/" + file.Name
			if file.Name == "cmd" || file.Name == "want" {
				name = dir[1:] + "/" + file.Name
			}
			files[name] = file.Data
		}
		settings := strings.Join(fixedSettings, " ") + " LABCTL_ANSIBLE_VERSION=" + c.option("ansible")
		// A node's own jq sorts keys, which the recordings' did not, so this is the host's, from where the sandbox keeps it.
		run := fmt.Sprintf(`jq() { /.labctl/host/usr/bin/jq "$@"; }; export -f jq; tar xf cases.tar -C / %s && mkdir -p %[2]s/home %[2]s/work && cd %[2]s/work && env HOME=%[2]s/home WORK=$PWD %s bash -c "$(cat ../cmd)" 2>/dev/null`,
			dir[1:], dir, settings)
		fmt.Fprintf(&lab, "[[steps]]\nid = 'case-%d'\nrun = '%s'\nchecks = [{type = 'exit'}]\n", len(names), run)
		names, wants = append(names, paths[i]), append(wants, c.section("want"))
	}
	// In an archive, the files are not normalised as a learner's are.
	var packed bytes.Buffer
	entries := tar.NewWriter(&packed)
	for name, data := range files {
		must(t, entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}))
		_, err := entries.Write(data)
		must(t, err)
	}
	must(t, entries.Close())

	result := nodetest.Grade(t, "sandbox", nodetest.Lab(t, lab.String()), nodetest.Files("cases.tar", packed.String()))
	if len(result.Steps) < 100 {
		t.Fatalf("only %d cases ran: %s", len(result.Steps), result.Message)
	}
	for i, step := range result.Steps {
		if got := normalise(step.Output, fmt.Sprintf("/tmp/case-%d/work", i)); got != wants[i] {
			t.Errorf("%s: %s\n%s", names[i], step.Message, udiff.Unified("want", "got", wants[i], got))
		}
	}
}
