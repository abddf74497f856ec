package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Rule returns the provider's headlines for a value that it refuses. Key is such as "health_check.0.interval".
type Rule func(key, value string) []string

func refusal(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }

func lastOf(key string) string { return key[strings.LastIndex(key, ".")+1:] }

func allOf(rules ...Rule) Rule {
	return func(key, value string) (headlines []string) {
		for _, rule := range rules {
			headlines = append(headlines, rule(key, value)...)
		}
		return headlines
	}
}

// OneOf takes only the given values.
func OneOf(values Words) Rule {
	return func(key, value string) []string {
		if values.Has(value) {
			return nil
		}
		return refusal("expected %s to be one of %q, got %s", key, values.All(), value)
	}
}

// enum is OneOf for the values that the provider takes from AWS's API, where its headline has only the key's last part.
func enum(values Words) Rule {
	return func(key, value string) []string { return OneOf(values)(lastOf(key), value) }
}

func anyCase(values Words) Rule {
	return func(key, value string) []string {
		if slices.ContainsFunc(values.All(), func(known string) bool { return strings.EqualFold(known, value) }) {
			return nil
		}
		return OneOf(values)(key, value)
	}
}

func between(least, most int) Rule {
	return func(key, value string) []string {
		if n, err := strconv.Atoi(value); err == nil && least <= n && n <= most {
			return nil
		}
		return refusal("expected %s to be in the range (%d - %d), got %s", key, least, most, value)
	}
}

func length(least, most int) Rule {
	return func(key, value string) []string {
		if least <= len(value) && len(value) <= most {
			return nil
		}
		return refusal("expected length of %s to be in the range (%d - %d), got %s", key, least, most, value)
	}
}

// matching takes what fits a pattern. In the headline, KEY and VALUE stand for those, quoted.
func matching(pattern, headline string) Rule {
	return func(key, value string) []string {
		if regexp.MustCompile(pattern).MatchString(value) {
			return nil
		}
		return []string{strings.NewReplacer("KEY", strconv.Quote(key), "VALUE", strconv.Quote(value)).Replace(headline)}
	}
}

func ipv4Address(key, value string) []string {
	if address, err := netip.ParseAddr(value); value == "" || err == nil && address.Is4() {
		return nil
	}
	return refusal("expected %s to contain a valid IPv4 address, got: %s", key, value)
}

func ipv4Network(_, value string) []string {
	address, network, err := net.ParseCIDR(value)
	switch {
	case value == "":
	case err != nil:
		return refusal("%q is not a valid CIDR block: %v", value, err)
	case address.To4() == nil:
		return refusal("%q is not a valid IPv4 CIDR block", value)
	case !address.Equal(network.IP):
		return refusal("%q is not a valid IPv4 CIDR block; did you mean %q?", value, network)
	}
	return nil
}

func vpcNetwork(key, value string) []string {
	address, network, err := net.ParseCIDR(value)
	if err != nil {
		return refusal("expected %s to contain a valid Value, got: %s with err: %v", key, value, err)
	}
	var headlines []string
	if !address.Equal(network.IP) {
		headlines = refusal("expected %s to contain a valid network Value, expected %s, got %s", key, network, value)
	}
	if bits, _ := network.Mask.Size(); bits < widestNetwork || bits > narrowestNetwork {
		headlines = append(headlines, refusal("expected %q to contain a network Value with between 16 and 28 significant bits, got: %d", key, bits)...)
	}
	return headlines
}

func arn(key, value string) []string {
	switch {
	case value == "":
	case !strings.HasPrefix(value, "arn:"):
		return refusal("%q (%s) is an invalid ARN: arn: invalid prefix", key, value)
	case strings.Count(value, ":") < 5:
		return refusal("%q (%s) is an invalid ARN: arn: not enough sections", key, value)
	}
	return nil
}

func validJSON(key, value string) []string {
	if err := json.Unmarshal([]byte(value), new(any)); err != nil && value != "" {
		return refusal("%q contains an invalid JSON: %v", key, err)
	}
	return nil
}

func policyJSON(key, value string) []string {
	switch value = strings.TrimSpace(value); {
	case value == "":
		return refusal("%q is an empty string, which is not a valid JSON value", key)
	case value[0] == '[':
		return refusal("%q contains an invalid JSON policy: contains a JSON array, not a JSON object", key)
	case value[0] != '{':
		return refusal("%q contains an invalid JSON policy: not a JSON object", key)
	}
	if err, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(value), new(any))); broken {
		return refusal("%q contains an invalid JSON policy: %v, at byte offset %d", key, err, err.Offset)
	}
	return nil
}
