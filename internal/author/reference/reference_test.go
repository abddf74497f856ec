package reference

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

var update = flag.Bool("update", false, "rewrite the schema and the reference in docs/")

func TestDocsAreCurrent(t *testing.T) {
	for name, want := range map[string][]byte{SchemaName: Schema(), "lab-reference.md": Page()} {
		path := filepath.Join("..", "..", "..", "docs", name)
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("docs/%s is out of date: run `go test ./internal/author/reference -update`", name)
		}
	}
}

func validator(t *testing.T) func(labFile string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(SchemaName, document); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile(SchemaName)
	return func(labFile string) error {
		var lab map[string]any
		if _, err := toml.Decode(labFile, &lab); err != nil {
			t.Fatal(err)
		}
		asJSON, _ := json.Marshal(lab)
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		return compiled.Validate(value)
	}
}

func TestSchemaTakesEveryLab(t *testing.T) {
	validate := validator(t)
	for _, dir := range []string{"../../../content", "../../../examples", "../scaffold/kinds"} {
		paths, _ := filepath.Glob(dir + "/*/lab.toml")
		if len(paths) == 0 {
			t.Errorf("no lab in %s", dir)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err == nil {
				err = validate(string(text))
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSchemaJudgesAsLabctlDoes(t *testing.T) {
	validate := validator(t)
	for check, valid := range map[string]bool{
		`type = "file", path = "a", mode = "0755", title_ja = "x"`: true,
		`type = "file", path = "a", contains = ["a", "b"]`:         true,
		`type = "recap", changed = "@@count@@"`:                    true,
		`type = "recap", changed = "1"`:                            false,
		`type = "file", path = "a", mode = 755`:                    false,
		`type = "file", path = "a", kind = "folder"`:               false,
		`type = "file", path = "a", path_ja = "b"`:                 false,
		`type = "file"`:             false,
		`type = "exit", path = "a"`: false,
		`type = "exist"`:            false,
	} {
		if err := validate("format = 1\ntitle = 't'\n[[steps]]\nid = 'a'\nchecks = [{" + check + "}]"); (err == nil) != valid {
			t.Errorf("%s: valid should be %t, got %v", check, valid, err)
		}
	}
}
