package workdir

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/dialect"
)

// LockFile is the name of the dependency lock file.
const LockFile = ".terraform.lock.hcl"

// Lock is the selection of one provider.
type Lock struct {
	Version, Constraints string
	hashes               string // as the real tool wrote them, and kept for it
}

// Locks holds the selections by provider address.
type Locks map[string]Lock

// ReadLocks reads the lock file, if there is one.
func ReadLocks() (Locks, hcl.Diagnostics) {
	locks := Locks{}
	data, err := os.ReadFile(LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return locks, nil
	}
	if err != nil {
		return nil, diag.Error(nil, "Failed to read dependency lock file", "%v.", err)
	}
	file, diags := hclsyntax.ParseConfig(data, LockFile, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diag.Error(diags[0].Subject, "Failed to read dependency lock file", "%v. Delete the file and run init again.", diags[0])
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		text := func(name string) string {
			if attribute := block.Body.Attributes[name]; attribute != nil {
				if value, _ := attribute.Expr.Value(nil); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
					return value.AsString()
				}
			}
			return ""
		}
		lock := Lock{Version: text("version"), Constraints: text("constraints")}
		if hashes := block.Body.Attributes["hashes"]; hashes != nil {
			lock.hashes = string(hashes.SrcRange.SliceBytes(data))
		}
		locks[strings.Join(block.Labels, "/")] = lock
	}
	return locks, nil
}

// SameVersions reports whether two sets of selections are alike. Their constraints only inform, and do not count.
func (locks Locks) SameVersions(other Locks) bool {
	return maps.EqualFunc(locks, other, func(a, b Lock) bool { return a.Version == b.Version })
}

// Write replaces the lock file.
func (locks Locks) Write(command string) error {
	text := fmt.Sprintf("# Written by \"%s init\". Commit it; the next init may undo edits.\n", command)
	for _, address := range config.Names(locks) {
		lock := locks[address]
		text += fmt.Sprintf("\nprovider %q {\nversion = %q\n", address, lock.Version)
		if lock.Constraints != "" {
			text += fmt.Sprintf("constraints = %q\n", lock.Constraints)
		}
		text += strings.TrimPrefix(lock.hashes+"\n", "\n") + "}\n"
	}
	return write(LockFile, hclwrite.Format([]byte(text)))
}

// Install marks the providers as installed.
func (locks Locks) Install() error {
	for address, lock := range locks {
		if err := os.MkdirAll(dataPath("providers", address, lock.Version), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Installed reports whether init has been run for a selection.
func (locks Locks) Installed(address string) bool {
	_, err := os.Stat(dataPath("providers", address, locks[address].Version))
	return err == nil
}

// InstalledByEither is Installed for either tool's init.
func (locks Locks) InstalledByEither(address string) bool {
	return slices.ContainsFunc([]string{"tofu", "terraform"}, func(tool string) bool {
		other := dialect.Of(tool).Source(addrs.ProviderName(address))
		return Locks{other: locks[address]}.Installed(other)
	})
}

// Adopt renames the selections made under the other tool's registry, unless there is one under its own, and returns their old addresses.
func (locks Locks) Adopt(d dialect.Dialect) (renamed []string) {
	for _, address := range config.Names(locks) {
		own := d.Source(addrs.ProviderName(address))
		if _, has := locks[own]; !has {
			locks[own] = Lock{Version: locks[address].Version, Constraints: locks[address].Constraints}
			delete(locks, address)
			renamed = append(renamed, address)
		}
	}
	return renamed
}
