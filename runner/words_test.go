package runner

import (
	"slices"
	"testing"
)

func TestOnlyOnePlainCommandIsReadWithoutBash(t *testing.T) {
	script := "#!/bin/bash\n# It's a dry run; \\\n\n  ansible-playbook  -i a,b site.yml -e @v/x.yml -e n=1 \t\n"
	if got, want := plainWords(script), []string{"ansible-playbook", "-i", "a,b", "site.yml", "-e", "@v/x.yml", "-e", "n=1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for _, script := range []string{
		"", "# tofu plan", "tofu init\ntofu plan", "tofu plan \\\n -json", "tofu plan # why", "tofu plan\r\n", "tofu\u3000plan", "\u3000# tofu\ntofu",
		"tofu plan;", "tofu plan &", "tofu plan|cat", "tofu plan >f", "tofu <f", "tofu $A", "tofu `a`", "tofu 'a'", `tofu "a"`, `tofu \a`,
		"tofu *", "tofu ?", "tofu a[0]", "tofu {a,b}", "tofu ~", "tofu a=~", "(tofu)", "! tofu",
	} {
		if got := plainWords(script); got != nil {
			t.Errorf("%q was taken for %q", script, got)
		}
	}
}
