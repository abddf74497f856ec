package agent

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path"

	"labctl/internal/node/launcher"
	"labctl/internal/protocol/wire"
)

func (a *agent) isControl() bool { return a.Name == wire.Control }

// setUp gives a fresh machine its users, tools and sockets.
func (a *agent) setUp(_ *wire.Conn, setup wire.Setup) (wire.None, error) {
	a.Setup = setup
	if _, err := lookPath("bash", a.Path); err != nil {
		return wire.None{}, errors.New("its image has no bash, which runs every step")
	}
	var errs []error
	for _, user := range a.Users {
		errs = append(errs, addUser(user))
	}
	toolDir := wire.ToolDir
	if tools := a.Briefing.Real; tools != nil {
		toolDir, a.Path = wire.ShadowDir, wire.ShadowDir+":"+a.Path
		for _, mount := range tools.Mounts {
			openWay(path.Dir(mount))
		}
	}
	errs = append(errs, os.MkdirAll(toolDir, 0o755), os.MkdirAll(launcher.EngineDir, 0o755),
		os.WriteFile("/etc/hosts", []byte("127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost\n"+a.Hosts), 0o644))
	for _, name := range a.Tools {
		link := path.Join(toolDir, name)
		_ = os.Remove(link)
		errs = append(errs, os.Symlink(wire.Binary, link))
	}
	for _, name := range a.Engines {
		errs = append(errs, os.WriteFile(path.Join(launcher.EngineDir, name), nil, 0o444))
	}
	if a.isControl() {
		learner, err := a.account("")
		errs = append(errs, err, os.MkdirAll(wire.Workspace, 0o755), os.Chown(wire.Workspace, learner.uid, learner.gid))
	}
	if !a.Machine.Server { // it has none of labctl's tools
		_, noLaunch := listen(launcher.Socket, a.launch)
		_, noService := listen(ServiceSocket, a.service)
		errs = append(errs, noLaunch, noService)
	}
	if err := errors.Join(errs...); err != nil {
		return wire.None{}, fmt.Errorf("setting it up: %w", err)
	}
	a.boundSelf()
	go a.watch()
	if !a.Machine.Server {
		go a.prepareSpares()
	}
	return wire.None{}, nil
}

// openWay lets every user pass through the node's own folders on the way to a mount, such as /root.
func openWay(dir string) {
	for ; dir != "/"; dir = path.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			_ = os.Chmod(dir, info.Mode()|0o001)
		}
	}
}

// mostCallers bounds what the node's processes can make the agent hold at once.
const mostCallers = 256

func listen(socket string, serve func(*net.UnixConn)) (*net.UnixListener, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // by then the path may be the next boot's
	go func() {
		slots := make(chan struct{}, mostCallers)
		for {
			slots <- struct{}{}
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			go func() {
				defer func() { <-slots }()
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener, os.Chmod(socket, 0o666)
}
