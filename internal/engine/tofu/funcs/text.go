package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/encoding/ianaindex"
)

func textFunc(impl func(string) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := impl(args[0].AsString())
		return cty.StringVal(text), err
	}, cty.String)
}

func plainFunc(impl func(string) string) function.Function {
	return textFunc(func(text string) (string, error) { return impl(text), nil })
}

func sourceFunc(impl func() string) function.Function {
	return define(cty.String, func([]cty.Value) (cty.Value, error) { return cty.StringVal(impl()), nil })
}

func pairFunc(result cty.Type, impl func(a, b string) (cty.Value, error)) function.Function {
	return define(result, func(args []cty.Value) (cty.Value, error) { return impl(args[0].AsString(), args[1].AsString()) }, cty.String, cty.String)
}

func testFunc(test func(a, b string) bool) function.Function {
	return pairFunc(cty.Bool, func(a, b string) (cty.Value, error) { return cty.BoolVal(test(a, b)), nil })
}

func digest(algorithm func() hash.Hash, encode func([]byte) string) func(string) string {
	return func(text string) string {
		sum := algorithm()
		sum.Write([]byte(text))
		return encode(sum.Sum(nil))
	}
}

// replaceFunc takes a pattern between slashes as a regular expression.
func replaceFunc() function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		if pattern := args[1].AsString(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	}, cty.String, cty.String, cty.String)
}

func decodeBase64(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err == nil && !utf8.Valid(data) {
		err = errors.New("the decoded bytes are not UTF-8 text")
	}
	return string(data), err
}

func gzipBase64(text string) (string, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	err = errors.Join(err, writer.Flush(), writer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func gunzipBase64(text string) (string, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}

// recodeFunc is textencodebase64 or textdecodebase64.
func recodeFunc(encode bool) function.Function {
	return pairFunc(cty.String, func(text, name string) (cty.Value, error) {
		encoding, err := ianaindex.IANA.Encoding(name)
		if err != nil || encoding == nil {
			return cty.NilVal, function.NewArgErrorf(1, "%q is not the IANA name of a known encoding", name)
		}
		var data []byte
		if encode {
			data, err = encoding.NewEncoder().Bytes([]byte(text))
			data = base64.StdEncoding.AppendEncode(nil, data)
		} else if data, err = base64.StdEncoding.DecodeString(text); err == nil {
			data, err = encoding.NewDecoder().Bytes(data)
		}
		if err != nil {
			return cty.NilVal, function.NewArgError(0, err)
		}
		return cty.StringVal(string(data)), nil
	})
}

func uuidV5Func() function.Function {
	return pairFunc(cty.String, func(space, name string) (_ cty.Value, err error) {
		id, ok := map[string]uuid.UUID{"dns": uuid.NameSpaceDNS, "url": uuid.NameSpaceURL, "oid": uuid.NameSpaceOID, "x500": uuid.NameSpaceX500}[space]
		if !ok {
			if id, err = uuid.Parse(space); err != nil {
				return cty.NilVal, fmt.Errorf("the namespace must be dns, url, oid, x500 or a UUID, but is %q", space)
			}
		}
		return cty.StringVal(uuid.NewSHA1(id, []byte(name)).String()), nil
	})
}

func timeCompareFunc() function.Function {
	return define(cty.Number, func(args []cty.Value) (_ cty.Value, err error) {
		var times [2]time.Time
		for i, arg := range args {
			if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
				return cty.NilVal, function.NewArgErrorf(i, "a time such as 2024-03-09T07:05:00Z is required")
			}
		}
		return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
	}, cty.String, cty.String)
}

func netmask(text string) (string, error) {
	prefix, err := netip.ParsePrefix(text)
	if err != nil || !prefix.Addr().Is4() {
		return "", fmt.Errorf("%q is not an IPv4 network such as 10.0.0.0/16", text)
	}
	return net.IP(net.CIDRMask(prefix.Bits(), 32)).String(), nil
}

func cidrContainsFunc() function.Function {
	return pairFunc(cty.Bool, func(outerText, innerText string) (cty.Value, error) {
		outer, outerErr := netip.ParsePrefix(outerText)
		inner, innerErr := netip.ParsePrefix(innerText)
		if address, err := netip.ParseAddr(innerText); err == nil {
			inner, innerErr = address.Prefix(address.BitLen())
		}
		if outerErr != nil || innerErr != nil || outer.Addr().Is4() != inner.Addr().Is4() {
			return cty.NilVal, errors.New("a network, and an address or network of the same family, are required")
		}
		return cty.BoolVal(inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())), nil
	})
}
