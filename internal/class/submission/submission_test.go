package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

var lab = Options{
	MaxBytes: 1 << 20, MaxFiles: 20,
	Skip: func(name string) bool { return name == ".terraform" },
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// zipOf takes entries written as "name=content" or "name->target".
func zipOf(entries ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range entries {
		name, content, _ := strings.Cut(e, "=")
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if link, target, found := strings.Cut(e, "->"); found {
			header.Name, content = link, target
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		must(must(w.CreateHeader(header)).Write([]byte(content)))
	}
	must(0, w.Close())
	return out.Bytes()
}

// tarOf also takes "name=>original", a hard link.
func tarOf(entries ...string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	w := tar.NewWriter(packed)
	for _, e := range entries {
		name, content, _ := strings.Cut(e, "=")
		header := &tar.Header{Name: name, Mode: 0o600, Size: int64(len(content)), Format: tar.FormatGNU}
		for arrow, kind := range map[string]byte{"->": tar.TypeSymlink, "=>": tar.TypeLink} {
			if link, target, found := strings.Cut(e, arrow); found {
				header, content = &tar.Header{Name: link, Linkname: target, Typeflag: kind}, ""
			}
		}
		must(0, w.WriteHeader(header))
		must(w.Write([]byte(content)))
	}
	must(0, errors.Join(w.Close(), packed.Close()))
	return out.Bytes()
}

func save(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// firstPlace opens the topmost folder that has one of the lab's names, or else the submission as it is.
func firstPlace(t *testing.T, path string) (fs.FS, error) {
	t.Helper()
	class := Collect([]string{path})
	found := must(class.HandIns[0].Search(Query{
		Options: lab, Lab: "web", LabOf: func(string, []byte) string { return "" },
		Expects: func(name string) bool { return name == "site.yml" || name == "steps" },
	}))
	t.Cleanup(func() { must(0, errors.Join(found.Close(), class.Close())) })
	if len(found.Places) > 0 {
		return found.Places[0].Open()
	}
	whole, err := Open(path, lab)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { must(0, whole.Close()) })
	return whole.FS, nil
}

// contents lists a submission's files as zipOf takes them, or says why it was refused.
func contents(t *testing.T, path string) string {
	t.Helper()
	folder, err := firstPlace(t, path)
	if refusal, refused := errors.AsType[Refusal](err); refused {
		return "refused: " + refusal.Error()
	} else if err != nil {
		t.Fatal(err)
	}
	var files []string
	must(0, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSymlink {
			files = append(files, name+"->"+must(fs.ReadLink(folder, name)))
		} else if err == nil && !entry.IsDir() {
			files = append(files, name+"="+string(must(fs.ReadFile(folder, name))))
		}
		return err
	}))
	return strings.Join(files, " ")
}

func TestArchives(t *testing.T) {
	huge := strings.Repeat("0", 2<<20)
	many := make([]string, 21)
	for i := range many {
		many[i] = fmt.Sprint("f", i, "=")
	}
	for _, c := range []struct {
		name    string
		entries []string
		want    string // all the files, or "refused: " and a part of the reason
	}{
		{"plain", []string{"./site.yml=a", "steps/", "steps/1.sh=b"}, "site.yml=a steps/1.sh=b"},
		{"from a Mac", []string{"ada/site.yml=a", "ada/.DS_Store=x", "ada/._site.yml=x", "__MACOSX/ada/site.yml=x", "ada/cafe\u0301=c"}, "caf\u00e9=c site.yml=a"},
		{"wrapped twice beside an essay", []string{"essay.pdf=x", "ada/web/site.yml=a"}, "site.yml=a"},
		{"a lone folder of the lab is no wrapping", []string{"steps/1.sh=b"}, "steps/1.sh=b"},
		{"backslashes", []string{`ada\site.yml=a`, `ada\steps\1.sh=b`}, "site.yml=a steps/1.sh=b"},
		{"Shift JIS with a backslash byte", []string{"\x89\xdb\x91\xe8/site.yml=a", "\x89\xdb\x91\xe8/\x95\x5c.txt=b"}, "site.yml=a 表.txt=b"},
		{"code page 437", []string{"site.yml=a", "r\x82sum\x82s=b"}, "résumés=b site.yml=a"},
		{"the last of two", []string{"site.yml=old", "site.yml=new"}, "site.yml=new"},
		{"links stay links", []string{"site.yml->../../outside"}, "site.yml->../../outside"},
		{"skipped files do not count", []string{"w/site.yml=a", "w/.terraform/provider=" + huge}, "site.yml=a"},
		{"dot dot", []string{"site.yml=a", "a/../../x=b"}, "refused: leads outside"},
		{"dot dot by backslash", []string{`..\x=b`}, "refused: leads outside"},
		{"absolute", []string{"/x=b"}, "refused: leads outside"},
		{"drive", []string{`C:\x=b`}, "refused: leads outside"},
		{"through a link", []string{"out->..", "out/x=b"}, "refused: is a link or a file"},
		{"a link over a folder", []string{"out/x=b", "out->.."}, "refused: both as a folder"},
		{"bomb", []string{"site.yml=" + huge}, "refused: size limit of 1MB"},
		{"too many", many, "refused: limit of 20 files"},
	} {
		for kind, pack := range map[string]func(...string) []byte{"zip": zipOf, "tar": tarOf} {
			t.Run(c.name+"/"+kind, func(t *testing.T) {
				got := contents(t, save(t, t.TempDir(), "ada.zip", pack(c.entries...)))
				reason, refused := strings.CutPrefix(c.want, "refused: ")
				if got != c.want && !(refused && strings.HasPrefix(got, "refused: ") && strings.Contains(got, reason)) {
					t.Errorf("got %.300q, want %q", got, c.want)
				}
			})
		}
	}
}

