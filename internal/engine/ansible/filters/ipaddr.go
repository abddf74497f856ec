package filters

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

// address is what the filters of ansible.utils work on: an address, and the network that it is in.
type address struct {
	netip.Prefix
	written string
	bare    bool // it was written without a prefix
}

func parseAddress(v value) (address, bool) {
	text := jinja.Str(v)
	host, length, hasLength := strings.Cut(text, "/")
	ip, err := netip.ParseAddr(host)
	if n, isNumber := new(big.Int).SetString(host, 10); isNumber && n.Sign() >= 0 && n.BitLen() <= 128 {
		ip, err = fromNumber(n, n.BitLen() <= 32), nil
	}
	bits := ip.BitLen()
	if mask, notMask := netip.ParseAddr(length); notMask == nil {
		var size int
		if bits, size = net.IPMask(mask.AsSlice()).Size(); size != ip.BitLen() {
			return address{}, false
		}
	} else if hasLength && err == nil {
		bits, err = strconv.Atoi(length)
	}
	a := address{netip.PrefixFrom(ip, bits), text, !hasLength}
	return a, err == nil && a.IsValid()
}

func number(ip netip.Addr) *big.Int { return new(big.Int).SetBytes(ip.AsSlice()) }

// fromNumber returns the zero address for a number that is none.
func fromNumber(n *big.Int, is4 bool) netip.Addr {
	size := net.IPv6len
	if is4 {
		size = net.IPv4len
	}
	if n.Sign() < 0 || n.BitLen() > 8*size {
		return netip.Addr{}
	}
	ip, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, size)))
	return ip
}

func moved(ip netip.Addr, by *big.Int) netip.Addr {
	return fromNumber(new(big.Int).Add(number(ip), by), ip.Is4())
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func whole(n *big.Int) value {
	v, _ := jinja.ParseInt(n.String(), 10)
	return v
}

func (a address) hostBits() int     { return a.Addr().BitLen() - a.Bits() }
func (a address) first() netip.Addr { return a.Masked().Addr() }
func (a address) isNetwork() bool   { return a.hostBits() > 0 && a.Addr() == a.first() }

// isHost is true of all but a network's own address. A link of two addresses has none to spare.
func (a address) isHost() bool { return !a.isNetwork() || a.hostBits() == 1 }

func (a address) netmask() netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(a.Bits(), a.Addr().BitLen()))
	return mask
}

func (a address) hostmask() netip.Addr {
	return fromNumber(new(big.Int).Sub(powerOfTwo(a.hostBits()), big.NewInt(1)), a.Addr().Is4())
}

// usable gives the first and last address that a host may have.
func (a address) usable() (first, last netip.Addr) {
	last = moved(a.first(), number(a.hostmask()))
	if a.hostBits() <= 1 {
		return a.first(), last
	}
	return a.first().Next(), last.Prev()
}

func (a address) isUsable(ip netip.Addr) bool {
	first, last := a.usable()
	return first.Compare(ip) <= 0 && ip.Compare(last) <= 0
}

// nth counts from the network's start, or back from its end.
func (a address) nth(n int) (netip.Addr, bool) {
	offset := big.NewInt(int64(n))
	if n < 0 {
		offset.Add(offset, powerOfTwo(a.hostBits()))
	}
	ip := moved(a.first(), offset)
	return ip, a.Contains(ip)
}

func (a address) contains(other address) bool {
	return a.Contains(other.Addr()) && a.Bits() <= other.Bits()
}

// like writes a host with the prefix that a was written with, if any.
func (a address) like(host string) string {
	if a.bare {
		return host
	}
	return fmt.Sprintf("%s/%d", host, a.Bits())
}

// isReserved is true where the internet does not route.
func isReserved(ip netip.Addr) bool {
	blocks := "0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/128 2001:db8::/32"
	return ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast() ||
		slices.ContainsFunc(strings.Fields(blocks), func(block string) bool { return netip.MustParsePrefix(block).Contains(ip) })
}

