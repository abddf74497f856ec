package runner

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/node/image"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner/docker"
	"labctl/runner/machine"
	"labctl/runner/sandbox"
)

// Prepare builds and caches the images that a lab's nodes need, shows that the nodes start, and returns
// the versions of their packages. New does the same for what the cache lacks. An image that was cached
// before since is built again; the zero time keeps every one.
func Prepare(ctx context.Context, lab *labs.Lab, options Options, since time.Time) (labs.Lock, error) {
	r, err := open(ctx, lab, options, since)
	if err != nil {
		return labs.Lock{}, err
	}
	return r.lock(), r.Close()
}

// NeedsImages reports whether any node of a lab starts from an image on every runtime.
func NeedsImages(lab *labs.Lab) bool {
	return slices.ContainsFunc(specsOf(lab, nil), func(spec machine.Spec) bool { return spec.Image != "" })
}

// ClearCache removes every cached image, and the runtimes' copies of them.
func ClearCache(ctx context.Context) error {
	if err := sandbox.ClearImages(ctx); err != nil {
		return err
	}
	return errors.Join(image.Clear(), docker.ClearImages(ctx))
}

func recipeOf(lab *labs.Lab, name string) image.Recipe {
	node := lab.Nodes[name]
	recipe := image.Recipe{Packages: node.Packages, Offers: node.Offers}
	if node.Server {
		recipe.Role = image.Server
	} else if name == wire.Control && lab.HasServers() {
		recipe.Role = image.Client
	}
	return recipe
}

// imageError is a failure to get an image, which no other runtime would be spared.
type imageError struct{ error }

func (e imageError) Unwrap() error { return e.error }

// getImages fills in each machine's cached image.
func (r *Runner) getImages(ctx context.Context, lab *labs.Lab, can machine.Abilities, since time.Time) error {
	options := image.Options{Since: since, Lang: lab.Lang()}
	bases := map[string]*image.Image{}
	for i, spec := range r.specs {
		recipe := recipeOf(lab, spec.Name)
		if spec.Image == "" || recipe.IsEmpty() && can.DefaultImage { // such a runtime gets a plain image by itself
			continue
		}
		if bases[spec.Image] == nil {
			base, err := image.Base(ctx, spec.Image, options)
			if err != nil {
				return err
			}
			bases[spec.Image] = base
		}
		spec.Cached = bases[spec.Image]
		if !recipe.IsEmpty() {
			prepared, err := image.Prepared(ctx, spec.Cached, recipe, options, func(to io.Writer) (image.Versions, error) {
				options.Tell(message.New("node.preparing").With("Node", spec.Name).With("Lab", lab.Name))
				return r.build(ctx, spec, recipe, options, to)
			})
			if err != nil {
				return err
			}
			spec.Cached = prepared
		}
		r.specs[i] = spec
	}
	return nil
}

// buildLimits are far beyond what installing packages takes.
var buildLimits = wire.Limits{Memory: 4 << 30, Disk: 8 << 30, Processes: 2048}

const buildTimeout = time.Hour

// build applies a recipe in a node of the base image, and writes its files. The node has no network:
// it fetches through labctl.
func (r *Runner) build(ctx context.Context, of machine.Spec, recipe image.Recipe, options image.Options, to io.Writer) (image.Versions, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, buildTimeout, fmt.Errorf("preparing the node %s took over %s", of.Name, buildTimeout))
	defer cancel()
	const name = "prepare"
	builder, err := r.runtime.Start(ctx, machine.Spec{Name: name, Image: of.Image, Cached: of.Cached, Limits: buildLimits, SecondUser: true})
	if err != nil {
		return image.Versions{}, err
	}
	defer builder.Close()
	proxy := image.NewProxy()
	defer proxy.Close()
	node, err := remote.Connect(name, builder, wire.Fetch.Forward(func(c *wire.Conn, _ wire.None) error {
		proxy.Serve(ctx, c.Stream())
		return nil
	}))
	if err != nil {
		return image.Versions{}, err
	}
	defer node.Close()
	if _, err := remote.Ask(ctx, node, wire.Init, wire.Setup{Name: name, Hosts: "127.0.1.1\t" + name + "\n", Limits: buildLimits}); err != nil {
		return image.Versions{}, err
	}
	if err := applyRecipe(ctx, node, of.Name, recipe, options); err != nil {
		return image.Versions{}, err
	}
	versions, err := remote.Ask(ctx, node, wire.Stat, wire.Lookup{Path: image.VersionsFile, Read: 8 << 20})
	if err != nil {
		return image.Versions{}, err
	}
	return recipe.ParseVersions(string(versions.Data)), remote.Download(ctx, node, wire.Export, wire.None{}, to)
}

