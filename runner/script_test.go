package runner

import (
	"slices"
	"testing"
)

func TestOnlyPlainCommandsOfEnginesAreReadWithoutBash(t *testing.T) {
	script := "#!/bin/bash\n# It's a dry run; \\\n\n  ansible-playbook  -i a,b site.yml -e @v/x.yml -e n=1 \t\ntofu plan"
	want := [][]string{{"ansible-playbook", "-i", "a,b", "site.yml", "-e", "@v/x.yml", "-e", "n=1"}, {"tofu", "plan"}}
	if got := engineLines(script); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q", got)
	}
	for _, script := range []string{
		"", "# tofu plan", "tofu plan \\\n -json", "tofu plan # why", "tofu plan\r\n", "tofu\u3000plan", "\u3000# tofu\ntofu",
		"tofu plan;", "tofu plan &", "tofu plan|cat", "tofu plan >f", "tofu <f", "tofu $A", "tofu `a`", "tofu 'a'", `tofu "a"`, `tofu \a`,
		"tofu *", "tofu ?", "tofu a[0]", "tofu {a,b}", "tofu ~", "tofu a=~", "(tofu)", "! tofu",
		"set -e\ntofu plan", "cd net\ntofu plan", "tofu init\nexit\ntofu plan", "A=1 tofu plan", "tofu init\ntofu $A", "if true\nthen tofu\nfi",
	} {
		if got := engineLines(script); got != nil {
			t.Errorf("%q was taken for %q", script, got)
		}
	}
}
