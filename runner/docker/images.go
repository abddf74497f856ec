package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	dockerimage "github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/pkg/jsonmessage"
	"github.com/google/go-containerregistry/pkg/authn"
	imagename "github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/term"

	"labctl/internal/base/message"
	"labctl/internal/node/dockerhost"
	"labctl/internal/node/image"
	"labctl/runner/machine"
)

// imported is the repository under which the engine holds images from labctl's cache.
const imported = "labctl-imported"

// image finds a machine's image on the engine, and brings it there if need be.
func (e *engine) image(ctx context.Context, spec machine.Spec) (*nodeImage, error) {
	name := image.Resolve(spec.Image)
	key := name
	if spec.Cached != nil {
		key = spec.Cached.ID
	}
	// The nodes of a session ask at once, and share one attempt, also one that fails.
	found, err, _ := e.finding.Do(key, func() (any, error) { return e.findImage(ctx, key, name, spec.Cached) })
	img, _ := found.(*nodeImage)
	return img, err
}

func (e *engine) findImage(ctx context.Context, key, name string, cached *image.Image) (*nodeImage, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := e.images[key]; known != nil {
		return known, nil
	}
	var info dockerimage.InspectResponse
	var err error
	if cached != nil {
		info, err = e.fromCache(ctx, cached)
	} else {
		info, err = e.byName(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	img := &nodeImage{name: name, id: info.ID, arch: info.Architecture}
	img.hasHealthcheck = info.Config != nil && info.Config.Healthcheck != nil
	img.volume, err = volumeName(img)
	if err != nil {
		return nil, err
	}
	e.images[key] = img
	return img, nil
}

// byName prefers what the engine has or can pull. An engine may have no route out, so labctl then fetches the image itself.
func (e *engine) byName(ctx context.Context, name string) (dockerimage.InspectResponse, error) {
	var notPulled error
	if !image.IsArchive(name) {
		info, err := dockerhost.Inspect(ctx, e.client, name)
		if !cerrdefs.IsNotFound(err) {
			return info, err
		}
		if !image.IsCached(name) {
			err := e.pull(ctx, name, os.Stderr)
			if err == nil {
				return dockerhost.Inspect(ctx, e.client, name)
			}
			notPulled = message.New("machine.pull-failed").With("Image", name).With("Cause", err.Error())
		}
	}
	cached, err := image.Base(ctx, name, image.Options{})
	if err != nil {
		return dockerimage.InspectResponse{}, errors.Join(notPulled, err)
	}
	return e.fromCache(ctx, cached)
}

// pull has the engine fetch an image, with the user's login, and shows its progress.
func (e *engine) pull(ctx context.Context, name string, progress *os.File) error {
	stream, err := e.client.ImagePull(ctx, name, dockerimage.PullOptions{RegistryAuth: loginFor(name)})
	if err != nil {
		return err
	}
	defer stream.Close()
	// A failure, such as a full disk, comes at the end of the stream.
	return jsonmessage.DisplayJSONMessagesStream(stream, progress, progress.Fd(), term.IsTerminal(int(progress.Fd())), nil)
}

// loginFor returns what `docker login` has kept for an image's registry, or nothing.
func loginFor(name string) string {
	reference, err := imagename.ParseReference(name)
	if err != nil {
		return ""
	}
	keeper, err := authn.DefaultKeychain.Resolve(reference.Context())
	if err != nil {
		return ""
	}
	login, err := keeper.Authorization()
	if err != nil {
		return ""
	}
	encoded, _ := registry.EncodeAuthConfig(registry.AuthConfig{
		Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	})
	return encoded
}

func (e *engine) importImage(ctx context.Context, archive io.Reader, name string, options dockerimage.ImportOptions) error {
	stream, err := e.client.ImageImport(ctx, dockerimage.ImportSource{Source: archive, SourceName: "-"}, name, options)
	if err != nil {
		return err
	}
	defer stream.Close()
	return jsonmessage.DisplayJSONMessagesStream(stream, io.Discard, 0, false, nil)
}

func (e *engine) fromCache(ctx context.Context, cached *image.Image) (dockerimage.InspectResponse, error) {
	name := imported + ":" + cached.ID
	info, err := dockerhost.Inspect(ctx, e.client, name)
	if !cerrdefs.IsNotFound(err) {
		return info, err
	}
	options := dockerimage.ImportOptions{Platform: "linux/" + cached.Arch}
	if cached.Path != "" {
		options.Changes = []string{fmt.Sprintf("ENV PATH=%q", cached.Path)}
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() {
		_, err := cached.WriteTo(writer)
		_ = writer.CloseWithError(err)
	}()
	if err := e.importImage(ctx, archive, name, options); err != nil {
		return info, fmt.Errorf("bringing the image %s to Docker: %w", cached.Name, err)
	}
	return dockerhost.Inspect(ctx, e.client, name)
}

// ClearImages removes the engine's copies of cached images, less those in use. It does nothing where no engine answers.
func ClearImages(ctx context.Context) error {
	engine, err := dockerhost.Connect(ctx)
	if err != nil {
		return nil
	}
	defer engine.Close()
	found, err := engine.ImageList(ctx, dockerimage.ListOptions{Filters: filters.NewArgs(filters.Arg("reference", imported))})
	for _, summary := range found {
		for _, name := range summary.RepoTags {
			if strings.Contains(name, imported+":") {
				if _, failed := engine.ImageRemove(ctx, name, dockerimage.RemoveOptions{}); !cerrdefs.IsConflict(failed) {
					err = errors.Join(err, failed)
				}
			}
		}
	}
	return err
}
