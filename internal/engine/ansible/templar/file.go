package templar

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/event"
)

// FileOptions are those of the template module.
type FileOptions struct {
	Syntax jinja.Syntax
	// Dest becomes template_destpath.
	Dest string
	// Vars are laid over the Templar's.
	Vars *jinja.Dict
}

// RenderFile renders the template at a path.
func (t Templar) RenderFile(path string, options FileOptions) (string, error) {
	e := t.evaluator()
	v, err := t.renderFile(e, path, options)
	if err != nil {
		return "", err
	}
	text, err := e.Printed(v)
	return text, jinja.At(event.Position{File: path}, err)
}

func (t Templar) renderFile(e *jinja.Evaluator, path string, options FileOptions) (jinja.Value, error) {
	source, err := t.readTemplate(path)
	if err != nil {
		return nil, err
	}
	scope := fileScope{Scope: e.Scope(), FileOptions: options, path: path, managed: cmp.Or(t.env().Managed, "Ansible managed")}
	return e.With(scope).Render(source, options.Syntax, t.loader(filepath.Dir(path)))
}

func (t Templar) readTemplate(path string) (jinja.Source, error) {
	text, err := t.read(path)
	if err == nil && !utf8.ValidString(text) {
		err = jinja.At(event.Position{File: path}, jinja.NewError(jinja.Failed, "Template source files must be utf-8 encoded.", "Save the file as UTF-8."))
	}
	return jinja.Source{Path: path, Text: text}, err
}

const maxFileSize = 64 << 20

// read returns a file's text, decrypted if it is vaulted.
func (t Templar) read(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return "", fmt.Errorf("%s is not a regular file of at most %d MB", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil || !vault.IsEncrypted(data) {
		return string(data), err
	}
	if t.env().Decrypt == nil {
		return "", fmt.Errorf("%s is encrypted, and no vault password was given", path)
	}
	return t.Env.Decrypt(string(data))
}

func (t Templar) searchPath() []string {
	if len(t.SearchPath) == 0 {
		return []string{"."}
	}
	return t.SearchPath
}

// loader finds included templates along the search path, then beside the including file.
func (t Templar) loader(beside string) jinja.Loader {
	return func(name string) (jinja.Source, error) {
		dirs := t.searchPath()
		if beside != "" {
			dirs = append(slices.Clip(dirs), beside)
		}
		if slices.Contains(strings.Split(name, "/"), "..") {
			return jinja.Source{}, fmt.Errorf("%w (an included template's name may not hold ..)", fs.ErrNotExist)
		}
		for _, dir := range dirs {
			for _, path := range []string{filepath.Join(dir, "templates", name), filepath.Join(dir, name)} {
				if info, err := os.Stat(path); err == nil && !info.IsDir() {
					return t.readTemplate(path)
				}
			}
		}
		return jinja.Source{}, fmt.Errorf("%w in %s or a templates folder there", fs.ErrNotExist, strings.Join(slices.Compact(slices.Clone(dirs)), ", "))
	}
}

// fileScope adds the variables that only a template file has.
type fileScope struct {
	jinja.Scope
	FileOptions
	path, managed string
}

func (s fileScope) Names() []string { return slices.Concat(s.Scope.Names(), s.Vars.Names()) }

func (s fileScope) Lookup(name string) (jinja.Value, bool) {
	if v, ok := s.Vars.Lookup(name); ok {
		return v, true
	}
	switch name {
	case "template_path", "template_fullpath":
		path, err := filepath.Abs(s.path)
		return path, err == nil
	case "template_destpath":
		return s.Dest, true
	case "template_host":
		host, err := os.Hostname()
		return host, err == nil
	case "template_uid":
		if owner, err := user.Current(); err == nil {
			return owner.Username, true
		}
		return os.Getuid(), true
	case "template_run_date":
		return wallClock(time.Now()), true
	case "template_mtime":
		if info, err := os.Stat(s.path); err == nil {
			return wallClock(info.ModTime()), true
		}
	}
	v, ok := s.Scope.Lookup(name)
	if !ok && name == "ansible_managed" {
		return s.managed, true
	}
	return v, ok
}

// wallClock drops a time's zone, as Python's naive datetimes do.
func wallClock(t time.Time) jinja.Time {
	_, offset := t.Zone()
	return jinja.Time{Time: t.Add(time.Duration(offset) * time.Second).UTC().Truncate(time.Microsecond)}
}
