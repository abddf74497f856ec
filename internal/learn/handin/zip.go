package handin

import (
	"archive/zip"
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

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
	return files.Zip(archive, f.Lab.Name)
}

// isEarlierPack reports whether a file is the zip of a started folder. Within the next zip, it would be a second version of the work.
func isEarlierPack(name string, file labs.File) bool {
	if !strings.EqualFold(path.Ext(name), ".zip") {
		return false
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	return err == nil && slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return strings.HasSuffix("/"+entry.Name, "/"+workspace.MarkerPath) })
}
