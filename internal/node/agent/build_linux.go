package agent

import (
	"bufio"
	"io"
	"net"

	"github.com/moby/go-archive"

	"labctl/internal/protocol/wire"
)

// proxy carries each connection to a port of loopback to the runner, which serves them only while it prepares an image.
func (a *agent) proxy(*wire.Conn, wire.None) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go a.relayFetch(client)
		}
	}()
	return "http://" + listener.Addr().String(), nil
}

func (a *agent) relayFetch(client net.Conn) {
	defer client.Close()
	runner, err := dial(a, wire.Fetch, wire.None{})
	if err != nil {
		return
	}
	stream := runner.Stream()
	go func() {
		_, _ = io.Copy(stream, client)
		_ = runner.Close()
	}()
	_, _ = io.Copy(client, stream)
	_ = client.Close()
	runner.Discard()
}

// export sends the node's files, less those that a runtime gives to each node.
func (a *agent) export(c *wire.Conn, _ wire.None) (wire.None, error) {
	a.killAll()
	files, err := archive.TarWithOptions("/", &archive.TarOptions{ExcludePatterns: []string{
		"proc/*", "sys/*", "dev/*", "tmp/*", "run/labctl", "run/versions", wire.OwnDir[1:], ".dockerenv", "run/.containerenv",
		"etc/hosts", "etc/hostname", "etc/resolv.conf",
	}})
	if err != nil {
		return wire.None{}, err
	}
	defer files.Close()
	buffered := bufio.NewWriterSize(c.Writer(wire.Stdout), 128<<10)
	if _, err := io.Copy(buffered, files); err != nil {
		return wire.None{}, err
	}
	return wire.None{}, buffered.Flush()
}
