package agent

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"labctl/internal/base/message"
	"labctl/internal/protocol/wire"
)

// queryPatience bounds a whole exchange with a service.
const queryPatience = 10 * time.Second

// query sends bytes to a port of this node or another of its lab, and reads the answer to its end.
func (a *agent) query(_ *wire.Conn, request wire.Outgoing) (wire.Incoming, error) {
	address, err := a.addressOf(request.Host)
	if err != nil {
		return wire.Incoming{}, err
	}
	deadline := time.Now().Add(queryPatience)
	var conn net.Conn
	err = a.inNetwork(func() (err error) {
		conn, err = (&net.Dialer{Deadline: deadline}).Dial("tcp", netip.AddrPortFrom(address, request.Port).String())
		return err
	})
	if err != nil {
		return wire.Incoming{Trouble: trouble(err)}, nil
	}
	defer conn.Close()
	_ = conn.SetDeadline(deadline)
	// A service may answer and close without reading, so a failed write decides nothing.
	_, _ = conn.Write(request.Data)
	data, err := io.ReadAll(io.LimitReader(conn, request.Read))
	return wire.Incoming{Data: data, Trouble: trouble(err)}, nil
}

// addressOf goes by the runner's own list of nodes, never by a resolver or by the node's /etc/hosts.
func (a *agent) addressOf(host string) (netip.Addr, error) {
	if a.SharedNetwork {
		return netip.Addr{}, errors.New("this runtime's nodes have no network of their own to make a request on: use --runtime sandbox or docker")
	}
	if address, err := netip.ParseAddr(host); err == nil && address.IsLoopback() {
		return address, nil
	}
	for line := range strings.Lines("127.0.0.1 localhost\n" + a.Hosts) {
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(fields[1:], host) {
			return netip.ParseAddr(fields[0])
		}
	}
	return netip.Addr{}, fmt.Errorf("%s cannot reach %q: a request goes only to the node itself, or to another node of a lab with network = true", a.Name, host)
}

func trouble(err error) message.Message {
	switch {
	case errors.Is(err, unix.ECONNREFUSED):
		return message.New("check-system.refused")
	case errors.Is(err, unix.EHOSTUNREACH):
		return message.New("check-system.rejected")
	case os.IsTimeout(err):
		return message.New("check-system.silent").With("Wait", queryPatience.String())
	}
	if errno, fromKernel := errors.AsType[unix.Errno](err); fromKernel {
		return message.Verbatim(errno.Error())
	}
	return message.Of(err)
}
