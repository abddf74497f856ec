package filters

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"labctl/internal/engine/ansible/jinja"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	loosePart       = pattern(`\d+|[a-z]+|[^\da-z.]+`)
	strictVersion   = pattern(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`)
	semanticVersion = pattern(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?$`)
	pep440Version   = pattern(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|rc|c)[-_.]?(\d*))?([-_.]?post[-_.]?(\d*))?([-_.]?dev[-_.]?(\d*))?(?:\+[a-z0-9._-]+)?$`)
)

// versionKeys turn a version into a tuple that sorts as it should, or nil if it is malformed.
func versionKeys() map[string]func(string) jinja.Tuple {
	return map[string]func(string) jinja.Tuple{"loose": looseKey, "strict": strictKey, "semver": semanticKey, "semantic": semanticKey, "pep440": pep440Key}
}

func compareVersions(c *call) (value, error) {
	operator, ok := map[string]string{
		"==": "==", "=": "==", "eq": "==", "<": "<", "lt": "<", "<=": "<=", "le": "<=",
		">": ">", "gt": ">", ">=": ">=", "ge": ">=", "!=": "!=", "<>": "!=", "ne": "!=",
	}[c.String("operator", "eq")]
	key := versionKeys()[c.String("version_type", "loose")]
	switch {
	case !ok:
		return nil, fmt.Errorf("Invalid operator type (%s). Use one of == != < <= > >=, after the version.", c.String("operator", ""))
	case key == nil:
		return nil, errors.New("version_type must be loose, strict, semver or pep440")
	case c.Arg("strict") != nil && c.Arg("version_type") != nil:
		return nil, errors.New("Cannot specify both 'strict' and 'version_type'")
	case !jinja.Truthy(c.Subject) || !jinja.Truthy(c.Arg("version")):
		return nil, errors.New("a version cannot be empty")
	case c.Bool("strict", false):
		key = strictKey
	}
	var keys []value
	for _, version := range []string{c.Text(), jinja.Str(c.Arg("version"))} {
		parsed := key(version)
		if parsed == nil {
			return nil, fmt.Errorf("invalid version '%s'", version)
		}
		keys = append(keys, parsed)
	}
	return c.Holds(operator, keys[0], keys[1])
}

// numbers converts the parts that are numbers; an empty part is 0.
func numbers(parts ...string) (key jinja.Tuple) {
	for _, part := range parts {
		if n, ok := jinja.ParseInt("0"+part, 10); ok {
			key = append(key, n)
		} else {
			key = append(key, part)
		}
	}
	return key
}

func looseKey(s string) jinja.Tuple { return numbers(loosePart().FindAllString(s, -1)...) }

func strictKey(s string) jinja.Tuple {
	m := strictVersion().FindStringSubmatch(s)
	if m == nil {
		return nil
	}
	return numbers(m[1], m[2], m[3], cmp.Or(m[4], "final"), m[5])
}

func semanticKey(s string) jinja.Tuple {
	m := semanticVersion().FindStringSubmatch(s)
	if m == nil {
		return nil
	}
	key := append(numbers(m[1:4]...), m[4] == "")
	for _, part := range numbers(strings.Split(m[4], ".")...) {
		key = append(key, jinja.TypeName(part), part) // "int" sorts before "str", as numbers must
	}
	return key
}

func pep440Key(s string) jinja.Tuple {
	m := pep440Version().FindStringSubmatch(strings.ToLower(s))
	if m == nil {
		return nil
	}
	release := numbers(strings.Split(m[2], ".")...)
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	phase := cmp.Or(strings.TrimPrefix(m[3], "r"), "final")[:1]
	if m[3] == "" && m[5] == "" && m[7] != "" {
		phase = "" // a development release comes before the alphas
	}
	return jinja.Tuple{numbers(m[1]), release, phase, numbers(m[4]), m[5] != "", numbers(m[6]), m[7] == "", numbers(m[8])}
}
