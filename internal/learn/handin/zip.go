package handin

import (
	"archive/zip"
	"maps"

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
