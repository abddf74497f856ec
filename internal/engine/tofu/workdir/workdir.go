// Package workdir keeps what init and workspace leave in a working folder: the lock file and .terraform.
package workdir

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/backends"
	"labctl/internal/engine/tofu/config"
)

func dataPath(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), filepath.Join(parts...))
}

func write(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == string(data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o644)
}

func writeJSON(path string, document any) error {
	data, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return write(path, data)
}

// readJSON leaves the document as it is if the file is missing or damaged: the cure for both is init.
func readJSON(path string, document any) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, document)
	}
}

// Workspace returns the selected workspace.
func Workspace() string {
	data, _ := os.ReadFile(dataPath("environment")) // no file means the default
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(data)), backends.DefaultWorkspace)
}

// SelectWorkspace makes a workspace the selected one.
func SelectWorkspace(name string) error { return write(dataPath("environment"), []byte(name)) }

// Backend is the backend that init has set up.
type Backend struct {
	Type     string          `json:"type"`
	Settings json.RawMessage `json:"config"`
	// Written is the block as it was then, without -backend-config. The real tools do not record it.
	Written json.RawMessage `json:"written,omitempty"`
}

type backendFile struct {
	Version int      `json:"version"`
	Backend *Backend `json:"backend"`
}

// ReadBackend returns the backend that init has set up, or nil.
func ReadBackend() *Backend {
	var file backendFile
	readJSON(dataPath("terraform.tfstate"), &file)
	if file.Backend == nil || file.Backend.Settings == nil {
		return nil
	}
	if file.Backend.Written == nil {
		file.Backend.Written = file.Backend.Settings
	}
	return file.Backend
}

// WriteBackend records a backend, or that there is none.
func WriteBackend(backend *Backend) error {
	if backend != nil {
		return writeJSON(dataPath("terraform.tfstate"), backendFile{3, backend})
	}
	if err := os.Remove(dataPath("terraform.tfstate")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Module is one installed module call.
type Module struct {
	Key, Source string
	Version     string `json:",omitempty"` // of one from a registry
	Dir         string
}

// ModuleOf returns the record of a module.
func ModuleOf(m *config.Module) Module {
	record := Module{Key: m.Key(), Dir: m.Dir}
	if m.Call != nil {
		record.Source = m.Call.Source
	}
	return record
}

type manifest struct{ Modules []Module }

// InstalledModules returns the records that init has made, by key.
func InstalledModules() map[string]Module {
	var file manifest
	readJSON(dataPath("modules", "modules.json"), &file)
	installed := map[string]Module{}
	for _, record := range file.Modules {
		installed[record.Key] = record
	}
	return installed
}

// ModuleDir returns the folder into which a remote module is copied.
func ModuleDir(key string) string { return filepath.ToSlash(dataPath("modules", key)) }

// WriteModules records the modules that are installed. Local ones are used where they are.
func WriteModules(records map[string]Module) error {
	return writeJSON(dataPath("modules", "modules.json"), manifest{config.Sorted(records)})
}
