package facts

import (
	"encoding/binary"
	"encoding/hex"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

func network(_ *kit.Task, facts kit.Result) {
	names, allV4, allV6, defaultV4 := []string{}, []string{}, []string{}, kit.Result{}
	routeDevice, gateway := defaultRoute()
	routeDeviceV6, gatewayV6 := defaultRouteV6()
	defaultV6, reachable := kit.Result{}, map[string][]string{"ipv4": {}, "ipv6": {}}
	interfaces, _ := net.Interfaces()
	for _, link := range interfaces {
		device := kit.Result{"device": link.Name, "active": link.Flags&net.FlagUp != 0, "mtu": link.MTU, "promisc": false, "type": "loopback"}
		if link.Flags&net.FlagLoopback == 0 {
			device["type"], device["macaddress"] = "ether", link.HardwareAddr.String()
		}
		describeAdapter("/sys/class/net/"+link.Name, device)
		var v6, secondaries []kit.Result
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			subnet, ok := address.(*net.IPNet)
			if !ok {
				continue
			}
			all, family := &allV4, "ipv4"
			if subnet.IP.To4() == nil {
				all, v6 = &allV6, append(v6, describeV6(subnet))
				device["ipv6"], family = v6, "ipv6"
				if link.Name == routeDeviceV6 && len(defaultV6) == 0 && subnet.IP.IsGlobalUnicast() {
					defaultV6 = describeV6(subnet).With(kit.Result{
						"interface": link.Name, "gateway": gatewayV6, "macaddress": device["macaddress"], "mtu": link.MTU, "type": device["type"],
					})
				}
			} else if device["ipv4"] != nil {
				secondaries = append(secondaries, describeV4(subnet))
				device["ipv4_secondaries"] = secondaries
			} else {
				device["ipv4"] = describeV4(subnet)
				if link.Name == routeDevice {
					defaultV4 = describeV4(subnet).With(kit.Result{
						"interface": link.Name, "alias": link.Name, "gateway": gateway,
						"macaddress": device["macaddress"], "mtu": link.MTU, "type": device["type"],
					})
				}
			}
			if !subnet.IP.IsLoopback() {
				*all = append(*all, subnet.IP.String())
			} else if family == "ipv4" {
				reachable[family] = append(reachable[family], "127.0.0.0/8")
			}
			reachable[family] = append(reachable[family], subnet.IP.String())
		}
		names, facts[link.Name] = append(names, link.Name), device
	}
	facts.With(kit.Result{
		"interfaces": names, "all_ipv4_addresses": allV4, "all_ipv6_addresses": allV6, "default_ipv4": defaultV4, "default_ipv6": defaultV6,
		"locally_reachable_ips": reachable,
	})
}

func describeV4(subnet *net.IPNet) kit.Result {
	ip, mask := subnet.IP.To4(), subnet.Mask[len(subnet.Mask)-4:]
	prefix, _ := mask.Size()
	broadcast := ""
	if !ip.IsLoopback() {
		broadcast = net.IPv4(ip[0]|^mask[0], ip[1]|^mask[1], ip[2]|^mask[2], ip[3]|^mask[3]).String()
	}
	return kit.Result{
		"address": ip.String(), "netmask": net.IP(mask).String(), "network": ip.Mask(mask).String(),
		"prefix": strconv.Itoa(prefix), "broadcast": broadcast,
	}
}

func describeV6(subnet *net.IPNet) kit.Result {
	prefix, _ := subnet.Mask.Size()
	scope := "global"
	if subnet.IP.IsLoopback() {
		scope = "host"
	} else if subnet.IP.IsLinkLocalUnicast() {
		scope = "link"
	}
	return kit.Result{"address": subnet.IP.String(), "prefix": strconv.Itoa(prefix), "scope": scope}
}

func defaultRoute() (device, gateway string) {
	for line := range strings.Lines(read("/proc/net/route")) {
		if f := strings.Fields(line); len(f) > 7 && f[1] == "00000000" && f[7] == "00000000" {
			number, _ := strconv.ParseUint(f[2], 16, 32)
			return f[0], net.IP(binary.NativeEndian.AppendUint32(nil, uint32(number))).String()
		}
	}
	return "", ""
}

func defaultRouteV6() (device, gateway string) {
	for line := range strings.Lines(read("/proc/net/ipv6_route")) {
		if f := strings.Fields(line); len(f) > 9 && f[1] == "00" && f[9] != "lo" {
			address, _ := hex.DecodeString(f[4])
			return f[9], net.IP(address).String()
		}
	}
	return "", ""
}

// describeAdapter adds what sysfs knows of an interface's hardware.
func describeAdapter(dir string, device kit.Result) {
	for key, link := range map[string]string{"pciid": "/device", "module": "/device/driver/module"} {
		if target, err := os.Readlink(dir + link); err == nil {
			device[key] = filepath.Base(target)
		}
	}
	if speed, err := strconv.Atoi(read(dir + "/speed")); err == nil {
		device["speed"] = speed
	}
}
