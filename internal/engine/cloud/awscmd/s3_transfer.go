package awscmd

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/model"
)

// place is a local path, an s3:// URL, or - for the standard streams.
type place string

func (p place) remote() bool { return strings.HasPrefix(string(p), scheme) }

func (p place) id() string { return strings.TrimPrefix(string(p), scheme) }

// under gives the place of a name within a folder or prefix.
func (p place) under(name string) place {
	if p.remote() {
		return place(strings.TrimSuffix(string(p), "/") + "/" + name)
	}
	return place(filepath.Join(string(p), name))
}

// String spells a local path as the real command does: from the working folder, and never as a bare name.
func (p place) String() string {
	if p.remote() {
		return string(p)
	}
	name := filepath.Clean(string(p))
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(here, name); err == nil {
			name = relative
		}
	}
	if filepath.Dir(name) == "." {
		return "./" + name
	}
	return name
}

// transfer is one cp, mv, rm or sync. It changes the account in one transaction, and local files only once that is kept.
type transfer struct {
	*request
	verb           string
	source, target place
	said           strings.Builder
	local          []func() error
	bytesRead      int
}

func newTransfer(r *request, verb string) *transfer {
	return &transfer{request: r, verb: verb, source: place(r.text("source")), target: place(r.text("target"))}
}

func (t *transfer) run() error {
	if !t.source.remote() && !t.target.remote() {
		return usageError("Invalid argument type: aws s3 %s needs a path that begins with %s", t.verb, scheme)
	}
	if (t.source == "-" || t.target == "-") && (t.verb != "cp" || t.given.Bool("recursive")) {
		return usageError("Streaming currently is only compatible with non-recursive cp commands")
	}
	if _, err := os.Stat(string(t.source)); err != nil && !t.source.remote() && t.source != "-" {
		return fmt.Errorf("The user-provided path %s does not exist.", string(t.source))
	}
	t.then = func() error {
		for _, change := range t.local {
			if err := change(); err != nil {
				return &failure{"download failed: " + err.Error(), transferFailed}
			}
		}
		if t.given.Bool("quiet") || t.given.Bool("only-show-errors") || t.source == "-" || t.target == "-" {
			return nil
		}
		_, err := io.WriteString(t.call.Stdout, t.said.String())
		return err
	}
	if t.verb == "sync" || t.given.Bool("recursive") {
		return t.tree()
	}
	if t.verb == "rm" {
		return t.remove(t.source, true)
	}
	_, key := split(string(t.target))
	if info, err := os.Stat(string(t.target)); strings.HasSuffix(string(t.target), "/") || t.target.remote() && key == "" || err == nil && info.IsDir() {
		t.target = t.target.under(path.Base(filepath.ToSlash(string(t.source))))
	}
	return t.copy(t.source, t.target)
}

func (t *transfer) tree() error {
	names, err := t.names(t.source)
	for _, name := range names {
		if err == nil && t.verb == "rm" {
			err = t.remove(t.source.under(name), true)
		} else if err == nil && !strings.HasSuffix(name, "/") && (t.target.remote() || filepath.IsLocal(name)) { // a key such as ../x must not lead out of the folder
			err = t.copy(t.source.under(name), t.target.under(name))
		}
	}
	if err != nil || !t.given.Bool("delete") {
		return err
	}
	present, err := t.names(t.target)
	for _, name := range present {
		if err == nil && !slices.Contains(names, name) {
			err = t.remove(t.target.under(name), true)
		}
	}
	return err
}

// names lists the files under a folder or prefix that pass --exclude and --include. The last that matches decides.
func (t *transfer) names(root place) (names []string, err error) {
	if root.remote() {
		bucket, prefix := split(string(root.under("")))
		var objects []*model.Object
		objects, err = t.Objects(bucket, prefix)
		for _, o := range objects {
			names = append(names, strings.TrimPrefix(o.Attrs.Text("key"), prefix))
		}
	} else if _, missing := os.Stat(string(root)); missing == nil {
		err = fs.WalkDir(os.DirFS(string(root)), ".", func(name string, _ fs.DirEntry, err error) error {
			if info, broken := os.Stat(string(root.under(name))); broken == nil && info.Mode().IsRegular() {
				names = append(names, name)
			}
			return err
		})
	}
	return slices.DeleteFunc(names, func(name string) (excluded bool) {
		for _, filter := range t.given.Blocks(repeated) {
			if matches(name, filter.Text("value")) {
				excluded = filter.Text("option") == "exclude"
			}
		}
		return excluded
	}), failed("fatal error:", "ListObjectsV2", err)
}

