//go:build linux

package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"labctl/internal/testing/need"
)

// cloudMasks are, for a case with `# cloud: aws`, what is random or moto's own invention, and what stands in its place.
var cloudMasks = []struct {
	pattern *regexp.Regexp
	mask    string
}{
	{regexp.MustCompile(`(?m)^(Acquiring|Releasing) state lock\. .*\n`), ""},
	{regexp.MustCompile(`\b(i|ami|vpc|subnet|sg|sgr|igw|rtb|rtbassoc|acl|dopt|eni|vol|snap|nat|eipalloc|eipassoc|key|lt)-[0-9a-f]{8,17}\b`), "${1}-ID"},
	{regexp.MustCompile(`(unique_id += ")\w+|\bA(IDA|ROA|NPA|IPA|GPA|KIA)[A-Z0-9]{12,}|20\d{16}[0-9a-f]{8}\b`), "${1}UNIQUE"},
	{regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "UUID"},
	{regexp.MustCompile(`\b\d{12}\b`), "ACCOUNT"},
	{regexp.MustCompile(`\b(ec2|ip)(-\d+){4}\.[\w.-]+|[\w.-]+\.(elb|rds)\.amazonaws\.com`), "DNS-NAME"},
	{regexp.MustCompile(`\b\d{1,3}(?:\.\d{1,3}){3}\b($|[^/]|/\D)`), "ADDRESS${1}"},
	{regexp.MustCompile(`\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00| \+0000 UTC)?`), "TIME"},
}

func (c testCase) masked(output string) string {
	for _, each := range cloudMasks {
		if c.option("cloud") != "" {
			output = each.pattern.ReplaceAllString(output, each.mask)
		}
	}
	return output
}

// withMoto runs its arguments beside a fresh moto.
const withMoto = `ip link set lo up || exit
"$0" -H 127.0.0.1 -p 5000 &>/dev/null & trap "kill $!" EXIT
until (: >/dev/tcp/127.0.0.1/5000) 2>/dev/null; do kill -0 $! || exit; sleep .2; done
"$@"`

// command returns what runs a case, and what that adds to its environment.
// The real provider gets a network with only loopback, so that it can reach nothing but moto.
func (c testCase) command(t *testing.T, root string, realTools bool) (argv, env []string) {
	argv = []string{"bash", "-c", c.section("cmd")}
	if c.option("cloud") == "" {
		return argv, nil
	}
	env = []string{"AWS_ACCESS_KEY_ID=practice", "AWS_SECRET_ACCESS_KEY=practice", "AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true"}
	aws, err := os.Executable()
	must(t, err)
	if realTools {
		installed := filepath.Join(need.Reference(t), "cloud", "bin")
		if _, err := os.Stat(installed); err != nil || os.Geteuid() != 0 {
			t.Skip("needs root, and scripts/install-reference --cloud")
		}
		// moto is also the proxy, because the provider asks ACCOUNT.127.0.0.1 for a bucket's tags.
		aws, env = filepath.Join(installed, "aws"), append(env, "AWS_ENDPOINT_URL=http://127.0.0.1:5000", "HTTP_PROXY=http://127.0.0.1:5000")
		argv = append([]string{"unshare", "--net", "bash", "-c", withMoto, filepath.Join(installed, "moto_server")}, argv...)
	}
	must(t, os.Symlink(aws, filepath.Join(root, "bin", "aws")))
	return argv, append(env, "LABCTL_CLOUD="+filepath.Join(root, "cloud"))
}
