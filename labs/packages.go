package labs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/BurntSushi/toml"

	"labctl/internal/base/plaintext"
	"labctl/internal/protocol/wire"
)

// HasServers reports whether any node boots systemd.
func (l *Lab) HasServers() bool {
	for _, node := range l.Nodes {
		if node.Server {
			return true
		}
	}
	return false
}

// validatePackages checks server, packages and offers. Servers are reached with ssh, so they bring a network.
func (l *Lab) validatePackages() {
	if l.HasServers() {
		if l.at.Key("network").Present() && !l.Network {
			l.at.Key("network").Errorf("a server is reached over the lab's network: remove network = false.")
		}
		l.Network = true
	}
	for _, name := range l.NodeNames() {
		at, node := l.at.Key("nodes").Key(name), l.Nodes[name]
		if name == wire.Control && node.Server {
			at.Key("server").Errorf("control cannot be a server: declare another node for that.")
		}
		for key, packages := range map[string][]string{"packages": node.Packages, "offers": node.Offers} {
			for i, written := range packages {
				if !regexp.MustCompile(`^[A-Za-z0-9][\w.+:~=-]*[\w.+~]$`).MatchString(written) {
					at.Key(key).Index(i).Errorf(`%q is not a package: write one name in each string, as in ["nginx", "curl=7.88.1-10"].`, written)
				}
			}
		}
	}
}

// LockFileName is the file, beside the lab file, in which labctl prepare records versions.
const LockFileName = "lab.lock"

// lockFormat is the newest version of the lock file that this labctl reads.
const lockFormat = 1

// Lock is the versions of the packages with which a lab was prepared.
type Lock struct {
	Format int                   `toml:"format"`
	Nodes  map[string]LockedNode `toml:"nodes"`
}

// LockedNode maps the names of one node's packages, dependencies included, to their versions.
type LockedNode struct {
	Packages map[string]string `toml:"packages,omitempty"`
	Offers   map[string]string `toml:"offers,omitempty"`
}

// Lock reads the lab's lock file. A lab with none has a Lock with no nodes.
func (l *Lab) Lock() (Lock, error) {
	data, err := fs.ReadFile(l.FS, LockFileName)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	var lock Lock
	problem := Problem{File: LockFileName, Line: 1}
	const cure = "Do not edit it: run `labctl prepare --update` to write it again."
	_, err = toml.Decode(plaintext.Decode(data), &lock)
	switch syntax, isSyntax := errors.AsType[toml.ParseError](err); {
	case isSyntax:
		problem.Line, problem.Message = syntax.Position.Line, syntax.Message+". "+cure
	case lock.Format > lockFormat:
		problem.Message = fmt.Sprintf("this lock file has format %d, and this labctl reads up to %d: upgrade labctl.", lock.Format, lockFormat)
	case err != nil || lock.Format != lockFormat:
		problem.Message = "this is not a lock file of labctl's. " + cure
	default:
		return lock, nil
	}
	return Lock{}, &BrokenError{Dir: l.Name, Problems: []Problem{problem}}
}

func (l *linter) lockFile() error {
	_, err := l.Lock()
	if broken, isBroken := errors.AsType[*BrokenError](err); isBroken {
		l.found = append(l.found, broken.Problems...)
		return nil
	}
	return err
}

// Text is the lock file's content.
func (l Lock) Text() []byte {
	text := bytes.NewBufferString("# The versions that this lab was prepared with. `labctl prepare --update` writes this file.\n")
	encoder := toml.NewEncoder(text)
	encoder.Indent, l.Format = "", lockFormat
	_ = encoder.Encode(l) // maps of strings cannot fail
	return text.Bytes()
}
