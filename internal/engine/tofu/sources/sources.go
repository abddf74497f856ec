// Package sources reads the source of a module, and finds a copy of a remote one without the network.
package sources

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// Kind is where a module comes from.
type Kind int

// The kinds.
const (
	Local Kind = iota
	Registry
	Git
	Other // an archive, a bucket, an absolute path
)

// Source is a module's source.
type Source struct {
	Kind Kind
	// Package is a local path, HOST/NAMESPACE/NAME/PROVIDER (HOST only if it is no public registry), or a repository's URL.
	Package string
	Subdir  string // after "//"
	Ref     string // of a repository; empty means its default branch
}

// Parse reads a source. It is false for text that can only be a local path without its "./".
func Parse(text string) (Source, bool) {
	if local := strings.ReplaceAll(text, `\`, "/"); strings.HasPrefix(local, "./") || strings.HasPrefix(local, "../") {
		return Source{Kind: Local, Package: local}, true
	}
	address, query, _ := strings.Cut(text, "?")
	address, forced := strings.CutPrefix(address, "git::")
	scheme := ""
	if before, after, found := strings.Cut(address, "://"); found {
		scheme, address = before+"://", after
	}
	address, subdir, _ := strings.Cut(address, "//")
	source := Source{Kind: Other, Package: scheme + address, Subdir: subdir}
	parts := strings.Split(address, "/")
	hosted := scheme == "" && len(parts) >= 3 && (parts[0] == "github.com" || parts[0] == "bitbucket.org")
	switch {
	case forced || hosted || strings.HasPrefix(address, "git@"):
		values, _ := url.ParseQuery(query) // what cannot be read names no ref
		source.Kind, source.Ref = Git, values.Get("ref")
		if hosted {
			source.Package, source.Subdir = "https://"+strings.TrimSuffix(path.Join(parts[:3]...), ".git")+".git", path.Join(append(parts[3:], subdir)...)
		}
	case scheme != "" || path.IsAbs(address) || strings.Contains(address, "::"):
	case len(parts) == 3 && !strings.Contains(address, ".") || len(parts) == 4 && strings.Contains(parts[0], "."):
		source.Kind = Registry
		source.Package = strings.TrimPrefix(strings.TrimPrefix(address, "registry.terraform.io/"), "registry.opentofu.org/")
	case !strings.Contains(parts[0], ".") || len(parts) == 1:
		return source, false
	}
	return source, true
}

// MirrorName is the name of the folder that holds the copies of remote modules.
const MirrorName = "module-mirror"

// Mirror returns the folder of copies: the one that LABCTL_MODULE_MIRROR names, or else the nearest named MirrorName
// in or above the working folder. It is empty if there is none.
func Mirror() string {
	if named := os.Getenv("LABCTL_MODULE_MIRROR"); named != "" {
		return named
	}
	dir, err := os.Getwd()
	for err == nil {
		if info, err := os.Stat(filepath.Join(dir, MirrorName)); err == nil && info.IsDir() {
			return filepath.Join(dir, MirrorName)
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

// MirrorPath returns the folder within a mirror that has a subfolder for each version or ref of the source.
// All the ways to spell one repository give the same.
func (s Source) MirrorPath() string {
	name := s.Package
	if s.Kind == Git {
		if _, after, found := strings.Cut(name, "://"); found {
			name = after
		}
		if _, after, found := strings.Cut(name, "@"); found {
			name = after
		}
		name = strings.TrimSuffix(strings.TrimSuffix(strings.Replace(name, ":", "/", 1), "/"), ".git")
	}
	return path.Clean("/" + strings.ToLower(name))[1:]
}

// OnThisMachine reports whether the source is a repository that needs no network.
func (s Source) OnThisMachine() bool {
	return s.Kind == Git && (strings.HasPrefix(s.Package, "file://") || path.IsAbs(s.Package))
}

// Clone checks out a repository that is on this machine, with the git command.
func (s Source) Clone(ctx context.Context, into string) error {
	commands := [][]string{{"clone", "--quiet", "--", s.Package, into}}
	if strings.HasPrefix(s.Ref, "-") {
		return fmt.Errorf("%q is no ref", s.Ref)
	}
	if s.Ref != "" {
		commands = append(commands, []string{"-C", into, "checkout", "--quiet", s.Ref})
	}
	for _, args := range commands {
		if output, err := exec.CommandContext(ctx, "git", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("git: %w: %s", err, bytes.TrimSpace(output))
		}
	}
	return nil
}
