package submission

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/charmap"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
)

type kind int

const (
	notAnArchive kind = iota
	zipKind
	tarKind
	gzipKind
)

// kindOf goes by an archive's content, since learners rename files.
func kindOf(file io.ReaderAt) kind {
	start := make([]byte, 512)
	_, _ = file.ReadAt(start, 0) // a short file leaves zeros
	switch magic := string(start); {
	case strings.HasPrefix(magic, "PK"):
		return zipKind
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzipKind
	case strings.HasPrefix(magic[257:], "ustar"):
		return tarKind
	}
	return notAnArchive
}

func recognise(file io.ReaderAt, size int64) (archive, error) {
	// A fault of the disk must not pass for a fault of the archive.
	if _, err := file.ReadAt(make([]byte, 1), 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch kind := kindOf(file); kind {
	case zipKind:
		return zipArchive(file, size)
	case tarKind, gzipKind:
		return tarArchive(file, kind == gzipKind), nil
	}
	return nil, Refusal{message.New("archive.unknown-kind")}
}

func openZip(source *limitedReaderAt, size int64) (*zip.Reader, error) {
	source.left.Store(maxListing)
	reader, err := zip.NewReader(source, size)
	if errors.Is(err, zip.ErrInsecurePath) { // localName judges the names
		err = nil
	}
	return reader, err
}

func zipArchive(file io.ReaderAt, size int64) (archive, error) {
	source := &limitedReaderAt{ReaderAt: file}
	reader, err := openZip(source, size)
	if err != nil {
		return nil, err
	}
	source.left.Store(2*size + 1<<20) // enough, unless entries overlap
	return func(visit func(entry) error) error {
		for _, f := range reader.File {
			if f.Flags&1 != 0 {
				return Refusal{message.New("archive.password")}
			}
			if f.Method != zip.Store && f.Method != zip.Deflate {
				return Refusal{message.New("archive.method").WithInt("Method", int(f.Method))}
			}
			if err := visit(zipEntry(f)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func zipEntry(f *zip.File) entry {
	e := entry{name: f.Name, mode: f.Mode(), size: int64(f.UncompressedSize64), open: f.Open}
	// Some Windows tools end a folder's name with a backslash. A file's name can end in that
	// byte too, in Shift JIS, but then it has content.
	if strings.HasSuffix(f.Name, `\`) && e.size == 0 {
		e.mode = fs.ModeDir
	}
	return e
}

// listDownload lists the zip of a whole class, whose entries are then read in any order, and many times.
// An entry that no file could be named after is left out, so that it does not stop the others.
func listDownload(file content) ([]entry, error) {
	source := &limitedReaderAt{ReaderAt: file}
	reader, err := openZip(source, file.Size())
	if err != nil {
		return nil, err
	}
	source.left.Store(math.MaxInt64)
	var names []byte
	for _, f := range reader.File {
		names = append(append(names, f.Name...), '\n')
	}
	guessed := plaintext.Guess(names, charmap.CodePage437)
	var entries []entry
	for _, f := range reader.File {
		e := zipEntry(f)
		if e.name, err = localName(decodeName(e.name, guessed)); err == nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// limitedReaderAt bounds how much the zip package reads: a zip can have a huge directory, or many entries
// that share the same bytes.
type limitedReaderAt struct {
	io.ReaderAt
	left atomic.Int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left.Add(-int64(len(p))) < 0 {
		return 0, tooManyEntries()
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func tarArchive(file io.ReaderAt, compressed bool) archive {
	return func(visit func(entry) error) (err error) {
		var stream io.Reader = bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
		if compressed {
			if stream, err = gzip.NewReader(stream); err != nil {
				return err
			}
		}
		limited := &io.LimitedReader{R: stream, N: maxTarStream}
		err = walkTar(limited, visit)
		if limited.N == 0 {
			return tarTooLong()
		}
		return err
	}
}

func tarTooLong() error { return Refusal{message.New("archive.tar-too-long")} }

func walkTar(stream io.Reader, visit func(entry) error) error {
	reader := tar.NewReader(stream)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum of a gzip stream is at its very end. Some tools pad the file after that.
			if _, err = io.Copy(io.Discard, stream); errors.Is(err, gzip.ErrHeader) {
				return nil
			}
			return err
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		var content io.Reader = reader
		e := entry{name: header.Name, mode: header.FileInfo().Mode(), size: header.Size}
		switch {
		case header.Size > maxTarStream:
			return tarTooLong()
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case header.Typeflag == tar.TypeLink:
			e.hardLink = header.Linkname
		case header.Typeflag == tar.TypeSymlink:
			content, e.size = strings.NewReader(header.Linkname), int64(len(header.Linkname))
		}
		e.open = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
		if err := visit(e); err != nil {
			return err
		}
	}
}
