package runner

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"labctl/internal/base/atomicfile"
	"labctl/internal/base/version"
	"labctl/internal/node/image"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

const (
	setupTimeout = 10 * time.Minute
	cacheLife    = 30 * 24 * time.Hour
	// largestCached is the largest file that fits in a message. A node with a larger one is set up each time.
	largestCached = wire.MaxFrame / 2
)

// prepare gives a node its files and runs its setup. What setup changed is kept in the user's cache,
// and laid over the next fresh node in place of running it again.
func (s *Session) prepare(ctx context.Context, name, origin string) error {
	declared, node := s.lab.Nodes[name], s.nodes[name]
	files, err := s.layNodeFiles(ctx, name)
	if err != nil || declared.Setup == "" {
		return err
	}

	cached := cachePath(fmt.Sprintf("%q", []string{version.String(), origin, name, fmt.Sprint(declared.Users), s.hosts(name), files.Digest(), declared.Setup}))
	var changed []wire.File
	if data, err := os.ReadFile(cached); err == nil && json.Unmarshal(data, &changed) == nil {
		return node.Put(ctx, wire.Upload{Dir: "/", Files: changed})
	}
	const mark = "setup"
	if _, err := remote.Ask(ctx, node, wire.Mark, mark); err != nil {
		return err
	}
	if err := runSetup(ctx, node, declared.Setup); err != nil {
		return err
	}
	changed, whole, err := changedFiles(ctx, node, mark)
	if err == nil && whole {
		store(cached, changed)
	}
	return err
}

// layNodeFiles gives a node the folders that the lab names for it.
func (s *Session) layNodeFiles(ctx context.Context, name string) (labs.Files, error) {
	files := labs.Files{}
	for _, dir := range s.lab.Nodes[name].Files {
		layer, err := s.lab.Folder(dir)
		if err != nil {
			return nil, err
		}
		files = files.Overlay(layer)
	}
	return files, s.nodes[name].Put(ctx, wire.Upload{Dir: "/", Owner: "root", Files: filesOf(files)})
}

// runSetup runs a setup whose files will be cached, and leaves nothing else of it.
func runSetup(ctx context.Context, node *remote.Node, script string) error {
	// /run is not cached, so a first replay must not find there what later ones will not.
	script = `before=$(ls -A /run); trap 'for f in $(ls -A /run); do grep -qxF "$f" <<<"$before" || rm -rf "/run/$f"; done' EXIT; ` + script
	if err := runScript(ctx, node, "root", script); err != nil {
		return err
	}
	_, err := remote.Ask(ctx, node, wire.KillAll, wire.None{})
	return err
}

func runScript(ctx context.Context, node *remote.Node, user, script string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, setupTimeout, fmt.Errorf("its setup ran for over %s", setupTimeout))
	defer cancel()
	var output bytes.Buffer
	command := wire.Command{Argv: []string{"bash", "-e", "-c", script, "setup"}, User: user, Dir: "/", Merge: true}
	exit, err := node.Exec(ctx, command, remote.Streams{Stdout: &output})
	if err == nil && exit.Code != 0 {
		text := output.String()
		return fmt.Errorf("its setup in %s exited with %d:\n%s", labs.FileName, exit.Code, strings.TrimSpace(text[max(0, len(text)-2000):]))
	}
	return err
}

// changedFiles fetches what differs from a mark, and reports whether all of it can be laid out again.
func changedFiles(ctx context.Context, node *remote.Node, mark string) (files []wire.File, whole bool, err error) {
	changes, err := remote.Ask(ctx, node, wire.Changes, mark)
	if err != nil {
		return nil, false, err
	}
	for _, change := range changes {
		file := change.After
		if file.Kind == wire.Regular {
			if file, err = remote.Ask(ctx, node, wire.Stat, wire.Lookup{Path: file.Path, Read: largestCached}); err != nil {
				return nil, false, err
			}
		}
		if file.Cut || file.Kind == wire.Special {
			return nil, false, nil
		}
		file.Path = strings.TrimPrefix(file.Path, "/")
		files = append(files, file)
	}
	return files, true, nil
}

// cachePath is empty where the user has no cache.
func cachePath(key string) string {
	cache, err := image.CacheDir("nodes")
	if err != nil {
		return ""
	}
	return filepath.Join(cache, fmt.Sprintf("%.16x", sha256.Sum256([]byte(key))))
}

// store keeps a prepared node if it can, and drops old ones. The cache only saves time.
func store(path string, files []wire.File) {
	data, err := json.Marshal(files)
	dir := filepath.Dir(path)
	if path == "" || err != nil || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	_ = atomicfile.Write(path, data, 0o600)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
