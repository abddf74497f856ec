package tofuargs

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	line := Parse(strings.Fields("-chdir=x apply --var a=1 -var=b=2 -refresh=false -json saved"))
	if line.Command != "apply" || line.At != 1 || line.Value("chdir") != "x" || !slices.Equal(line.Values("var"), []string{"a=1", "b=2"}) ||
		line.Has("refresh") || !line.Has("json") || line.Operand() != "saved" {
		t.Errorf("got %+v", line)
	}
}

func TestAsksApproval(t *testing.T) {
	for text, want := range map[string]bool{
		"apply": true, "-chdir=x destroy": true, "apply -lock-timeout 5s -var a=1": true,
		"apply saved": false, "apply --auto-approve": false, "apply -help": false, "-help apply": false, "plan": false, "": false,
	} {
		if got := Parse(strings.Fields(text)).AsksApproval(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