func TestOddArchives(t *testing.T) {
	whole, packed := zipOf("site.yml="+strings.Repeat("text ", 99)), tarOf("site.yml=a")
	flipped := func(data []byte, at int) []byte { data = bytes.Clone(data); data[at] ^= 1; return data }
	directory := bytes.Index(whole, []byte("PK\x01\x02"))
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a folder ending in a backslash": {zipOf(`steps\`, `steps\1.sh=b`), "steps/1.sh=b"},
		"hard link":                      {tarOf("a=text", "site.yml=>a"), "a=text site.yml=text"},
		"hard link out":                  {tarOf("site.yml=>../a"), "leads outside"},
		"hard links count":               {tarOf("a="+strings.Repeat("0", 600<<10), "b=>a"), "size limit"},
		"half a zip":                     {whole[:len(whole)/2], "damaged"},
		"half a tar":                     {packed[:len(packed)/2], "damaged"},
		"a zip's checksum":               {flipped(whole, directory+16), "damaged"},
		"a zip that lies about a size":   {flipped(whole, directory+25), "damaged"},
		"a gzip's checksum":              {flipped(packed, len(packed)-6), "damaged"},
		"password":                       {flipped(whole, directory+8), "password"},
		"empty":                          {nil, "not a zip"},
		"rar":                            {[]byte("Rar!"), "not a zip"},
	} {
		if got := contents(t, save(t, t.TempDir(), "ada.zip", c.data)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.300q, want %q", name, got, c.want)
		}
	}
}

func TestAnArchiveIsAFileSystem(t *testing.T) {
	s := must(Open(save(t, t.TempDir(), "a.zip", zipOf("site.yml=a", "steps/1.sh=b", "steps/2.sh=c")), lab))
	if err := fstest.TestFS(s.FS, "site.yml", "steps/1.sh"); err != nil {
		t.Error(err)
	}
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "class/ada/web/site.yml", []byte("a"))
	save(t, dir, "class/bob/work.zip", zipOf("site.yml=b"))
	save(t, dir, "class/bob/.DS_Store", nil)
	save(t, dir, "class/cyd/web/site.yml", []byte("c"))
	save(t, dir, "class/eve/notes", []byte("e"))
	if err := os.Symlink("../ada/web", filepath.Join(dir, "class/eve/web")); err != nil {
		t.Skip("cannot make links here:", err)
	}
	for name, want := range map[string]string{"ada": "site.yml=a", "bob": "site.yml=b", "eve": "notes=e web->../ada/web"} {
		if got := contents(t, filepath.Join(dir, "class", name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	eve := must(Open(filepath.Join(dir, "class/eve"), lab))
	defer eve.Close()
	if data, err := fs.ReadFile(eve.FS, "web/site.yml"); err == nil {
		t.Errorf("read %q from another submission", data)
	}
}

func TestName(t *testing.T) {
	for path, want := range map[string]string{
		"class/ada/": "ada", "class/ada.TAR.GZ": "ada", "class/ada.okafor": "ada.okafor", ".": "submission",
		"Ada Okafor_12_assignsubmission_file/bob.zip": "Ada Okafor_12_assignsubmission_file",
	} {
		if got := Name(path); got != want {
			t.Errorf("Name(%q) = %q, want %q", path, got, want)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf("w/site.yml=a", "w/l->x"))
	f.Add(tarOf("a=text", "site.yml=>a"))
	f.Add(must(readAllGzip(tarOf("a/b=text", "site.yml=>a/b", "l->a"))))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		// contents fails unless the archive is refused or can be read whole.
		if got := contents(t, save(t, dir, "a.zip", data)); len(got) > 2<<20 {
			t.Errorf("read %d bytes", len(got))
		}
	})
}

func readAllGzip(data []byte) ([]byte, error) {
	var out bytes.Buffer
	_, err := out.ReadFrom(must(gzip.NewReader(bytes.NewReader(data))))
	return out.Bytes(), err
}