// matches is a shell's pattern in which * takes slashes too.
func matches(name, pattern string) bool {
	hidden := strings.NewReplacer("/", "\x00", "[!", "[^")
	matched, _ := path.Match(hidden.Replace(pattern), strings.ReplaceAll(name, "/", "\x00")) // a bad pattern matches nothing
	return matched
}

func (t *transfer) read(from place) (body []byte, err error) {
	switch {
	case from.remote() && t.Get(model.S3Object, from.id()) == nil:
		_, key := split(string(from))
		return nil, failed("fatal error:", "HeadObject", model.Faultf("404", "Key %q does not exist", key))
	case from.remote():
		return t.Get(model.S3Object, from.id()).Body, nil
	case from == "-":
		// The transaction may run again, and needs the same bytes then.
		body, err = model.ReadAll(t.call.Stdin)
		t.call.Stdin = bytes.NewReader(body)
		return body, err
	}
	return model.ReadBody(string(from))
}

func (t *transfer) copy(from, to place) error {
	body, err := t.read(from)
	if t.bytesRead += len(body); err != nil {
		return err
	} else if t.bytesRead > account.MaxSize {
		return model.Lacks("transfers of more than %d MB", account.MaxSize>>20)
	} else if from == to && t.verb == "mv" {
		return usageError("Cannot mv a file onto itself: %s", from)
	}
	if t.verb == "sync" {
		if present, err := t.read(to); err == nil && bytes.Equal(present, body) {
			return nil
		}
	}
	action := "copy"
	switch {
	case t.verb == "mv":
		action = "move"
	case !from.remote():
		action = "upload"
	case !to.remote():
		action = "download"
	}
	if !t.report(fmt.Sprintf("%s: %s to %s", action, from, to)) {
		return nil
	}
	if err := t.write(from, to, body); err != nil || t.verb != "mv" {
		return failed(fmt.Sprintf("%s failed: %s to %s", action, from, to), "PutObject", err)
	}
	return t.remove(from, false)
}

func (t *transfer) write(from, to place, body []byte) (err error) {
	switch {
	case to.remote():
		headers := attrs{"content_type": contentType(string(from))}
		if from.remote() {
			headers = t.Attrs(model.S3Object, from.id()).Pick("content_type", "cache_control", "metadata", "tags")
		}
		bucket, key := split(string(to))
		_, err = t.PutObject(bucket, key, body, headers.With(t.taken("content_type=content-type cache_control=cache-control acl=acl")))
	case to == "-":
		t.local = append(t.local, func() error { return t.save("/dev/stdout", body) })
	default:
		t.local = append(t.local, func() error { return os.MkdirAll(filepath.Dir(string(to)), 0o777) }, func() error { return t.save(string(to), body) })
	}
	return err
}

func (t *transfer) remove(what place, aloud bool) error {
	if aloud && !t.report("delete: "+what.String()) {
		return nil
	}
	if !what.remote() {
		t.local = append(t.local, func() error { return os.Remove(string(what)) })
		return nil
	}
	bucket, _ := split(string(what))
	_, err := t.Need(model.Bucket, bucket)
	if t.Get(model.S3Object, what.id()) != nil {
		err = t.Delete(model.S3Object, what.id(), nil)
	}
	return failed("delete failed: "+what.String(), "DeleteObject", err)
}

// report notes a line, and says whether to do what it tells of.
func (t *transfer) report(line string) (really bool) {
	if t.given.Bool("dryrun") {
		line = "(dryrun) " + line
	}
	t.said.WriteString(line + "\n")
	return !t.given.Bool("dryrun")
}

// contentType guesses as the real command does on a machine with no mime.types. Package mime would ask this
// machine's, and a grade must not depend on that.
func contentType(name string) string {
	return cmp.Or(map[string]string{
		".css": "text/css", ".csv": "text/csv", ".gif": "image/gif", ".htm": "text/html", ".html": "text/html",
		".ico": "image/vnd.microsoft.icon", ".jpeg": "image/jpeg", ".jpg": "image/jpeg", ".js": "text/javascript",
		".json": "application/json", ".md": "text/markdown", ".mjs": "text/javascript", ".mp3": "audio/mpeg", ".mp4": "video/mp4",
		".pdf": "application/pdf", ".png": "image/png", ".py": "text/x-python", ".sh": "application/x-sh", ".svg": "image/svg+xml",
		".tar": "application/x-tar", ".txt": "text/plain", ".wasm": "application/wasm", ".webp": "image/webp", ".xml": "text/xml",
		".zip": "application/zip",
	}[strings.ToLower(path.Ext(name))], "binary/octet-stream")
}
