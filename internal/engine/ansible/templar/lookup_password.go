package templar

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/ansible/filters"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
)

// passwordFiles makes hosts that run in parallel agree on one new password.
var passwordFiles sync.Mutex

func lookupPassword(l *lookup) []jinja.Value {
	return l.eachTerm("length encrypt chars ident seed", func(path string) []jinja.Value {
		scheme := l.option("encrypt", nil)
		password, salt := l.storedPassword(path, scheme != nil)
		if scheme != nil && !l.Failed() {
			var err error
			password, err = filters.Crypt(l.Call, password, jinja.Str(scheme), salt)
			l.Fail(err)
		}
		return []jinja.Value{password}
	})
}

// storedPassword reads a password file, and makes whatever it lacks. Nothing is kept in /dev/null.
func (l *lookup) storedPassword(path string, needSalt bool) (password, salt string) {
	passwordFiles.Lock()
	defer passwordFiles.Unlock()
	path = python.ExpandUser(path, os.LookupEnv)
	if !filepath.IsAbs(path) {
		dirs := l.templar.searchPath()
		path = filepath.Join(dirs[len(dirs)-1], path)
	}
	keep := path != "/dev/null"
	stored, err := "", fs.ErrNotExist
	if keep {
		stored, err = l.templar.read(path)
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	password, salt, _ = strings.Cut(strings.TrimRight(stored, " \r\n"), " salt=")
	if isNew {
		password = l.newPassword()
	} else {
		l.Fail(err)
	}
	line := password
	if needSalt && salt == "" {
		salt, isNew = filters.NewRandom(nil).Text(filters.SaltAlphabet, 8), true
		line += " salt=" + salt
	}
	if isNew && keep && !l.Failed() {
		l.Fail(os.MkdirAll(filepath.Dir(path), 0o700))
		l.Fail(atomicfile.Write(path, []byte(line+"\n"), 0o600))
	}
	return password, salt
}

func (l *lookup) newPassword() string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
	}
	sets := l.option("chars", jinja.NewList("ascii_letters", "digits", ".,:-_"))
	alphabet := ""
	if text, ok := sets.(string); ok {
		sets = jinja.ListOf(strings.Split(text, ","))
		if strings.Contains(text, ",,") {
			alphabet = ","
		}
	}
	for _, set := range l.Each(sets) {
		if characters, ok := named[jinja.Str(set)]; ok {
			set = characters
		}
		alphabet += jinja.Str(set)
	}
	length := l.number("length", 20)
	if alphabet == "" || length < 0 || !l.Afford(length, 64) {
		l.Failf("chars must not be empty, nor length negative")
		return ""
	}
	return filters.NewRandom(l.option("seed", nil)).Text(alphabet, length)
}
