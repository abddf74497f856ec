package image

import (
	"context"
	_ "embed"
	"io"
	"slices"
	"strings"

	"labctl/internal/base/message"
)

// Role is what a prepared image is for, beyond its packages.
type Role string

// The roles. The empty one is an ordinary node's.
const (
	Server Role = "server" // it boots systemd
	Client Role = "client" // it logs in to servers with OpenSSH
)

// Recipe is what to add to a base image.
type Recipe struct {
	Role             Role
	Packages, Offers []string
}

// IsEmpty reports whether the base image will do as it is.
func (r Recipe) IsEmpty() bool { return r.Role == "" && len(r.Packages)+len(r.Offers) == 0 }

var (
	//go:embed scripts/apt.sh
	aptScript string
	//go:embed scripts/dnf.sh
	dnfScript string
	//go:embed scripts/prepare.sh
	prepareScript string
)

// VersionsFile is where the script leaves what ParseVersions reads. It is no part of the image.
const VersionsFile = "/run/versions"

// Command is the command that applies the recipe within a node of the base image.
func (r Recipe) Command() []string {
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " ")
	}
	return []string{"bash", "-c", aptScript + dnfScript + prepareScript, "prepare", string(r.Role), list(r.Packages), list(r.Offers), VersionsFile}
}

// Progress words a step that the script has announced.
func Progress(step string) message.Message {
	switch verb, packages, _ := strings.Cut(step, " "); verb {
	case "reading":
		return message.New("node.reading-lists")
	case "installing":
		return message.New("node.installing").With("Packages", packages)
	case "fetching":
		return message.New("node.fetching").With("Packages", packages)
	case "saving":
		return message.New("node.saving")
	}
	return message.Verbatim("  " + step)
}

// Versions are the packages of a prepared image, by name.
type Versions struct {
	Base      map[string]string // installed in the base image, and left as they were
	Installed map[string]string // installed by the recipe, or named in it
	Offered   map[string]string
}

// ParseVersions reads lines of "before", "installed" or "offered", a name and a version.
func (r Recipe) ParseVersions(text string) Versions {
	lists := map[string]map[string]string{"before": {}, "installed": {}, "offered": {}}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 3 && lists[fields[0]] != nil {
			lists[fields[0]][fields[1]] = fields[2]
		}
	}
	versions := Versions{Base: map[string]string{}, Installed: lists["installed"], Offered: lists["offered"]}
	for name, version := range versions.Installed {
		if lists["before"][name] == version && !slices.Contains(r.Packages, name) {
			versions.Base[name] = version
			delete(versions.Installed, name)
		}
	}
	return versions
}

// Prepared returns the image that a recipe makes of a base image. If the cache lacks it, build must
// apply the recipe and write the file system.
func Prepared(ctx context.Context, base *Image, recipe Recipe, options Options, build func(io.Writer) (Versions, error)) (*Image, error) {
	place, err := entryFor(append([]string{"prepared", base.ID}, recipe.Command()...)...)
	if err != nil {
		return nil, err
	}
	return place.get(ctx, func(*Image) bool { return options.fresh(place) }, func(to io.Writer) (Image, error) {
		versions, err := build(to)
		return Image{Name: base.Name, Arch: base.Arch, Path: base.Path, Versions: versions}, err
	})
}
