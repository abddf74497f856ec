// Package backends finds the states of a configuration's workspaces: in local files, or through a plugin.Backend.
package backends

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/cloud/backend"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/tool"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// Local is the type of the backend that keeps files.
const Local = "local"

// remotes has every other backend of the real tools. It is nil for one that is not built in.
func remotes() map[string]plugin.Backend {
	return map[string]plugin.Backend{
		"azurerm": nil, "consul": nil, "cos": nil, "gcs": nil, "http": nil, "kubernetes": nil, "oci": nil, "oss": nil, "pg": nil, "remote": nil,
		"s3": backend.S3{},
	}
}

// Schema returns the settings that a type of backend takes.
func Schema(kind string) (*plugin.Block, plugin.Problems) {
	text := plugin.Attribute{Type: cty.String, Optional: true}
	switch remote, real := remotes()[kind]; {
	case kind == Local:
		return &plugin.Block{Attributes: map[string]plugin.Attribute{"path": text, "workspace_dir": text}}, nil
	case remote != nil:
		return remote.Config(), nil
	case real:
		return nil, plugin.Unsupported(fmt.Sprintf("the %q backend", kind), `Use backend "local" or "s3", or none.`)
	}
	return nil, plugin.Fail("Unsupported backend type", "There is no backend named %q.%s", kind, suggest.Hint(kind, append(slices.Sorted(maps.Keys(remotes())), Local)))
}

// Backend is an open backend. The zero one keeps local files in their usual places.
type Backend struct {
	path, workspaceDir string
	remote             plugin.States
}

// Open returns the backend that the settings describe. They must fit the Schema of its type.
func Open(ctx context.Context, call tool.Call, kind string, settings cty.Value) (Backend, plugin.Problems) {
	schema, problems := Schema(kind)
	if problems != nil {
		return Backend{}, problems
	}
	for _, name := range schema.AttributeNames() {
		if schema.Attributes[name].Required && settings.GetAttr(name).IsNull() {
			problems = append(problems, plugin.Fail("Missing Required Value", "The %s backend needs %s. Set it in the block, or give init -backend-config=%[2]s=VALUE.", kind, name)...)
		}
	}
	if problems != nil {
		return Backend{}, problems
	}
	if kind != Local {
		remote, problems := remotes()[kind].Open(ctx, call, settings)
		return Backend{remote: remote}, problems
	}
	text := func(name string) string {
		if value := settings.GetAttr(name); !value.IsNull() {
			return value.AsString()
		}
		return ""
	}
	return Backend{path: text("path"), workspaceDir: text("workspace_dir")}, nil
}

// IsLocal reports whether the states are files.
func (b Backend) IsLocal() bool { return b.remote == nil }

func (b Backend) folder() string { return cmp.Or(b.workspaceDir, "terraform.tfstate.d") }

// Workspaces lists the workspaces, the default one first.
func (b Backend) Workspaces() ([]string, error) {
	if b.remote != nil {
		return b.remote.Workspaces()
	}
	names := []string{DefaultWorkspace}
	entries, _ := os.ReadDir(b.folder()) // no folder means no others
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Store returns the place of a workspace's state.
func (b Backend) Store(workspace string) *states.Store {
	switch {
	case b.remote != nil:
		return &states.Store{Path: b.remote.Path(workspace), Remote: b.remote, Workspace: workspace}
	case workspace != DefaultWorkspace:
		return &states.Store{Path: filepath.Join(b.folder(), workspace, "terraform.tfstate")}
	}
	return &states.Store{Path: cmp.Or(b.path, "terraform.tfstate")}
}

// Delete removes a workspace other than the default one, with its state.
func (b Backend) Delete(workspace string) error {
	if b.remote != nil {
		return b.remote.Delete(workspace)
	}
	return os.RemoveAll(filepath.Join(b.folder(), workspace))
}
