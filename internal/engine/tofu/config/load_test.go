package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/engine/tofu/dialect"
)

// What can be parsed of a broken file is decoded, so the decoder meets trees with parts missing.
func TestAFileWithAPieceMissingIsAnErrorWithAPlace(t *testing.T) {
	cases, _ := filepath.Glob("../../../testing/conformance/testdata/tofu/*/*.txtar")
	broken := 0
	for _, name := range cases {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			for cut := 0; strings.HasSuffix(file.Name, ".tf") && cut < len(file.Data); cut += 23 {
				for _, text := range []string{string(file.Data[:cut]), string(file.Data[:cut]) + string(file.Data[cut+1:])} {
					if _, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
						continue
					}
					broken++
					loader := NewLoader(dialect.Of("tofu"))
					loader.Snapshot = map[string][]byte{"main.tf": []byte(text)}
					if _, diags := loader.LoadRoot(); !diags.HasErrors() || diags[0].Subject == nil {
						t.Fatalf("%s: got %v for\n%s", name, diags, text)
					}
				}
			}
		}
	}
	if broken < 1000 {
		t.Errorf("only %d broken files were tried", broken)
	}
}
