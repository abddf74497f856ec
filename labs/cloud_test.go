package labs_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"labctl/labs"
)

func TestTheCloudsKeysAreValidated(t *testing.T) {
	const step = "\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{%s}]"
	const exit, query = "type = 'exit'", "type = 'cloud', query = 'length', equals = 0, resource = "
	for _, c := range []struct{ top, check, want string }{
		{"cloud = 'azure'", exit, "aws"},
		{"cloud = 'aws'\nengine = 'real'", exit, "only the built-in engine"},
		{"[nodes.web]\ninstance = true", exit, "an instance needs a cloud"},
		{"cloud = 'aws'\n[nodes.control]\ninstance = true", exit, "control cannot be an instance"},
		{"", query + "'aws_vpc'", "needs a cloud"},
		{"", "type = 'state', path = 's3://b/k'", "needs a cloud"},
		{"cloud = 'aws'", query + "'aws_s3_buckets'", `"aws_s3_bucket"`},
	} {
		text := "format = 1\ntitle = 'Cloud'\n" + c.top + strings.Replace(step, "%s", c.check, 1)
		if _, err := labs.Load(fstest.MapFS{labs.FileName: {Data: []byte(text)}}, "cloud", labs.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngives %v", text, err)
		}
	}
}
