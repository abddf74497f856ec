package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"

	"labctl/internal/protocol/wire"
)

func (a *agent) exec(c *wire.Conn, command wire.Command) (wire.Exit, error) {
	find := a.account
	if command.Login {
		find = a.login
	}
	user, err := find(command.User)
	if err != nil {
		return wire.Exit{}, err
	}
	return a.execAs(c, user, command)
}

// execAs runs a command whose streams are frames of c. If c ends first, the command is killed.
func (a *agent) execAs(c *wire.Conn, user account, command wire.Command) (wire.Exit, error) {
	streams, err := openStreams(command, user)
	if err != nil {
		return wire.Exit{}, err
	}
	var process child
	orders, direct := a.directOrders(user, command)
	if direct {
		process, err = a.startEngine(user, orders, []int{int(streams.theirs[0]), int(streams.theirs[1]), int(streams.theirs[2])})
	} else {
		process, err = a.spawn(user, command, streams.theirs)
	}
	streams.handOver()
	if err != nil {
		streams.close()
		return wire.Exit{}, err
	}

	var pumps sync.WaitGroup
	for kind, output := range streams.outputs {
		pumps.Go(func() { pump(c.Writer(kind), output) })
	}
	abandoned := make(chan struct{})
	go func() {
		defer close(abandoned)
		feed(c, streams)
	}()
	var exit wire.Exit
	select {
	case exit = <-process.ended:
		if !direct && (command.Alone || command.Terminal != nil) { // an engine stays for the next command
			a.killSession(process.pid)
		}
	case <-abandoned:
		a.killSession(process.pid)
		exit = <-process.ended
	}
	streams.finish()
	pumps.Wait()
	streams.close()
	a.checkDisk()
	return exit, nil
}

// feed passes on input and size changes until the connection ends.
func feed(c *wire.Conn, streams *streams) {
	// Input waits in a queue, so that a command which reads none of it can still be abandoned.
	queue := make(chan []byte, 1024)
	defer close(queue)
	go func() {
		for data := range queue {
			streams.write(data)
		}
	}()
	for {
		kind, payload, err := c.Receive()
		var size wire.Size
		switch {
		case err != nil:
			return
		case kind == wire.Stdin:
			queue <- payload
		case kind == wire.Resize && json.Unmarshal(payload, &size) == nil:
			streams.resize(size)
		}
	}
}

// spawn starts a command as a user, with the given open files.
func (a *agent) spawn(user account, command wire.Command, files []uintptr) (child, error) {
	env := a.environment(user, command.Env...)
	argv, program := command.Argv, user.shell
	if len(argv) == 0 {
		// Not a login shell: /etc/profile would replace the node's PATH.
		argv = []string{path.Base(user.shell)}
	} else {
		program = argv[0]
	}
	var searched string
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			searched = value
		}
	}
	program, err := lookPath(program, searched)
	if err != nil {
		return child{}, err
	}
	if command.Dir == "" {
		command.Dir = user.startDir()
	}
	process, err := a.children.start(program, argv, &syscall.ProcAttr{
		Dir: command.Dir, Env: env, Files: files,
		Sys: &syscall.SysProcAttr{Credential: a.credential(user), Setctty: command.Terminal != nil},
	})
	if err == nil {
		a.bound(process.pid)
	}
	return process, err
}

func lookPath(name, searched string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for dir := range strings.SplitSeq(searched, ":") {
		if info, err := os.Stat(path.Join(dir, name)); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path.Join(dir, name), nil
		}
	}
	return "", fmt.Errorf("%s: command not found", name)
}
