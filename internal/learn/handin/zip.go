package handin

import (
	"archive/zip"
	"io/fs"
	"maps"
	"path"
	"time"

	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// add writes a folder's files into a zip, under the lab's name, with the marker that says whose they are.
func add(archive *zip.Writer, f *workspace.Folder, files labs.Files) error {
	marker, err := f.MarkerToHandIn()
	if err != nil {
		return err
	}
	files = maps.Clone(files)
	files[workspace.MarkerPath] = labs.File{Data: marker}
	for _, name := range files.Paths() {
		file := files[name]
		header := &zip.FileHeader{Name: path.Join(f.Lab.Name, name), Method: zip.Deflate, Modified: time.Now()}
		switch {
		case file.Dir:
			header.Name += "/"
			header.SetMode(fs.ModeDir | 0o755)
		case file.Link != "":
			file.Data = []byte(file.Link)
			header.SetMode(fs.ModeSymlink | 0o777)
		case file.Executable():
			header.SetMode(0o755)
		default:
			header.SetMode(0o644)
		}
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(file.Data); err != nil {
			return err
		}
	}
	return nil
}
