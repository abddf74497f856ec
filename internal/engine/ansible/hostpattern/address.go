package hostpattern

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	withPort  = lazyRegexp(`^(?:\[([^\[\]]+)\]|((?:[^:\[\]]|\[[^\]]*\])*)):([0-9]+)$`)
	hostRange = lazyRegexp(`\[(?:[a-zA-Z]:[a-zA-Z]|[0-9]+:[0-9]+)(?::[0-9]+)?\]`)
	hexRange  = lazyRegexp(`\[[0-9a-fA-F]+:[0-9a-fA-F]+(?::[0-9]+)?\]`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// ParseAddress separates a host name or an IP address from its port, which is 0 if there is none.
// Text that is no address comes back whole.
func ParseAddress(text string, allowRanges bool) (host string, port int, ok bool) {
	host = text
	if strings.Contains(text, ":") {
		if m := withPort().FindStringSubmatch(text); m != nil {
			host = m[1] + m[2]
			port, _ = strconv.Atoi(m[3])
		}
	}
	name, address := host, host
	if allowRanges && strings.Contains(host, "[") {
		name, address = hostRange().ReplaceAllString(host, "0"), hexRange().ReplaceAllString(host, "0")
	}
	if !isHostname(name) {
		if ip, err := netip.ParseAddr(address); err != nil || ip.Zone() != "" {
			return text, 0, false
		}
	}
	return host, port, true
}

func isHostname(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || strings.HasSuffix(label, "-") || strings.HasSuffix(label, "_") ||
			strings.ContainsFunc(label, func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
			return false
		}
	}
	return true
}

// IsLocalhost reports whether a name stands for the control node even when no source lists it.
func IsLocalhost(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}
