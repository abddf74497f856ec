package funcs

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// FileDigests has a digest of each file that a plan's functions have read, by its path.
// Terraform refuses to read one again during the apply if it has changed in between.
type FileDigests map[string]string

func fileDigest(path string) string {
	content, err := readFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// Record notes a file that is about to be read. It serves as Options.BeforeReading in a plan.
func (d FileDigests) Record(path string) error {
	if _, noted := d[path]; !noted {
		d[path] = fileDigest(path)
	}
	return nil
}

// Guard returns the Options.BeforeReading of an apply: it refuses the files that are by now no longer as recorded.
func (d FileDigests) Guard() func(path string) error {
	changed := map[string]bool{}
	for path, digest := range d {
		if fileDigest(path) != digest {
			changed[path] = true
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return func(path string) error {
		if changed[path] {
			return fmt.Errorf("function returned an inconsistent result: %s has changed since the plan was made, so plan again", path)
		}
		return nil
	}
}

// beforeReading has each function that reads a file's content call a hook first.
func beforeReading(table map[string]function.Function, hook func(path string) error) {
	for name, f := range table {
		if name != "templatefile" && (!strings.HasPrefix(name, "file") || name == "fileset" || name == "fileexists") {
			continue
		}
		table[name] = function.New(&function.Spec{Params: f.Params(), VarParam: f.VarParam(), Type: f.ReturnTypeForValues,
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				if path, _ := args[0].Unmark(); path.IsKnown() && !path.IsNull() {
					if err := hook(path.AsString()); err != nil {
						return cty.NilVal, err
					}
				}
				return f.Call(args)
			}})
	}
}
