package runner

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// addressOf is a node's address on its lab's private network. The range is one kept for testing, so it
// is not likely to be one of a lab's aliases.
func addressOf(index int) [4]byte { return [4]byte{198, 18, byte((index + 1) >> 8), byte(index + 1)} }

// hosts is a node's part of /etc/hosts.
func (s *Session) hosts(own string) string {
	if !s.lab.Network {
		return "127.0.1.1\t" + own + "\n"
	}
	var lines strings.Builder
	for i, name := range s.Names() {
		aliases := slices.DeleteFunc(slices.Clone(s.lab.Nodes[name].Aliases), func(alias string) bool {
			_, err := netip.ParseAddr(alias)
			return err == nil
		})
		fmt.Fprintf(&lines, "%s\t%s\n", netip.AddrFrom4(addressOf(i)), strings.Join(append([]string{name}, aliases...), " "))
	}
	return lines.String()
}

// joinNetwork makes the runner the nodes' switch. A packet for any other address is dropped.
func (s *Session) joinNetwork() error {
	links := map[[4]byte]*wire.Conn{}
	for i, name := range s.Names() {
		link, err := remote.Open(s.nodes[name], wire.Network, wire.NetworkAddress{IP: addressOf(i), Mask: [4]byte{255, 255, 0, 0}})
		if err == nil {
			_, err = wire.Network.Await(link, nil)
		}
		if err != nil {
			return fmt.Errorf("the node %s: %w", name, err)
		}
		links[addressOf(i)] = link
	}
	for _, link := range links {
		go func() {
			for {
				_, packet, err := link.Receive()
				if err != nil {
					return
				}
				const ipv4, headerSize = 4, 20
				if len(packet) >= headerSize && packet[0]>>4 == ipv4 {
					if to := links[[4]byte(packet[16:20])]; to != nil {
						_ = to.Send(wire.Stdin, packet)
					}
				}
			}
		}()
	}
	return nil
}
