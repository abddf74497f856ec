package agent

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"labctl/internal/node/launcher"
	"labctl/internal/protocol/wire"
)

// launch serves a launcher: it starts an engine, or a command under sudo, with the caller's own files.
func (a *agent) launch(conn *net.UnixConn) {
	exit, err := a.launchFor(conn)
	answer := []byte{byte(exit.Code)}
	if err != nil {
		answer = append(answer, err.Error()...)
	}
	_, _ = conn.Write(answer)
}

func (a *agent) launchFor(conn *net.UnixConn) (wire.Exit, error) {
	launch, passed, err := receiveLaunch(conn)
	closePassed := func() {
		for _, fd := range passed {
			_ = unix.Close(fd)
		}
		passed = nil
	}
	defer closePassed()
	if err != nil {
		return wire.Exit{}, err
	}
	caller, err := a.caller(conn)
	if err != nil {
		return wire.Exit{}, err
	}
	if launch.Tool == "sudo" {
		user, err := a.become(caller, launch.User)
		if err != nil {
			return wire.Exit{}, err
		}
		const closed = ^uintptr(0)
		files := slices.Repeat([]uintptr{closed}, slices.Max(launch.Files)+1)
		for i, number := range launch.Files {
			files[number] = uintptr(passed[i])
		}
		command := wire.Command{Argv: launch.Args, Dir: launch.Dir, Env: sudoEnvironment(caller)}
		process, err := a.spawn(user, command, files)
		if errors.Is(err, unix.EACCES) {
			// The real sudo stays in a folder that the new user may not enter. The nearest to that is /.
			command.Dir = "/"
			process, err = a.spawn(user, command, files)
		}
		if err != nil {
			return wire.Exit{}, err
		}
		closePassed()
		return a.follow(conn, process), nil
	}
	if !slices.Contains(a.Engines, launch.Tool) {
		return wire.Exit{}, fmt.Errorf("%s has no such tool", a.Name)
	}
	start := wire.EngineStart{Tool: launch.Tool, Args: launch.Args, Dir: launch.Dir}
	process, err := a.startEngine(caller, wire.Orders{EngineStart: start, Env: launch.Env, Umask: launch.Umask, Files: launch.Files}, passed)
	if err != nil {
		return wire.Exit{}, err
	}
	closePassed()
	return a.follow(conn, process), nil
}

// follow waits for a process, passing on its launcher's signals, and kills it if the launcher dies.
func (a *agent) follow(conn *net.UnixConn, process child) wire.Exit {
	signals, done := make(chan byte), make(chan struct{})
	defer close(done)
	go func() {
		defer close(signals)
		for number := make([]byte, 1); ; {
			if _, err := conn.Read(number); err != nil {
				return
			}
			select {
			case signals <- number[0]:
			case <-done:
				return
			}
		}
	}()
	for {
		select {
		case exit := <-process.ended:
			return exit
		case number, alive := <-signals:
			if !alive {
				a.killSession(process.pid)
				return <-process.ended
			}
			if signal := unix.Signal(number); signal == unix.SIGINT || signal == unix.SIGTERM {
				_ = unix.Kill(-process.pid, signal)
			}
		}
	}
}

func receiveLaunch(conn *net.UnixConn) (launch launcher.Launch, passed []int, err error) {
	const largest = 4 << 20
	header, control := make([]byte, 3), make([]byte, unix.CmsgSpace(4*wire.MostPassed))
	n, controlSize, _, _, err := conn.ReadMsgUnix(header, control)
	passed = wire.PassedFiles(control[:controlSize])
	size := int(header[0])<<16 | int(header[1])<<8 | int(header[2])
	if err != nil || n != len(header) || size > largest {
		return launch, passed, errors.New("malformed launch")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(conn, body); err != nil {
		return launch, passed, err
	}
	launch, err = launcher.Decode(body)
	if err == nil && (len(passed) == 0 || len(passed) != len(launch.Files) || slices.ContainsFunc(launch.Files, launcher.Unpassable)) {
		err = errors.New("malformed launch")
	}
	return launch, passed, err
}

// caller is the account at the other end of a socket, on the kernel's word.
func (a *agent) caller(conn *net.UnixConn) (account, error) {
	peer, err := peerOf(conn)
	if err != nil {
		return account{}, err
	}
	return a.account(readUsers().NameOf(int(peer.Uid)))
}

func peerOf(conn *net.UnixConn) (peer *unix.Ucred, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	failed := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	return peer, errors.Join(failed, err)
}
