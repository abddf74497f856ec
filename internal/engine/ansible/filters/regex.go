package filters

import (
	"errors"
	"fmt"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/pyre"
)

func compile(c *call, pattern string) (*pyre.Regexp, error) {
	var flags pyre.Flags
	for name, flag := range map[string]pyre.Flags{"ignorecase": pyre.IgnoreCase, "multiline": pyre.Multiline} {
		if jinja.Truthy(c.Or(name, c.Named.Value(name))) {
			flags |= flag
		}
	}
	return pyre.Compile(pattern, flags)
}

func regexReplace(c *call) (value, error) {
	re, err := compile(c, c.String("pattern", ""))
	if err != nil {
		return nil, err
	}
	text, count, err := re.Sub(c.Text(), c.String("replacement", ""), c.Int("count", 0))
	if wanted := c.Int("mandatory_count", 0); err == nil && wanted != 0 && wanted != count {
		err = fmt.Errorf("'%s' should match %d times, but matches %d times", re, wanted, count)
	}
	return text, err
}

func regexSearch(c *call) (value, error) {
	re, err := compile(c, c.String("regex", ""))
	if err != nil {
		return nil, err
	}
	m, err := re.Search(c.Text())
	if m == nil {
		return nil, err
	}
	if len(c.Rest) == 0 {
		text, _ := m.Group(0)
		return text, nil
	}
	groups := jinja.NewList()
	for _, arg := range c.Rest {
		name, ok := strings.CutPrefix(c.AsString(arg), `\`)
		n := m.Index(strings.TrimSuffix(strings.TrimPrefix(name, "g<"), ">"))
		if !ok || n < 0 {
			return nil, fmt.Errorf(`%s names no group; write \1 or \g<name>`, jinja.Repr(arg))
		}
		if text, matched := m.Group(n); matched {
			groups.Append(text)
		} else {
			groups.Append(nil)
		}
	}
	return groups, nil
}

func regexFindAll(c *call) (value, error) {
	re, err := compile(c, c.String("regex", ""))
	if err != nil {
		return nil, err
	}
	matches, err := re.FindAll(c.Text(), 0)
	found := jinja.NewList()
	for _, m := range matches {
		var groups jinja.Tuple
		for n := min(m.Groups(), 1); n <= m.Groups(); n++ {
			text, _ := m.Group(n)
			groups = append(groups, text)
		}
		if len(groups) == 1 {
			found.Append(groups[0])
		} else {
			found.Append(groups)
		}
	}
	return found, err
}

func regexEscape(c *call) (value, error) {
	switch c.String("re_type", "python") {
	case "python":
		return pyre.Escape(c.Text()), nil
	case "posix_basic":
		return strings.NewReplacer("]", `\]`, "[", `\[`, ".", `\.`, "^", `\^`, "$", `\$`, "*", `\*`, `\`, `\\`).Replace(c.Text()), nil
	}
	return nil, errors.New("re_type must be python or posix_basic")
}

// regexTest makes the tests match, search and regex.
func regexTest(matchType string) jinja.Func {
	return plain("pattern? ignorecase? multiline? match_type?", func(c *call) (value, error) {
		re, err := compile(c, c.String("pattern", ""))
		if err != nil {
			return nil, err
		}
		find := map[string]func(string) (*pyre.Match, error){"search": re.Search, "match": re.Match, "fullmatch": re.FullMatch}[c.String("match_type", matchType)]
		if find == nil {
			return nil, errors.New("match_type must be search, match or fullmatch")
		}
		m, err := find(c.Text())
		return m != nil, err
	})
}
