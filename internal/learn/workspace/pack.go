package workspace

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"path"
	"time"

	"labctl/labs"
)

// Pack writes a folder's files into a zip, under the lab's name, with the marker that says whose they are.
func (f *Folder) Pack(archive *zip.Writer, files labs.Files) error {
	// The lab's path on this machine is nobody else's business.
	m, err := json.MarshalIndent(marker{Format: Format, Lab: f.Lab.Name, Learner: f.Learner, Lang: f.Lang}, "", "  ")
	if err != nil {
		return err
	}
	files = union(files, labs.Files{MarkerPath: {Data: append(m, '\n')}})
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
