package agent

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// network gives the node an interface whose packets travel on c. The runner passes them between the
// lab's nodes and nowhere else, so there is no route out to close, and no Docker network to run out of.
func (a *agent) network(c *wire.Conn, address wire.NetworkAddress) (wire.None, error) {
	device, err := a.connectTunnel(address)
	if err != nil {
		return wire.None{}, fmt.Errorf("making its network interface: %w", err)
	}
	defer device.Close()
	// The reply comes first here: it says that the interface is up.
	if err := wire.SendJSON(c, wire.Reply, wire.None{}); err != nil {
		return wire.None{}, err
	}
	go func() {
		for packet := make([]byte, 64<<10); ; {
			n, err := device.Read(packet)
			if err != nil || c.Send(wire.Stdout, packet[:n]) != nil {
				return
			}
		}
	}()
	for {
		_, packet, err := c.Receive()
		if err != nil {
			return wire.None{}, nil
		}
		_, _ = device.Write(packet)
	}
}

// OpenTunnel opens the device from which an interface is made, in the current network namespace.
func OpenTunnel() (int, error) {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, fmt.Errorf("the lab's network needs /dev/net/tun (%w): run `sudo modprobe tun; sudo chmod 666 /dev/net/tun`", err)
	}
	return fd, nil
}

func (a *agent) connectTunnel(address wire.NetworkAddress) (device *os.File, err error) {
	const name = "eth0"
	fd := a.Tunnel
	if fd == 0 {
		if fd, err = OpenTunnel(); err != nil {
			return nil, err
		}
	}
	request, _ := unix.NewIfreq(name)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err == nil {
		err = errors.Join(
			configure(name, unix.SIOCSIFADDR, func(r *unix.Ifreq) { _ = r.SetInet4Addr(address.IP[:]) }),
			configure(name, unix.SIOCSIFNETMASK, func(r *unix.Ifreq) { _ = r.SetInet4Addr(address.Mask[:]) }),
			InterfaceUp(name))
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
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
