package scaffold

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"labctl/internal/base/atomicfile"
	"labctl/labs"
)

// exportMark is the comment of a zip that WriteZip made, and may therefore replace.
const exportMark = "Written by labctl export"

// WriteZip packs files in a folder of the given name, which outlasts the renaming of a download.
func WriteZip(path, name string, files labs.Files) error {
	if _, err := os.Lstat(path); err == nil && !isExport(path) {
		return fmt.Errorf("%s exists, and is not an earlier export: choose another name, or remove it first.", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Stream(path, 0o644, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		return cmp.Or(archive.SetComment(exportMark), files.Zip(archive, name), archive.Close())
	})
}

func isExport(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	return archive.Comment == exportMark
}
