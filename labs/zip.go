package labs

import (
	"archive/zip"
	"io/fs"
	"path"
	"time"
)

// Zip adds the files to an archive, under the folder dir.
func (f Files) Zip(archive *zip.Writer, dir string) error {
	for _, name := range f.Paths() {
		file := f[name]
		header := &zip.FileHeader{Name: path.Join(dir, name), Method: zip.Deflate, Modified: time.Now()}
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
