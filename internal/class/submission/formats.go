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
	"os"
	"strings"
)

// recognise tells the kind of an archive by its content, since learners rename files.
func recognise(file *os.File) (archive, error) {
	start := make([]byte, 512)
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch magic := string(start); {
	case strings.HasPrefix(magic, "PK"):
		return zipArchive(file)
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return tarArchive(file, true), nil
	case strings.HasPrefix(magic[257:], "ustar"):
		return tarArchive(file, false), nil
	}
	return nil, refuse("This file is not a zip or tar.gz archive. Hand in the lab's folder as one of those.")
}

func zipArchive(file *os.File) (archive, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source := &limitedReaderAt{io.NewSectionReader(file, 0, info.Size()), maxListing}
	reader, err := zip.NewReader(source, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // localName judges the names
		return nil, err
	}
	source.left = 2*info.Size() + 1<<20 // enough, unless entries overlap
	return func(visit func(entry) error) error {
		for _, f := range reader.File {
			e := entry{name: f.Name, mode: f.Mode(), size: int64(f.UncompressedSize64), open: f.Open}
			// Some Windows tools end a folder's name with a backslash. A file's name can end in that
			// byte too, in Shift JIS, but then it has content.
			if strings.HasSuffix(f.Name, `\`) && e.size == 0 {
				e.mode = fs.ModeDir
			}
			if f.Flags&1 != 0 {
				return refuse("The archive has a password. Hand it in without one.")
			}
			if f.Method != zip.Store && f.Method != zip.Deflate {
				return refuse("The archive is compressed by method %d, which labctl does not read. Make it with the usual one, Deflate.", f.Method)
			}
			if err := visit(e); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// limitedReaderAt bounds how much the zip package reads: a zip can have a huge directory, or many entries
// that share the same bytes.
type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errTooManyEntries
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func tarArchive(file *os.File, compressed bool) archive {
	return func(visit func(entry) error) (err error) {
		var stream io.Reader = bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
		if compressed {
			if stream, err = gzip.NewReader(stream); err != nil {
				return err
			}
		}
		limited := &io.LimitedReader{R: stream, N: maxTarStream}
		err = walkTar(limited, visit)
		if limited.N == 0 || errors.Is(err, errTarTooLong) {
			return errTarTooLong
		}
		return err
	}
}

const errTarTooLong = Refusal("Unpacked, the archive is over the size limit of 1GB. Hand in only the lab's files.")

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
			return errTarTooLong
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
