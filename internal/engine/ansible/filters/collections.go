package filters

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"

	"labctl/internal/base/jmespath"
	"labctl/internal/engine/ansible/jinja"
)

// collectionFilters are those from outside ansible-core. Only json_query also has a short name there.
func collectionFilters() map[string]jinja.Func {
	return map[string]jinja.Func{

		"community.general.dict_kv":         plain("key", dictKV),
		"json_query":                        plain("expr", jsonQuery),
		"community.general.json_query":      plain("expr", jsonQuery),
		"ansible.utils.ipaddr":              plain("query?", ipFilter(netip.Addr.IsValid)),
		"ansible.utils.ipmath":              plain("amount", ipMath),
		"ansible.utils.ipsubnet":            plain("query? index?", onAddress(ipSubnet)),
		"ansible.utils.ipv4":                plain("query?", ipFilter(netip.Addr.Is4)),
		"ansible.utils.ipv6":                plain("query?", ipFilter(netip.Addr.Is6)),
		"ansible.utils.ipwrap":              plain("", ipWrap),
		"ansible.utils.network_in_network":  plain("test", onAddress(inNetwork(false))),
		"ansible.utils.network_in_usable":   plain("test", onAddress(inNetwork(true))),
		"ansible.utils.next_nth_usable":     plain("offset", onAddress(nthUsable(1))),
		"ansible.utils.nthhost":             plain("query", onAddress(nthHost)),
		"ansible.utils.previous_nth_usable": plain("offset", onAddress(nthUsable(-1))),
	}
}

func dictKV(c *call) (value, error) { return jinja.DictOf(c.Key(c.Arg("key")), c.Subject), nil }

func jsonQuery(c *call) (value, error) {
	answer, err := jmespath.Search(c.String("expr", ""), []byte(jinja.ToJSON(c.Subject, jinja.JSONOptions{})))
	if err != nil {
		return nil, err
	}
	return jinja.FromJSON(answer)
}

// ipFilter answers a query of one address, or keeps the answers of a list that are something.
func ipFilter(wanted func(netip.Addr) bool) run {
	return func(c *call) (value, error) {
		if c.Subject == nil {
			return nil, errors.New("it takes an address or a list of them, and was given none")
		}
		answer := func(v value) value {
			a, ok := parseAddress(v)
			if !ok || !wanted(a.Addr()) {
				return false
			}
			found, err := a.query(jinja.Str(c.Or("query", "")))
			c.Fail(err)
			return found
		}
		items, isList := jinja.Items(c.Subject)
		if !isList {
			return answer(c.Subject), nil
		}
		kept := jinja.NewList()
		for _, item := range items {
			if found := answer(item); jinja.Truthy(found) {
				kept.Append(found)
			}
		}
		return kept, nil
	}
}

func ipWrap(c *call) (value, error) {
	wrap := func(v value) value {
		a, ok := parseAddress(v)
		if !ok {
			return v
		}
		return a.like(jinja.Str(either(a.Addr().Is6(), "["+a.Addr().String()+"]", a.Addr().String())))
	}
	items, isList := jinja.Items(c.Subject)
	if !isList {
		return wrap(c.AsString(c.Subject)), nil
	}
	wrapped := jinja.NewList()
	for _, item := range items {
		wrapped.Append(wrap(item))
	}
	return wrapped, nil
}

func ipMath(c *call) (value, error) {
	a, ok := parseAddress(c.Subject)
	if !ok {
		return nil, fmt.Errorf("You must pass a valid IP address; %s is invalid", c.Text())
	}
	ip := moved(a.Addr(), big.NewInt(int64(c.Int("amount", 0))))
	if !ip.IsValid() {
		return nil, errors.New("the result is outside the range of addresses")
	}
	return ip.String(), nil
}

// onAddress makes a filter that gives false for what is no address.
func onAddress(f func(*call, address) value) run {
	return func(c *call) (value, error) {
		a, ok := parseAddress(c.Subject)
		if !ok {
			return false, nil
		}
		return f(c, a), nil
	}
}

// wholeArg takes a number, or its digits as text.
func wholeArg(c *call, name string) int {
	parsed, _ := jinja.ParseInt(jinja.Str(c.Arg(name)), 10)
	n, ok := jinja.Int(parsed)
	if !ok {
		c.Failf("%s must be a whole number", name)
	}
	return n
}

func nthHost(c *call, a address) value {
	ip, inside := a.nth(wholeArg(c, "query"))
	return either(inside, ip.String(), false)
}

func nthUsable(direction int) func(*call, address) value {
	return func(c *call, a address) value {
		ip := moved(a.Addr(), big.NewInt(int64(direction*c.Int("offset", 0))))
		return when(a.isUsable(ip), ip.String())
	}
}

func inNetwork(onlyUsable bool) func(*call, address) value {
	return func(c *call, a address) value {
		other, ok := parseAddress(c.Arg("test"))
		if !ok || !a.contains(other) {
			return false
		}
		return !onlyUsable || a.isUsable(other.first()) && a.isUsable(moved(other.first(), number(other.hostmask())))
	}
}

// ipSubnet gives the network around an address, or counts or picks the subnets of a network.
func ipSubnet(c *call, a address) value {
	if !c.Has("query") {
		return a.Masked().String()
	}
	if _, isNetwork := parseAddress(c.Arg("query")); isNetwork && jinja.TypeName(c.Arg("query")) == "str" {
		if _, isNumber := jinja.ParseInt(c.String("query", ""), 10); !isNumber {
			c.Fail(jinja.Refuse("A network as the query of ipsubnet"))
		}
	}
	bits := wholeArg(c, "query")
	switch {
	case a.bare && c.Has("index"):
		c.Fail(jinja.Refuse("ipsubnet of one address with an index"))
	case bits < 0 || bits > a.Addr().BitLen() || bits < a.Bits() && !a.bare:
		c.Failf("Requested subnet size of %d is invalid", bits)
	case a.bare:
		return netip.PrefixFrom(a.Addr(), bits).Masked().String()
	case !c.Has("index"):
		return powerOfTwo(bits - a.Bits()).String()
	default:
		index := big.NewInt(int64(wholeArg(c, "index")))
		if index.Sign() < 0 {
			index.Add(index, powerOfTwo(bits-a.Bits()))
		}
		start := moved(a.first(), index.Mul(index, powerOfTwo(a.Addr().BitLen()-bits)))
		return either(a.Contains(start), netip.PrefixFrom(start, bits).String(), false)
	}
	return nil
}
