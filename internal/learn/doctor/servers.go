package doctor

import (
	"context"
	"io/fs"
	"path/filepath"

	"labctl/internal/base/message"
	"labctl/internal/node/image"
	"labctl/labs"
	"labctl/runner"
)

// sandboxServers looks for what a server needs. It boots none, because that would fetch an image.
func sandboxServers(ctx context.Context) Finding {
	const subject = "sandbox servers"
	folder, _ := fs.Sub(probes, "probes/server") // the name is valid
	lab, err := labs.Load(folder, "server", labs.Options{})
	if err == nil {
		err = runner.Check(ctx, lab, runner.Options{Runtime: "sandbox"})
	}
	if err == nil {
		return Finding{subject, Works, message.New("node.serves")}
	}
	return Finding{subject, Partly, runner.Cause(err)}
}

func imageCache() Finding {
	const subject = "image cache"
	archives, err := image.CacheDir(image.ArchivesDir)
	if err != nil {
		return Finding{subject, Partly, message.Of(err)}
	}
	dir := filepath.Dir(archives)
	size := image.Size(archives) + image.Size(filepath.Join(dir, image.UnpackedDir))
	return Finding{subject, Works, message.New("node.cache-size").With("Path", dir).WithInt("Megabytes", int(size>>20))}
}
