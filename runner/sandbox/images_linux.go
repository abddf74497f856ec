package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
	"labctl/internal/node/agent"
	"labctl/internal/node/boot"
	"labctl/internal/node/image"
	"labctl/internal/protocol/wire"
	"labctl/runner/machine"
)

// canOverlay tells whether an overlay on a tmpfs can record that a folder of the image was replaced.
func canOverlay() error {
	if !agent.KernelIsAtLeast(6, 6) {
		return message.New("node.old-kernel")
	}
	return nil
}

// lockUnpacked locks the folder of unpacked images: shared while nodes use them, exclusive to remove them.
func lockUnpacked(how int) (lock *os.File, dir string, err error) {
	dir, err = image.CacheDir(image.UnpackedDir)
	if err != nil {
		return nil, "", err
	}
	// Only this user may enter: an image has setuid programs.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", message.New("node.no-cache").With("Cause", err.Error())
	}
	lock, err = os.Open(dir)
	if err != nil {
		return nil, "", err
	}
	if err := unix.Flock(int(lock.Fd()), how); err != nil {
		return nil, "", errors.Join(err, lock.Close())
	}
	return lock, dir, nil
}

// unpacked returns the folder that holds an image's files, and unpacks it if need be.
func (s *sandbox) unpacked(ctx context.Context, from *image.Image, ids idRange) (string, error) {
	if from.Arch != runtime.GOARCH {
		return "", message.New("machine.image-for-other-arch").With("Image", from.Name).With("For", from.Arch).With("Here", runtime.GOARCH)
	}
	s.mu.Lock()
	var err error
	if s.imagesLock == nil {
		s.imagesLock, s.imagesDir, err = lockUnpacked(unix.LOCK_SH)
	}
	dir := filepath.Join(s.imagesDir, fmt.Sprintf("%s-%d-%d", from.ID, ids.uid, ids.gid))
	s.mu.Unlock()
	root := filepath.Join(dir, boot.ImageRoot)
	done := func() bool { return unix.Access(root, unix.F_OK) == nil }
	if err != nil || done() {
		return root, err
	}
	unlock, err := image.Lock(ctx, dir+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if done() {
		return root, nil
	}
	// The folder gets its name only when it is whole. A partial one is what a killed labctl left.
	partial := dir + ".partial"
	err = errors.Join(discard(ctx, partial, ids), os.RemoveAll(dir), os.Mkdir(partial, 0o700), os.Chmod(partial, 0o777))
	if err == nil {
		err = asNodeRoot(ctx, ids, wire.UnpackArg, partial, from)
	}
	if err == nil {
		err = unix.Syncfs(int(s.imagesLock.Fd()))
	}
	if err != nil {
		return "", fmt.Errorf("unpacking the image %s: %w", from.Name, err)
	}
	return root, os.Rename(partial, dir)
}

// discard removes an unpacked image, if there is one.
func discard(ctx context.Context, dir string, ids idRange) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	return errors.Join(asNodeRoot(ctx, ids, wire.DiscardArg, dir, nil), os.Remove(dir))
}

// asNodeRoot runs one of labctl's roles in a folder, with the ids that a node has.
func asNodeRoot(ctx context.Context, ids idRange, role, dir string, input io.WriterTo) error {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER, AmbientCaps: boot.Capabilities}
	process, err := machine.StartProcess(&exec.Cmd{Args: []string{"labctl", role}, Dir: dir, SysProcAttr: attr})
	if err != nil {
		return explain(fmt.Errorf("making a user namespace: %w", err))
	}
	defer process.Stop(0)
	defer context.AfterFunc(ctx, func() { _ = process.Close() })()
	if err := ids.grant(process.PID()); err != nil {
		return explain(err)
	}
	_, err = process.Write([]byte{wire.Ready})
	if err == nil && input != nil {
		_, err = input.WriteTo(process)
	}
	// A failed write means that the process has ended, and it says why.
	if _, ofWrite := errors.AsType[*net.OpError](err); err != nil && !ofWrite {
		return err
	}
	_ = process.Conn.(*net.UnixConn).CloseWrite()
	return process.AwaitReady(ctx)
}

// ClearImages removes every unpacked image, unless a node is using one.
func ClearImages(ctx context.Context) error {
	lock, dir, err := lockUnpacked(unix.LOCK_EX | unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return message.New("node.cache-in-use")
	} else if err != nil {
		return err
	}
	defer lock.Close()
	ids, _ := findIDs() // with none, nothing can have been unpacked
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		// It first loses its name, so that half an image is never taken for a whole one.
		name := filepath.Join(dir, entry.Name())
		if filepath.Ext(name) == "" && os.Rename(name, name+".old") == nil {
			name += ".old"
		}
		err = errors.Join(err, discard(ctx, name, ids))
	}
	return err
}
