package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/docker/docker/client"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/node/dockerhost"
)

// Default, as a node's image, stands for LABCTL_IMAGE, or else for Debian 12.
const Default = "default"

// Resolve gives the name that a node's image stands for.
func Resolve(image string) string {
	if image == "" || image == Default {
		return cmp.Or(os.Getenv("LABCTL_IMAGE"), "debian:bookworm-slim")
	}
	return image
}

// IsArchive reports whether a name is the path of a `docker save` archive.
func IsArchive(image string) bool {
	return filepath.IsAbs(image) || strings.HasPrefix(image, ".") || strings.HasSuffix(image, ".tar")
}

// Options say how an image is got.
type Options struct {
	// Since, if set, makes an image that was cached before then out of date.
	Since time.Time
	// Lang is the language in which slow steps are announced.
	Lang string
}

// Tell announces a slow step, on standard error.
func (o Options) Tell(step message.Message) { fmt.Fprintln(os.Stderr, term.Safe(step.In(o.Lang))) }

func (o Options) fresh(e entry) bool {
	info, err := os.Stat(string(e) + ".json")
	return err == nil && !info.ModTime().Before(o.Since)
}

// Base returns an image as it is: from an archive, from the local Docker engine, or else from a registry.
// A cached image from a registry is used with no network.
func Base(ctx context.Context, image string, options Options) (*Image, error) {
	image = Resolve(image)
	if IsArchive(image) {
		return fromArchive(ctx, image, options)
	}
	place, err := baseEntry(image)
	if err != nil {
		return nil, err
	}
	if cached := place.read(); cached != nil && cached.Source == "" && options.fresh(place) {
		return cached, nil
	}
	// An engine's image may have been rebuilt under the same name. If the engine has gone, the copy serves.
	if engine, err := dockerhost.Connect(ctx); err == nil {
		defer engine.Close()
		if info, err := dockerhost.Inspect(ctx, engine, image); err == nil {
			return place.get(ctx, func(cached *Image) bool { return cached.Source == info.ID }, func(to io.Writer) (Image, error) {
				options.Tell(message.New("node.copying-image").With("Image", image))
				return fromEngine(ctx, engine, image, info.ID, string(place)+".saved", to)
			})
		}
	}
	return place.get(ctx, func(cached *Image) bool { return cached.Source != "" || options.fresh(place) }, func(to io.Writer) (Image, error) {
		options.Tell(message.New("node.fetching-image").With("Image", image))
		made, err := fromRegistry(ctx, image, to)
		if err != nil && ctx.Err() == nil {
			err = message.New("node.no-image").With("Image", image).With("Cause", err.Error())
		}
		return made, err
	})
}

func baseEntry(image string) (entry, error) { return entryFor("base", image, runtime.GOARCH) }

// IsCached reports whether Base can give the image of that name with no network.
func IsCached(image string) bool {
	place, err := baseEntry(image)
	return err == nil && place.read() != nil
}

func fromArchive(ctx context.Context, path string, options Options) (*Image, error) {
	bad := func(cause error) error {
		return message.New("node.bad-archive").With("Path", path).With("Cause", cause.Error())
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, bad(err)
	}
	absolute, _ := filepath.Abs(path)
	place, err := entryFor("archive", absolute)
	if err != nil {
		return nil, err
	}
	source := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	return place.get(ctx, func(cached *Image) bool { return cached.Source == source }, func(to io.Writer) (Image, error) {
		options.Tell(message.New("node.copying-image").With("Image", path))
		layered, err := tarball.ImageFromPath(path, nil)
		if err != nil {
			return Image{}, bad(err)
		}
		return flatten(layered, Image{Name: path, Source: source}, to)
	})
}

// fromEngine goes through a file, because the layers are read out of order.
func fromEngine(ctx context.Context, engine client.APIClient, image, id, scratch string, to io.Writer) (Image, error) {
	saved, err := engine.ImageSave(ctx, []string{id})
	if err != nil {
		return Image{}, err
	}
	defer saved.Close()
	file, err := os.Create(scratch)
	if err != nil {
		return Image{}, err
	}
	defer os.Remove(scratch)
	_, err = io.Copy(file, saved)
	if err := errors.Join(err, file.Close()); err != nil {
		return Image{}, err
	}
	layered, err := tarball.ImageFromPath(scratch, nil)
	if err != nil {
		return Image{}, err
	}
	return flatten(layered, Image{Name: image, Source: id}, to)
}

func fromRegistry(ctx context.Context, image string, to io.Writer) (Image, error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return Image{}, err
	}
	layered, err := remote.Image(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return Image{}, err
	}
	return flatten(layered, Image{Name: image}, to)
}

// flatten writes the file system that an image's layers add up to.
func flatten(layered v1.Image, made Image, to io.Writer) (Image, error) {
	config, err := layered.ConfigFile()
	if err != nil {
		return Image{}, err
	}
	made.Arch = cmp.Or(config.Architecture, runtime.GOARCH)
	for _, variable := range config.Config.Env {
		if value, found := strings.CutPrefix(variable, "PATH="); found {
			made.Path = value
		}
	}
	files := mutate.Extract(layered)
	defer files.Close()
	_, err = io.Copy(to, files)
	return made, err
}
