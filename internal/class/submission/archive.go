package submission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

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
	open     func() (io.ReadCloser, error)
}

// An archive visits its entries in order, and can do so again.
type archive func(visit func(entry) error) error

// openArchive lists the archive first, so that only what will be graded is read, once it is known to fit.
func openArchive(open func() (*os.File, error), options Options) (*Submission, error) {
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := readArchive(file, options)
	_, refused := errors.AsType[Refusal](err)
	_, machine := errors.AsType[*fs.PathError](err)
	if err != nil && !refused && !machine {
		err = refuse("The archive is damaged (%v). Make it anew and hand it in again.", err)
	}
	return s, err
}

func readArchive(file *os.File, options Options) (*Submission, error) {
	walk, err := recognise(file)
	if err != nil {
		return nil, err
	}
	entries, err := list(walk)
	if err != nil {
		return nil, err
	}
	whole, nodes := newFolder("."), make([]*node, len(entries))
	for i, e := range entries {
		if nodes[i], err = whole.add(e); err != nil {
			return nil, err
		}
	}
	dir, notes := findTop(whole, options.Names)
	if top := visible(whole, "."); len(options.Names) == 0 && len(top) == 1 && top[0].IsDir() {
		dir = top[0].Name()
	}
	top, _ := whole.find("open", dir)
	var total usage
	if err := top.keep("", options, &total); err != nil {
		return nil, err
	}
	next := 0
	return &Submission{FS: top, Notes: notes}, walk(func(e entry) error {
		next++
		if next > len(nodes) {
			return errors.New("it changed while it was read")
		}
		if n := nodes[next-1]; n != nil && n.body != nil && n.body.wanted && e.hardLink == "" {
			return n.body.read(e)
		}
		return nil
	})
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
			return errTooManyEntries
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Decoding comes first: in Shift JIS the second byte of a character can be a backslash.
	encoding, folders := plaintext.Guess(names, charmap.CodePage437), 0
	for i := range entries {
		e := &entries[i]
		for _, name := range []*string{&e.name, &e.hardLink} {
			if *name == "" {
				continue
			}
			if !utf8.ValidString(*name) {
				*name = plaintext.DecodeAs([]byte(*name), encoding)
			}
			if *name, err = localName(*name); err != nil {
				return nil, err
			}
		}
		// Each part of a name may become a folder in memory.
		folders += strings.Count(e.name, "/")
		if folders > 10*maxEntries {
			return nil, errTooManyEntries
		}
	}
	return entries, nil
}

const errTooManyEntries = Refusal("The archive has too many entries to read. Hand in only the lab's files.")

func localName(name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	drive := len(slashed) >= 2 && slashed[1] == ':' && (len(slashed) == 2 || slashed[2] == '/')
	switch {
	case len(name) > maxPath || strings.ContainsRune(name, 0):
		return "", refuse("The archive has an entry whose name no file can have: %.80q.", name)
	case drive || path.IsAbs(slashed) || slices.Contains(strings.Split(slashed, "/"), ".."):
		return "", refuse("The archive was refused: its entry %.200q leads outside the folder. Make the archive from inside the lab's folder.", name)
	}
	// macOS stores é as e and an accent, while a playbook that names the file has it as one character.
	return norm.NFC.String(path.Clean(slashed)), nil
}

// add puts an entry in the tree, without its content. It returns nil for one that is left out.
func (n *node) add(e entry) (*node, error) {
	parts := strings.Split(e.name, "/")
	special := e.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	if e.name == "." || e.name == "" || special || slices.ContainsFunc(parts, isLitter) {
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
			return nil, refuse("The archive was refused: its entry %.200q lies under %.200q, which is a link or a file.", e.name, path.Join(parts[:i+1]...))
		}
	}
	if e.mode.IsDir() {
		return dir, nil
	}
	file := &node{name: parts[len(parts)-1], mode: 0o644, body: &body{size: e.size}}
	if e.mode&fs.ModeSymlink != 0 {
		file.mode = fs.ModeSymlink | 0o777
	} else if e.mode&0o100 != 0 {
		file.mode = 0o755
	}
	if e.hardLink != "" {
		original, err := n.find("link", e.hardLink)
		if err != nil || original.IsDir() {
			return nil, refuse("The archive was refused: its entry %.200q is a link to %.200q, which is not a file in it.", e.name, e.hardLink)
		}
		file.mode, file.body = original.mode, original.body
	}
	if other := dir.children[file.name]; other != nil && other.IsDir() {
		return nil, refuse("The archive was refused: it has %.200q both as a folder and as a link or a file.", e.name)
	}
	dir.children[file.name] = file
	return file, nil
}

type usage struct {
	files int
	bytes int64
}

// keep drops what is skipped from a folder, and marks the rest to be read if it is within the limits.
func (n *node) keep(dir string, options Options, total *usage) error {
	for _, child := range n.sorted() {
		name := path.Join(dir, child.name)
		if options.Skip != nil && options.Skip(name) {
			delete(n.children, child.name)
			continue
		}
		if child.IsDir() {
			if err := child.keep(name, options, total); err != nil {
				return err
			}
			continue
		}
		total.files++
		if total.files > options.MaxFiles {
			return refuse("The archive is over the limit of %d files. Hand in only the lab's files.", options.MaxFiles)
		}
		if child.Size() < 0 || child.Size() > options.MaxBytes-total.bytes {
			return refuse("Unpacked, the archive is over the size limit of %s, at %.200q. Hand in only the lab's files.", byteSize(options.MaxBytes), name)
		}
		total.bytes += child.Size()
		child.body.wanted = true
	}
	return nil
}

func (b *body) read(e entry) error {
	r, err := e.open()
	if err != nil {
		return err
	}
	defer r.Close()
	// Asking for a byte more than was declared reaches the end, where a zip's checksum is compared.
	b.data, err = io.ReadAll(io.LimitReader(r, b.size+1))
	if err == nil && int64(len(b.data)) != b.size {
		err = fmt.Errorf("%.200q is not as long as it says", e.name)
	}
	return err
}

func byteSize(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%dMB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
