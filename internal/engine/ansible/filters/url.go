package filters

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

func urlEncode(c *call) (value, error) {
	pairs, isList := jinja.Items(c.Subject)
	if d, ok := c.Subject.(*jinja.Dict); ok {
		pairs = jinja.Pairs(d).Items
	} else if !isList {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(c.Text())), nil
	}
	var fields []string
	for _, pair := range pairs {
		parts := c.Each(pair)
		if len(parts) != 2 {
			return nil, fmt.Errorf("%s is not a name and a value", jinja.Repr(pair))
		}
		fields = append(fields, url.QueryEscape(jinja.Str(parts[0]))+"="+url.QueryEscape(jinja.Str(parts[1])))
	}
	return strings.Join(fields, "&"), nil
}

// urlDecode leaves a % that starts no escape, where net/url would fail.
func urlDecode(s string) string {
	parts := strings.Split(strings.ReplaceAll(s, "+", " "), "%")
	for i, part := range parts[1:] {
		parts[i+1] = "%" + part
		if decoded, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(decoded) == 1 {
			parts[i+1] = string(decoded) + part[2:]
		}
	}
	return strings.Join(parts, "")
}

func cutScheme(s string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(s, ":")
	if !found || strings.IndexAny(scheme, letters) != 0 || strings.Trim(scheme, letters+digits+"+-.") != "" {
		return "", s
	}
	return strings.ToLower(scheme), rest
}

func urlSplit(c *call) (value, error) {
	rest, fragment, _ := strings.Cut(c.AsString(c.Subject), "#")
	rest, query, _ := strings.Cut(rest, "?")
	scheme, path := cutScheme(rest)
	location := ""
	if after, ok := strings.CutPrefix(path, "//"); ok {
		location, _, _ = strings.Cut(after, "/")
		path = after[len(location):]
	}
	parts := jinja.DictOf("fragment", fragment, "hostname", nil, "netloc", location, "password", nil, "path", path,
		"port", nil, "query", query, "scheme", scheme, "username", nil)
	at := strings.LastIndexByte(location, '@')
	if at >= 0 {
		name, password, hasPassword := strings.Cut(location[:at], ":")
		parts.Set("username", name)
		if hasPassword {
			parts.Set("password", password)
		}
	}
	address := url.URL{Host: location[at+1:]}
	if host := address.Hostname(); host != "" {
		parts.Set("hostname", strings.ToLower(host))
	}
	if port, err := strconv.Atoi(address.Port()); err == nil {
		parts.Set("port", port)
	}
	name := c.String("query", "")
	if name == "" {
		return parts, nil
	}
	if !parts.Has(name) {
		return nil, fmt.Errorf("unknown URL component %s; there are %s", name, strings.Join(parts.Names(), ", "))
	}
	return parts.Value(name), nil
}

func hasScheme(c *call, schemes value) bool {
	scheme, _ := cutScheme(c.Text())
	if !jinja.Truthy(schemes) {
		return true
	}
	found, err := c.Holds("in", scheme, schemes)
	c.Fail(err)
	return found
}

func isURI(c *call) (value, error) { return hasScheme(c, c.Arg("schemes")), nil }

func isURL(c *call) (value, error) {
	scheme, rest := cutScheme(c.Text())
	return hasScheme(c, c.Arg("schemes")) && (scheme == "file" || strings.HasPrefix(rest, "//") && len(rest) > 2 && rest[2] != '/'), nil
}

func isURN(s string) bool { return strings.HasPrefix(strings.ToLower(s), "urn:") }
