package glob

import "testing"

func TestAny(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"*.tfstate*", "terraform.tfstate.backup", true},
		{"*.tfstate*", "envs/terraform.tfstate.d/dev/x", true},
		{"*.tfstate*", "main.tf", false},
		{".terraform/", "a/.terraform/modules/m.json", true},
		{".terraform/", ".terraform.lock.hcl", false},
		{"/var/log", "/var/log/app/a.log", true},
		{"/var/log", "/srv/var/log", false},
		{"/var/log/*.log", "/var/log/a.txt", false},
		{"/srv/**/cache", "/srv/a/b/cache/x", true},
		{"/srv/**", "/srv", false},
		{"out/*.txt", "out/a.txt", true},
	} {
		if got := Any([]string{c.pattern}, c.path); got != c.want {
			t.Errorf("%q on %q: got %v", c.pattern, c.path, got)
		}
	}
}
