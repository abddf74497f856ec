package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestLearnersHelpIsInJapaneseToo(t *testing.T) {
	t.Parallel()
	sentence := regexp.MustCompile(`(?m)^[^\p{Han}\p{Hiragana}\p{Katakana}\n]+$`)
	for _, name := range strings.Fields("--help demo list doctor start shell serve check save hint solution explain restore pack") {
		root, shown := rootCommand(), new(strings.Builder)
		root.SetOut(shown)
		root.SetArgs([]string{name, "--lang=ja", "--help"})
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		for _, line := range sentence.FindAllString(shown.String(), -1) {
			if isExample := strings.HasPrefix(line, "  labctl ") || strings.Contains(line, "| labctl "); !isExample {
				t.Errorf("help.ja.toml lacks, for %s: %s", name, line)
			}
		}
	}
}
