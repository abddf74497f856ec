package agent

import (
	"encoding/binary"
	"errors"
	"net"
	"slices"

	"golang.org/x/sys/unix"

	"labctl/internal/protocol/wire"
)

// changeInterface sends the kernel one request about an interface of this thread's namespace.
func changeInterface(kind uint16, name string, attributes []byte) error {
	return askKernel(kind, 0, make([]byte, unix.SizeofIfInfomsg), attribute(unix.IFLA_IFNAME, append([]byte(name), 0)), attributes)
}

// acknowledgeAtOnce turns off TCP's delayed acknowledgements on the route that an interface's address has
// given it. Each ssh login would otherwise wait 40 ms for one, four times over.
func acknowledgeAtOnce(name string, address wire.NetworkAddress) error {
	device, err := net.InterfaceByName(name)
	if err != nil {
		return err
	}
	bits, _ := net.IPMask(address.Mask[:]).Size()
	route, err := binary.Append(nil, binary.NativeEndian, unix.RtMsg{
		Family: unix.AF_INET, Dst_len: uint8(bits), Table: unix.RT_TABLE_MAIN, Protocol: unix.RTPROT_KERNEL, Scope: unix.RT_SCOPE_LINK, Type: unix.RTN_UNICAST,
	})
	return errors.Join(err, askKernel(unix.RTM_NEWROUTE, unix.NLM_F_REPLACE, route,
		attribute(unix.RTA_DST, net.IP(address.IP[:]).Mask(address.Mask[:])), attribute(unix.RTA_PREFSRC, address.IP[:]),
		numberAttribute(unix.RTA_OIF, uint32(device.Index)), attribute(unix.RTA_METRICS, numberAttribute(unix.RTAX_QUICKACK, 1))))
}

// askKernel sends one netlink request, and waits for its outcome.
func askKernel(kind, flags uint16, parts ...[]byte) error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	body := slices.Concat(parts...)
	header := unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: kind, Flags: unix.NLM_F_REQUEST | unix.NLM_F_ACK | flags}
	request, _ := binary.Append(nil, binary.NativeEndian, header)
	if _, err := unix.Write(socket, append(request, body...)); err != nil {
		return err
	}
	answer := make([]byte, 4096)
	if _, err := descriptor(socket).Read(answer); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(answer[unix.SizeofNlMsghdr:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}

func attribute(kind uint16, value []byte) []byte {
	header, _ := binary.Append(nil, binary.NativeEndian, unix.RtAttr{Len: uint16(unix.SizeofRtAttr + len(value)), Type: kind})
	return slices.Concat(header, value, make([]byte, -len(value)&3))
}

func numberAttribute(kind uint16, value uint32) []byte {
	return attribute(kind, binary.NativeEndian.AppendUint32(nil, value))
}
