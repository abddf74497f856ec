package docker

import (
	"archive/tar"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/volume"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
)

// binaryLabel marks the volumes that hold a labctl for nodes: one for each build and image, shared by
// all their containers. A volume, unlike a bind mount, also works with a remote engine.
const binaryLabel = "labctl.binary"

var errDoesNotStart = errors.New("does not start there")

func volumeName(img *nodeImage) (string, error) {
	build, err := buildID()
	return fmt.Sprintf("labctl-%.10x", sha256.Sum256([]byte(build+img.id))), err
}

// fill puts the first labctl that starts in the image into its volume.
func (e *engine) fill(ctx context.Context, img *nodeImage, again bool) error {
	img.mu.Lock()
	defer img.mu.Unlock()
	if img.filled && !again {
		return nil
	}
	var failures []error
	for path, err := range nodeBinaries(ctx, img.arch) {
		tried := err == nil
		if tried {
			err = e.install(ctx, img, path)
		}
		if err == nil {
			img.filled = true
			e.pruneVolumes(ctx)
			return nil
		}
		if tried && !errors.Is(err, errDoesNotStart) {
			return fmt.Errorf("starting a container of %s: %w", img.name, err) // the engine's doing, so no other binary would help
		}
		failures = append(failures, err)
	}
	return message.New("machine.needs-linux-binary").With("Image", img.name).With("Arch", img.arch).
		WithMessage("Cause", message.Of(errors.Join(failures...)))
}

// install copies a binary in under a name of its own, tries it, and renames it, so that another labctl
// that starts a node meanwhile never sees half of one.
func (e *engine) install(ctx context.Context, img *nodeImage, path string) error {
	name := "new-" + rand.Text()
	script := fmt.Sprintf(`cd %s; ./%s %s && exec mv %[2]s labctl; rm -f %[2]s; exit 1`, wire.OwnDir, name, wire.ProbeArg)
	id, err := e.create(ctx, img, []string{"sh", "-c", script}, func(*container.Config) {}, func(*container.HostConfig) {})
	if err != nil {
		return err
	}
	defer e.remove(id)
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { _ = writer.CloseWithError(pack(writer, path, name)) }()
	if err := e.client.CopyToContainer(ctx, id, wire.OwnDir, archive, container.CopyToContainerOptions{}); err != nil {
		return err
	}
	if err := e.client.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		return err
	}
	ended, failed := e.client.ContainerWait(ctx, id, container.WaitConditionNotRunning)
	select {
	case exit := <-ended:
		if exit.StatusCode != 0 {
			return fmt.Errorf("%s %w", path, errDoesNotStart)
		}
		return nil
	case err := <-failed:
		return err
	}
}

func pack(to io.Writer, path, name string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive := tar.NewWriter(to)
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: info.Size(), ModTime: time.Now()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return errors.Join(err, archive.Close())
}

// pruneVolumes removes other builds' volumes. Docker keeps any that is in use, and a build whose volume
// has gone fills it again.
func (e *engine) pruneVolumes(ctx context.Context) {
	found, _ := e.client.VolumeList(ctx, volume.ListOptions{Filters: filters.NewArgs(filters.Arg("label", binaryLabel))})
	for _, v := range found.Volumes {
		if created, err := time.Parse(time.RFC3339, v.CreatedAt); err == nil && time.Since(created) > 24*time.Hour {
			_ = e.client.VolumeRemove(ctx, v.Name, false)
		}
	}
}
