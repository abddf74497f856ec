package filters

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/text/encoding"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/yaml"
)

func textEncoding(c *call) encoding.Encoding {
	name := c.String("encoding", "utf-8")
	if codec := python.Codec(name); codec != nil {
		return codec
	}
	c.Fail(jinja.Refuse("The encoding %s", name))
	return encoding.Nop
}

func b64encode(c *call) (value, error) {
	data, err := textEncoding(c).NewEncoder().Bytes([]byte(c.Text()))
	if c.Bool("urlsafe", false) {
		return base64.URLEncoding.EncodeToString(data), err
	}
	return base64.StdEncoding.EncodeToString(data), err
}

func b64decode(c *call) (value, error) {
	text := c.Text()
	if c.Bool("urlsafe", false) {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	data, err := base64.StdEncoding.DecodeString(strings.Map(func(r rune) rune {
		if strings.ContainsRune(letters+digits+"+/=", r) {
			return r
		}
		return -1
	}, text))
	if err != nil {
		return nil, err
	}
	return textEncoding(c).NewDecoder().String(string(data))
}

// digest makes a filter for one hash function, or if that is "" for the one that its argument names.
func digest(algorithm string) jinja.Func {
	return plain("hashtype?", func(c *call) (value, error) {
		name := strings.ToLower(cmp.Or(algorithm, c.String("hashtype", "sha1")))
		newHash := map[string]func() hash.Hash{
			"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
			"sha3_256": func() hash.Hash { return sha3.New256() }, "sha3_512": func() hash.Hash { return sha3.New512() },
		}[name]
		if newHash != nil {
			return hex.EncodeToString(hashOf(newHash, []byte(c.Text()))), nil
		}
		if strings.HasPrefix(name, "blake2") || strings.HasPrefix(name, "sha3_") {
			return nil, jinja.Refuse("The hash type %s", name)
		}
		return nil, fmt.Errorf("unsupported hash type %s", name)
	})
}

func hashOf(newHash func() hash.Hash, parts ...[]byte) []byte {
	h := newHash()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func toUUID(c *call) (value, error) {
	name := c.String("namespace", "361E6D51-FAEC-444A-9079-341386DA8E2E")
	namespace, err := hex.DecodeString(strings.ReplaceAll(name, "-", ""))
	if err != nil || len(namespace) != 16 {
		return nil, fmt.Errorf("the namespace '%s' is not a UUID", name)
	}
	id := hashOf(sha1.New, namespace, []byte(c.Text()))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]), nil
}

func fromJSON(c *call) (value, error) {
	if _, ok := c.Subject.(string); !ok {
		return nil, fmt.Errorf("the JSON object must be str, not %s", jinja.TypeName(c.Subject))
	}
	return jinja.FromJSON([]byte(c.Text()))
}

// jsonIndent reads the argument indent: a number, text, or none for a single line.
func jsonIndent(c *call, v value) (indent string, lines bool) {
	if n, ok := jinja.Int(v); ok {
		return strings.Repeat(" ", max(min(n, 64), 0)), true
	} else if v == nil {
		return "", false
	}
	return c.AsString(v), true
}

func toJSON(nice bool) run {
	return func(c *call) (value, error) {
		var options jinja.JSONOptions
		if nice {
			options = jinja.JSONOptions{SortKeys: c.Bool("sort_keys", true), Comma: ","}
			options.Indent, options.Lines = jsonIndent(c, c.Or("indent", 4))
		}
		for name, option := range c.Named.All() {
			switch name {
			case "indent":
				options.Indent, options.Lines = jsonIndent(c, option)
			case "sort_keys":
				options.SortKeys = jinja.Truthy(option)
			case "ensure_ascii":
				options.Unicode = !jinja.Truthy(option)
			case "separators":
				if pair := c.Each(option); len(pair) == 2 {
					options.Comma, options.Colon = c.AsString(pair[0]), c.AsString(pair[1])
				}
			case "vault_to_text", "preprocess_unsafe", "allow_nan", "skipkeys", "check_circular": // no value here is affected
			default:
				return nil, fmt.Errorf("got an unexpected keyword argument '%s'", name)
			}
		}
		return jinja.ToJSON(c.Subject, options), checkData(c.Subject)
	}
}

// checkData refuses values that are not data, such as omit or a method.
func checkData(v value) error {
	items, _ := jinja.Items(v)
	switch kind := jinja.TypeName(v); kind {
	case "dict":
		items = jinja.Pairs(v.(*jinja.Dict)).Items
	case "_OmitType", "method", "range", "timedelta", "Namespace":
		return fmt.Errorf("Object of type '%s' is not serializable", kind)
	}
	for _, item := range items {
		if err := checkData(item); err != nil {
			return err
		}
	}
	return nil
}

func htmlSafeJSON(c *call) (value, error) {
	indent, lines := jsonIndent(c, c.Arg("indent"))
	text := jinja.ToJSON(c.Subject, jinja.JSONOptions{Indent: indent, Lines: lines, SortKeys: true})
	return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text), checkData(c.Subject)
}

func fromYAML(c *call) (value, error) {
	if text, ok := c.Subject.(string); ok {
		documents, err := yaml.LoadAll([]byte(text), "", yaml.Options{Data: true})
		if len(documents) > 1 {
			err = errors.New("the text holds more than one document; use from_yaml_all")
		}
		return trustedLike(text, append(documents, nil)[0]), err
	}
	return c.Subject, nil
}

func fromYAMLAll(c *call) (value, error) {
	if text, ok := c.Subject.(string); ok || c.Subject == nil {
		documents, err := yaml.LoadAll([]byte(text), "", yaml.Options{Data: true})
		return trustedLike(text, list(documents)), err
	}
	return c.Subject, nil
}

// trustedLike passes the trust of YAML text on to the strings that were read from it.
func trustedLike(source string, parsed value) value {
	if !jinja.IsWritten(source) {
		return parsed
	}
	return jinja.MapLeaves(parsed, func(leaf value) value {
		if text, ok := leaf.(string); ok {
			return jinja.Written(text)
		}
		return leaf
	})
}

func toYAML(nice bool) run {
	return func(c *call) (value, error) {
		options := yaml.DumpOptions{Flow: yaml.Mixed}
		if nice {
			options = yaml.DumpOptions{Indent: c.Int("indent", 4)}
		}
		for name, option := range c.Named.All() {
			switch name {
			case "indent":
				options.Indent = int(c.AsFloat(option))
			case "width":
				options.Width = int(min(c.AsFloat(option), 1<<30))
			case "sort_keys":
				options.KeepOrder = !jinja.Truthy(option)
			case "explicit_start":
				options.ExplicitStart = jinja.Truthy(option)
			case "explicit_end":
				options.ExplicitEnd = jinja.Truthy(option)
			case "default_flow_style":
				options.Flow = yaml.Block
				if option == nil {
					options.Flow = yaml.Mixed
				} else if jinja.Truthy(option) {
					options.Flow = yaml.Flow
				}
			case "default_style":
				if style, _ := option.(string); len(style) == 1 && strings.Contains(`'"|>`, style) {
					options.Quote = style[0]
				}
			case "canonical", "line_break", "encoding", "version", "tags":
				return nil, jinja.Refuse("The YAML option %s", name)
			default:
				return nil, fmt.Errorf("got an unexpected keyword argument '%s'", name)
			}
		}
		return yaml.Dump(jinja.Reencrypted(c.Subject), options), checkData(c.Subject)
	}
}
