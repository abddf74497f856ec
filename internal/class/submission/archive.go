package submission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/litter"
	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
)

// These bound the work of listing an archive, in which even skipped files count.
const (
	maxEntries   = 100_000
	maxListing   = 16 << 20 // of names, or of a zip's directory
	maxTarStream = 1 << 30
	maxPath      = 4096
)

// entry is a file, folder or link in an archive.
type entry struct {
	name     string
	mode     fs.FileMode
	size     int64
	hardLink string // the entry whose content this one shares
	path     string // where it is, if it is a file on disk
	open     func() (io.ReadCloser, error)
}

// An archive visits its entries in order, and can do so again.
type archive func(visit func(entry) error) error

// readArchive only lists an archive, so that nothing is read but what will be graded, once it is known to fit.
func readArchive(file io.ReaderAt, size int64) (*tree, error) {
	walk, err := recognise(file, size)
	if err != nil {
		return nil, asRefusal(err)
	}
	entries, err := list(walk)
	if err != nil {
		return nil, asRefusal(err)
	}
	return newTree(walk, entries)
}

// asRefusal blames the archive for any error that is not the machine's.
func asRefusal(err error) error {
	_, refused := errors.AsType[Refusal](err)
	_, machine := errors.AsType[*fs.PathError](err)
	if err != nil && !refused && !machine {
		return Refusal{message.New("archive.damaged").With("Cause", err.Error())}
	}
	return err
}

// list returns the entries, with their names decoded, checked and written with slashes.
func list(walk archive) ([]entry, error) {
	var entries []entry
	var names []byte
	err := walk(func(e entry) error {
		names = append(append(append(names, e.name...), '\n'), e.hardLink...)
		e.open = nil // it would keep a tar header alive
		entries = append(entries, e)
		if len(entries) > maxEntries || len(names) > maxListing {
			return tooManyEntries()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Decoding comes first: in Shift JIS the second byte of a character can be a backslash.
	guessed, folders := plaintext.Guess(names, charmap.CodePage437), 0
	for i := range entries {
		e := &entries[i]
		for _, name := range []*string{&e.name, &e.hardLink} {
			if *name == "" {
				continue
			}
			if *name, err = localName(decodeName(*name, guessed)); err != nil {
				return nil, err
			}
		}
		// Each part of a name may become a folder in memory.
		folders += strings.Count(e.name, "/")
		if folders > 10*maxEntries {
			return nil, tooManyEntries()
		}
	}
	return entries, nil
}

func decodeName(name string, guessed encoding.Encoding) string {
	if utf8.ValidString(name) {
		return name
	}
	return plaintext.DecodeAs([]byte(name), guessed)
}

func tooManyEntries() error { return Refusal{message.New("archive.too-many-entries")} }

func tooLarge(limit int64, name string) error {
	return Refusal{message.New("archive.too-large").With("Limit", byteSize(limit)).With("Name", quoted(name))}
}

// quoted shows an entry's name, which may be very long.
func quoted(name string) string { return fmt.Sprintf("%.200q", name) }

func localName(name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	drive := len(slashed) >= 2 && slashed[1] == ':' && (len(slashed) == 2 || slashed[2] == '/')
	switch {
	case len(name) > maxPath || strings.ContainsRune(name, 0):
		return "", Refusal{message.New("archive.bad-name").With("Name", quoted(name))}
	case drive || path.IsAbs(slashed) || slices.Contains(strings.Split(slashed, "/"), ".."):
		return "", Refusal{message.New("archive.leads-outside").With("Name", quoted(name))}
	}
	// macOS stores é as e and an accent, while a playbook that names the file has it as one character.
	return norm.NFC.String(path.Clean(slashed)), nil
}

// add puts an entry in the tree, without its content. It returns nil for one that is left out.
func (n *node) add(e entry) (*node, error) {
	parts := strings.Split(e.name, "/")
	special := e.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	if e.name == "." || e.name == "" || special || litter.Is(e.name) {
		return nil, nil
	}
	folders, dir := parts, n
	if !e.mode.IsDir() {
		folders = parts[:len(parts)-1]
	}
	for i, part := range folders {
		if dir.children[part] == nil {
			dir.children[part] = newFolder(part)
		}
		dir = dir.children[part]
		if !dir.IsDir() {
			return nil, Refusal{message.New("archive.under-link").With("Name", quoted(e.name)).With("Link", quoted(path.Join(parts[:i+1]...)))}
		}
	}
	if e.mode.IsDir() {
		return dir, nil
	}
	file := &node{name: parts[len(parts)-1], mode: 0o644, body: &body{size: e.size, path: e.path}}
	if e.mode&fs.ModeSymlink != 0 {
		file.mode = fs.ModeSymlink | 0o777
	} else if e.mode&0o100 != 0 {
		file.mode = 0o755
	}
	if e.hardLink != "" {
		original, err := n.find("link", e.hardLink)
		if err != nil || original.IsDir() {
			return nil, Refusal{message.New("archive.bad-hard-link").With("Name", quoted(e.name)).With("Target", quoted(e.hardLink))}
		}
		file.mode, file.body = original.mode, original.body
	}
	if other := dir.children[file.name]; other != nil && other.IsDir() {
		return nil, Refusal{message.New("archive.folder-and-file").With("Name", quoted(e.name))}
	}
	dir.children[file.name] = file
	return file, nil
}

func (b *body) read(e entry) error {
	r, err := e.open()
	if err != nil {
		return err
	}
	defer r.Close()
	// Asking for a byte more than was declared reaches the end, where a zip's checksum is compared.
	data, err := io.ReadAll(io.LimitReader(r, b.size+1))
	if err != nil {
		return err
	}
	if int64(len(data)) != b.size {
		return fmt.Errorf("%s is not as long as it says", quoted(e.name))
	}
	b.data = data
	return nil
}

func byteSize(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%dMB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
