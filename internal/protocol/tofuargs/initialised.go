package tofuargs

import (
	"cmp"
	"os"
	"path/filepath"
)

// DataDir is the folder in which init keeps what it prepares for the command's folder.
func (l Line) DataDir() string {
	dir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(l.Value("chdir"), dir)
}

// InitialisedAs gives the name, tofu or terraform, under which the folder's providers were installed.
// If that was neither or both, it gives the typed name. Call it before changing to the folder of -chdir.
//
// Each tool knows providers by its own registry, and refuses a folder that the other prepared. In a lab
// the learner may type either name, whichever the lab's own commands use.
func (l Line) InitialisedAs(typed string) string {
	has := func(registry string) bool {
		_, err := os.Stat(filepath.Join(l.DataDir(), "providers", registry))
		return err == nil
	}
	switch tofu, terraform := has("registry.opentofu.org"), has("registry.terraform.io"); {
	case tofu && !terraform:
		return "tofu"
	case terraform && !tofu:
		return "terraform"
	}
	return typed
}