func reverseName(ip netip.Addr) string {
	parts, zone := strings.Split(ip.String(), "."), ".in-addr.arpa."
	if ip.Is6() {
		parts, zone = strings.Split(fmt.Sprintf("%x", ip.AsSlice()), ""), ".ip6.arpa."
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".") + zone
}

func when(holds bool, v value) value {
	if holds {
		return v
	}
	return nil
}

func either(holds bool, v, otherwise value) value {
	if holds {
		return v
	}
	return otherwise
}

// query answers what ipaddr is asked. Where the answer does not apply it is none, or in places false.
func (a address) query(name string) (value, error) {
	ip := a.Addr()
	switch name {
	case "":
		return a.like(ip.String()), nil
	case "address", "ip":
		return when(a.isHost() || ip.Is6(), ip.String()), nil
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		return either(a.isUsable(ip), a.String(), false), nil
	case "host":
		return when(a.isHost(), a.String()), nil
	case "ip/prefix":
		return when(a.isHost() && a.hostBits() > 0, a.String()), nil
	case "ip_netmask":
		return when(a.isHost() && a.hostBits() > 0, fmt.Sprint(ip, " ", a.netmask())), nil
	case "cidr":
		return a.String(), nil
	case "net":
		return when(a.isNetwork(), a.String()), nil
	case "network", "network_id":
		return a.first().String(), nil
	case "subnet", "network/prefix":
		return a.Masked().String(), nil
	case "network_netmask":
		return fmt.Sprint(a.first(), " ", a.netmask()), nil
	case "netmask":
		return a.netmask().String(), nil
	case "hostmask", "wildcard":
		return a.hostmask().String(), nil
	case "prefix":
		return a.Bits(), nil
	case "broadcast":
		return when(a.hostBits() > 1, moved(a.first(), number(a.hostmask())).String()), nil
	case "size":
		return whole(powerOfTwo(a.hostBits())), nil
	case "size_usable":
		return either(a.hostBits() <= 1, 2*a.hostBits(), whole(new(big.Int).Sub(powerOfTwo(a.hostBits()), big.NewInt(2)))), nil
	case "first_usable", "last_usable", "range_usable", "next_usable", "previous_usable":
		return a.usableQuery(name)
	case "private":
		return when(isReserved(ip), a.written), nil
	case "public":
		return when(!isReserved(ip) && !ip.IsMulticast(), a.written), nil
	case "loopback", "lo":
		return when(ip.IsLoopback(), a.written), nil
	case "multicast":
		return when(ip.IsMulticast(), a.written), nil
	case "unicast":
		return when(!ip.IsMulticast(), a.written), nil
	case "link-local":
		return when(ip.IsLinkLocalUnicast(), a.written), nil
	case "bool":
		return true, nil
	case "int":
		return either(a.bare, whole(number(ip)), a.like(number(ip).String())), nil
	case "version":
		return either(ip.Is4(), 4, 6), nil
	case "type":
		return either(a.isNetwork(), "network", "address"), nil
	case "revdns":
		return reverseName(ip), nil
	case "wrap":
		return either(ip.Is4(), a.written, a.like("["+ip.String()+"]")), nil
	case "6to4", "ipv4", "ipv6", "v4", "v6", "peer", "cidr_lookup", "network_wildcard":
		return nil, jinja.Refuse("The query '%s' of ipaddr", name)
	}
	if n, err := strconv.Atoi(name); err == nil {
		host, inside := a.nth(n)
		return either(a.hostBits() == 0, a.like(ip.String()), either(inside, a.like(host.String()), false)), nil
	}
	if network, ok := parseAddress(name); ok {
		return when(network.contains(a), a.written), nil
	}
	return nil, fmt.Errorf("unknown filter type: %s", name)
}

func (a address) usableQuery(name string) (value, error) {
	if a.hostBits() == 0 {
		return nil, errors.New("Not a network address")
	}
	first, last := a.usable()
	next, previous := a.Addr().Next(), a.Addr().Prev()
	return map[string]value{
		"first_usable": first.String(), "last_usable": last.String(), "range_usable": fmt.Sprint(first, "-", last),
		"next_usable": when(a.isUsable(next), next.String()), "previous_usable": when(a.isUsable(previous), previous.String()),
	}[name], nil
}
