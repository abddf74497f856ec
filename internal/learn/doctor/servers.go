package doctor

import (
	"context"
	"path/filepath"

	"labctl/internal/base/message"
	"labctl/internal/node/image"
	"labctl/runner"
)

// sandboxServers looks for what a server needs. It boots none, because that would fetch an image.
func sandboxServers(ctx context.Context) Finding {
	subject := message.New("doctor.servers")
	lab, err := probeLab("server")
	if err == nil {
		err = runner.Check(ctx, lab, runner.Options{Runtime: "sandbox"})
	}
	if err == nil {
		return Finding{subject, Works, message.New("node.serves")}
	}
	return Finding{subject, Partly, runner.Cause(err)}
}

func imageCache() Finding {
	subject := message.New("doctor.image-cache")
	archives, err := image.CacheDir(image.ArchivesDir)
	if err != nil {
		return Finding{subject, Partly, message.Of(err)}
	}
	dir := filepath.Dir(archives)
	size := image.Size(archives) + image.Size(filepath.Join(dir, image.UnpackedDir))
	return Finding{subject, Works, message.New("node.cache-size").With("Path", dir).WithInt("Megabytes", int(size>>20))}
}