func applyRecipe(ctx context.Context, node *remote.Node, name string, recipe image.Recipe, options image.Options) error {
	proxy, err := remote.Ask(ctx, node, wire.Proxy, wire.None{})
	if err != nil {
		return err
	}
	output, writer := io.Pipe()
	ending := make(chan []string)
	go func() { ending <- followProgress(output, options) }()
	command := wire.Command{Argv: recipe.Command(), Dir: "/", Merge: true, Env: []string{"http_proxy=" + proxy, "https_proxy=" + proxy}}
	exit, err := node.Exec(ctx, command, remote.Streams{Stdout: writer})
	_ = writer.Close()
	last := <-ending
	if err == nil && exit.Code != 0 {
		return imageError{message.New("node.prepare-failed").With("Node", name).With("Output", strings.Join(last, "\n"))}
	}
	return err
}

// followProgress shows the steps that the script announces, and returns the last of its other lines.
func followProgress(output io.ReadCloser, options image.Options) (last []string) {
	defer output.Close()
	const kept = 12
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if step, announced := strings.CutPrefix(lines.Text(), "labctl: "); announced {
			options.Tell(image.Progress(step))
			last = nil
		} else {
			last = append(last[max(0, len(last)-kept):], "    "+lines.Text())
		}
	}
	return last
}

// lock describes the prepared images that the nodes have.
func (r *Runner) lock() labs.Lock {
	lock := labs.Lock{Nodes: map[string]labs.LockedNode{}}
	for _, spec := range r.specs {
		if spec.Cached != nil && spec.Cached.Versions.Installed != nil {
			lock.Nodes[spec.Name] = labs.LockedNode{Packages: spec.Cached.Versions.Installed, Offers: spec.Cached.Versions.Offered}
		}
	}
	return lock
}

// lockNotes says, for each node, which packages have other versions than the lab's lock file.
func (r *Runner) lockNotes(locked labs.Lock) []message.Message {
	const mostNamed = 4
	var notes []message.Message
	for _, spec := range r.specs {
		if spec.Cached == nil {
			continue
		}
		var differing []message.Message
		has, want := spec.Cached.Versions, locked.Nodes[spec.Name]
		compare := func(wanted, first map[string]string) {
			for _, name := range slices.Sorted(maps.Keys(wanted)) {
				// One that is missing was a dependency of another version, or of another base image.
				if version := cmp.Or(first[name], has.Installed[name], has.Base[name]); version != "" && version != wanted[name] {
					differing = append(differing, message.New("node.version-differs").With("Package", name).With("Version", version).With("Locked", wanted[name]))
				}
			}
		}
		compare(want.Packages, nil)
		compare(want.Offers, has.Offered)
		if len(differing) > mostNamed {
			differing = append(differing[:mostNamed-1], message.New("node.more-packages").Count(len(differing)-mostNamed+1))
		}
		if differing != nil {
			notes = append(notes, message.New("node.versions-differ").With("Node", spec.Name).With("File", labs.LockFileName).WithMessage("Packages", message.And(differing...)))
		}
	}
	return notes
}
