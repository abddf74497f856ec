package workspace

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// restFactor keeps the polling of a large folder, or of a slow disk, to a small share of one core.
	restFactor = 25
	// settleFor lets an editor that saves in several writes finish.
	settleFor = 5 * time.Millisecond
)

// Watch sends the folder's fingerprint at once, and again whenever a file or the hints shown change, until
// the context ends. A slow receiver gets only the latest. It polls, because file events do not arrive under WSL.
func (f *Folder) Watch(ctx context.Context, every time.Duration) <-chan uint64 {
	changes := make(chan uint64, 1)
	go func() {
		defer close(changes)
		var sent, sentMarker uint64
		for ctx.Err() == nil {
			started := time.Now()
			fingerprint, marker := f.Fingerprint(), f.markerTime()
			rest := max(every, min(restFactor*time.Since(started), time.Second))
			if fingerprint != sent || marker != sentMarker {
				time.Sleep(settleFor)
				sent, sentMarker = f.Fingerprint(), marker
				select {
				case <-changes:
				default:
				}
				changes <- sent
			}
			select {
			case <-time.After(rest):
			case <-ctx.Done():
			}
		}
	}()
	return changes
}

func (f *Folder) markerTime() uint64 {
	info, err := os.Stat(filepath.Join(f.Dir, OwnDir, markerName))
	if err != nil {
		return 0
	}
	return uint64(info.ModTime().UnixNano())
}

// Fingerprint changes when a file of the submission is saved. It reads no content, so it suits polling.
func (f *Folder) Fingerprint() uint64 {
	hash := fnv.New64a()
	f.Walk(func(name string, entry fs.DirEntry) {
		fmt.Fprintf(hash, "%q", name)
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
		}
	})
	return hash.Sum64()
}

// Walk visits the learner's files and folders, up to one more than the lab allows.
func (f *Folder) Walk(visit func(name string, entry fs.DirEntry)) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || IsEditorFile(name):
		case f.Lab.Ignores(name) && entry.IsDir():
			return fs.SkipDir
		case f.Lab.Ignores(name):
		case seen > f.Lab.Limits.Files:
			return fs.SkipAll
		default:
			seen++
			visit(name, entry)
		}
		return nil
	})
}
