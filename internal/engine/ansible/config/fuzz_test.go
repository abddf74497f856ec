package config

import (
	"strings"
	"testing"

	"labctl/internal/engine/ansible/diag"
)

func FuzzAFileLoadsOrIsRefusedWithAReason(f *testing.F) {
	f.Add("[defaults]\ninventory = a, ~/b ; note\nforks: 10\nroles_path = $HOME/r:\n  more\n")
	f.Add("[privilege_escalation]\nbecome = yes\n[diff]\ncontext = -1\n[defaults]\ngathering = 'smart'\n")
	f.Add("\ufeff[defaults]\r\n[defaults]\nkey\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, _, err := load(t, text)
		switch {
		case err == nil && c.File == "":
			t.Fatal("the file was passed over without a word")
		case err != nil && (err.Error() == "" || diag.From(err).Pos.Line > strings.Count(text, "\n")+1):
			t.Fatalf("the error %q is at line %d", err, diag.From(err).Pos.Line)
		}
	})
}
