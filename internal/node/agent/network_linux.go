package agent

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

const interfaceName = "eth0"

// link is the node's cable to the runner. A server plugs a new interface into it at each boot.
type link struct {
	conn    *wire.Conn
	address wire.NetworkAddress
	tunnel  int // the open /dev/net/tun
	device  atomic.Pointer[os.File]
}

// network gives the node an interface whose packets travel on c. The runner passes them between the
// lab's nodes and nowhere else, so there is no route out to close, and no Docker network to run out of.
func (a *agent) network(c *wire.Conn, address wire.NetworkAddress) (wire.None, error) {
	a.link.conn, a.link.address, a.link.tunnel = c, address, a.Tunnel
	var err error
	if a.Tunnel == 0 {
		a.link.tunnel, err = OpenTunnel()
	}
	if err == nil && !a.Machine.Server {
		err = a.link.plugIn(nil)
	}
	if err != nil {
		return wire.None{}, err
	}
	// The reply comes early here: it says that the interface is up.
	if err := wire.SendJSON(c, wire.Reply, wire.None{}); err != nil {
		return wire.None{}, err
	}
	for {
		_, packet, err := c.Receive()
		if err != nil {
			return wire.None{}, nil
		}
		_, _ = a.link.device.Load().Write(packet)
	}
}

// plugIn makes the interface, and starts passing on its packets. If this thread is in another network
// namespace than the agent, that must be given.
func (l *link) plugIn(namespace *os.File) error {
	request, _ := unix.NewIfreq(interfaceName)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	err := unix.IoctlIfreq(l.tunnel, unix.TUNSETIFF, request)
	if err == nil && namespace != nil {
		// The interface appears where the device was opened, and any other thread is still there.
		moved := make(chan error)
		go func() {
			moved <- changeInterface(unix.RTM_SETLINK, interfaceName, numberAttribute(unix.IFLA_NET_NS_FD, uint32(namespace.Fd())))
		}()
		err = <-moved
	}
	if err == nil {
		err = errors.Join(
			configure(interfaceName, unix.SIOCSIFADDR, func(r *unix.Ifreq) { _ = r.SetInet4Addr(l.address.IP[:]) }),
			configure(interfaceName, unix.SIOCSIFNETMASK, func(r *unix.Ifreq) { _ = r.SetInet4Addr(l.address.Mask[:]) }),
			InterfaceUp(interfaceName), acknowledgeAtOnce(interfaceName, l.address))
	}
	fd, noCopy := unix.FcntlInt(uintptr(l.tunnel), unix.F_DUPFD_CLOEXEC, 0)
	if err := errors.Join(err, noCopy); err != nil {
		return fmt.Errorf("making its network interface: %w", err)
	}
	device := os.NewFile(uintptr(fd), interfaceName)
	l.device.Store(device)
	go func() {
		for packet := make([]byte, 64<<10); ; {
			n, err := device.Read(packet)
			if err != nil || l.conn.Send(wire.Stdout, packet[:n]) != nil {
				return
			}
		}
	}()
	return nil
}

// unplug removes the interface, under whatever name it has by now. Call it in the interface's namespace.
func (l *link) unplug() error {
	_ = l.device.Load().Close()
	request, _ := unix.NewIfreq("")
	if unix.IoctlIfreq(l.tunnel, unix.TUNGETIFF, request) != nil {
		return nil // there is none
	}
	return changeInterface(unix.RTM_DELLINK, request.Name(), nil)
}

// TunnelDevice is the device from which an interface is made.
const TunnelDevice = "/dev/net/tun"

// OpenTunnel opens TunnelDevice, in the current network namespace.
func OpenTunnel() (int, error) {
	fd, err := unix.Open(TunnelDevice, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, fmt.Errorf("the lab's network needs /dev/net/tun (%w): run `sudo modprobe tun; sudo chmod 666 /dev/net/tun`", err)
	}
	return fd, nil
}

// InterfaceUp brings up a network interface.
func InterfaceUp(name string) error {
	return configure(name, unix.SIOCSIFFLAGS, func(r *unix.Ifreq) { r.SetUint16(unix.IFF_UP | unix.IFF_RUNNING) })
}

func configure(name string, operation uint, fill func(*unix.Ifreq)) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq(name)
	if err == nil {
		fill(request)
		err = unix.IoctlIfreq(socket, operation, request)
	}
	return errors.Join(err, unix.Close(socket))
}
