package main

import (
	"regexp"
	"strings"
	"testing"

	"labctl/internal/base/message"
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

func TestAMistypedCallIsWordedInBothLanguages(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"chek --watch":              `unknown command "chek". Did you mean "check"?`,
		"--lang ja chek":            "「chek」というコマンドはありません。もしかして「check」ですか？",
		"chek --watch --lang=ja":    "「chek」というコマンドはありません。",
		"--wach":                    "unknown flag: --wach.",
		"check --wach":              `unknown flag: --wach. Did you mean "--watch"? See ` + "`labctl check --help`.",
		"check --lang ja -wx":       "-x というオプションはありません。",
		"check --lang ja --step":    "--step には値が必要です。",
		"serve --lang ja --port 1x": "--port に「1x」は指定できません。`labctl serve --help`",
	} {
		cmd, err := execute(t.Context(), strings.Fields(line))
		if got := message.Of(err).In(langOf(cmd)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
