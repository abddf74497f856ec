package filters

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/vault"
)

// Tests returns the table of tests. A row may have several names.
var Tests = sync.OnceValue(func() map[string]jinja.Func {
	table := map[string]jinja.Func{}
	for names, test := range map[string]jinja.Func{
		"!= ne":                        comparison("!="),
		"< lt lessthan":                comparison("<"),
		"<= le":                        comparison("<="),
		"== eq equalto":                comparison("=="),
		"> gt greaterthan":             comparison(">"),
		">= ge":                        comparison(">="),
		"abs is_abs":                   onString(path.IsAbs),
		"all":                          plain("", allTrue),
		"any":                          plain("", func(c *call) (value, error) { return slices.ContainsFunc(c.Each(c.Subject), jinja.Truthy), nil }),
		"boolean":                      ofType("bool"),
		"callable":                     ofType("method"),
		"changed change":               resultTest(isChanged),
		"contains":                     lazy("value", func(c *call) (value, error) { return c.Holds("in", c.Arg("value"), c.Subject) }),
		"defined":                      open("", func(c *call) (value, error) { return jinja.IsDefined(c.Subject) }),
		"directory is_dir":             onString(python.IsDir),
		"divisibleby":                  plain("num", func(c *call) (value, error) { return leaves(c, c.Arg("num"), 0) }),
		"escaped":                      ofType("Markup"),
		"even":                         plain("", func(c *call) (value, error) { return leaves(c, 2, 0) }),
		"exists":                       onString(python.Exists),
		"failed failure":               resultFlag("failed", true),
		"false":                        lazy("", func(c *call) (value, error) { return c.Subject == false, nil }),
		"falsy":                        truth(false),
		"file is_file":                 onString(python.IsFile),
		"filter":                       pluginExists(jinja.Filter),
		"finished":                     resultTest(func(r *jinja.Dict) bool { return !r.Has("finished") || jinja.Truthy(r.Value("finished")) }),
		"float":                        ofType("float"),
		"in":                           comparison("in"),
		"integer":                      ofType("int"),
		"iterable sequence":            lazy("", func(c *call) (value, error) { _, ok := jinja.Len(c.Subject); return ok, nil }),
		"link is_link":                 onString(python.IsLink),
		"link_exists":                  onString(func(p string) bool { return python.Exists(p) || python.IsLink(p) }),
		"lower":                        jinja.OnText(jinja.IsLower),
		"mapping":                      lazy("", func(c *call) (value, error) { return jinja.IsMapping(c.Subject), nil }),
		"match":                        regexTest("match"),
		"mount is_mount":               onString(isMount),
		"nan isnan":                    plain("", func(c *call) (value, error) { f, _ := jinja.Number(c.Subject); return math.IsNaN(f), nil }),
		"none":                         ofType("NoneType"),
		"number":                       ofType("int", "float", "bool"),
		"odd":                          plain("", func(c *call) (value, error) { return leaves(c, 2, 1) }),
		"reachable":                    resultFlag("unreachable", false),
		"regex search":                 regexTest("search"),
		"same_file is_same_file":       plain("other", sameFile),
		"sameas":                       lazy("other", sameAs),
		"skipped skip":                 resultFlag("skipped", true),
		"started":                      resultTest(func(r *jinja.Dict) bool { return !r.Has("started") || jinja.Truthy(r.Value("started")) }),
		"string":                       ofType("str"),
		"subset issubset":              plain("b", func(c *call) (value, error) { return isSubset(c, c.Subject, c.Arg("b")), nil }),
		"succeeded success successful": resultFlag("failed", false),
		"superset issuperset":          plain("b", func(c *call) (value, error) { return isSubset(c, c.Arg("b"), c.Subject), nil }),
		"test":                         pluginExists(jinja.Test),
		"timedout":                     resultFlag("timedout", true),
		"true":                         lazy("", func(c *call) (value, error) { return c.Subject == true, nil }),
		"truthy":                       truth(true),
		"undefined":                    open("", func(c *call) (value, error) { defined, err := jinja.IsDefined(c.Subject); return !defined, err }),
		"unreachable":                  resultFlag("unreachable", true),
		"upper":                        jinja.OnText(jinja.IsUpper),
		"uri":                          plain("schemes?", isURI),
		"url":                          plain("schemes?", isURL),
		"urn":                          jinja.OnText(isURN),
		"vault_encrypted":              open("", isVaultEncrypted),
		"vaulted_file":                 plain("", isVaultedFile),
		"version version_compare":      plain("version operator? strict? version_type?", compareVersions),
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = test
		}
	}
	return table
})

func comparison(operator string) jinja.Func {
	return lazy("other", func(c *call) (value, error) { return c.Holds(operator, c.Subject, c.Arg("other")) })
}

func ofType(names ...string) jinja.Func {
	return lazy("", func(c *call) (value, error) { return slices.Contains(names, jinja.TypeName(c.Subject)), nil })
}

func allTrue(c *call) (value, error) {
	return !slices.ContainsFunc(c.Each(c.Subject), func(item value) bool { return !jinja.Truthy(item) }), nil
}

func leaves(c *call, divisor value, remainder int) (value, error) {
	rest, err := c.Arithmetic("%", c.Subject, divisor)
	return jinja.Equal(rest, remainder), err
}

func sameAs(c *call) (value, error) {
	if _, isTuple := c.Subject.(jinja.Tuple); isTuple {
		return false, nil
	}
	return c.Subject == c.Arg("other"), nil
}

func truth(wanted bool) jinja.Func {
	return lazy("convert_bool?", func(c *call) (value, error) {
		if meaning, ok := jinja.Boolean(c.Subject); ok && c.Bool("convert_bool", false) {
			return meaning == wanted, nil
		}
		return jinja.Truthy(c.Subject) == wanted, nil
	})
}

func pluginExists(kind jinja.PluginKind) jinja.Func {
	return plain("", func(c *call) (value, error) {
		_, err := c.Library().Plugin(kind, c.Text())
		if jinja.IsKind(err, jinja.Unsupported) {
			return nil, err
		}
		return err == nil, nil
	})
}

func isSubset(c *call, part, whole value) bool {
	return len(slices.DeleteFunc(c.Each(part), setOf(c.Each(whole)).has)) == 0
}

func resultTest(test func(result *jinja.Dict) bool) jinja.Func {
	return lazy("", func(c *call) (value, error) {
		if !jinja.IsMapping(c.Subject) {
			return nil, fmt.Errorf("it expects the registered result of a task, not a value of type '%s'", jinja.TypeName(c.Subject))
		}
		return test(c.Mapping(c.Subject)), nil
	})
}

func resultFlag(key string, wanted bool) jinja.Func {
	return resultTest(func(result *jinja.Dict) bool { return jinja.Truthy(result.Value(key)) == wanted })
}

func isChanged(result *jinja.Dict) bool {
	if changed, ok := result.Get("changed"); ok {
		return jinja.Truthy(changed)
	}
	items, _ := jinja.Items(result.Value("results"))
	return slices.ContainsFunc(items, func(item value) bool { return jinja.Truthy(jinja.GetItem(item, "changed")) })
}

func isVaultedFile(c *call) (value, error) {
	if !python.IsFile(c.Text()) {
		return nil, fmt.Errorf("%s is not a file", c.Text())
	}
	data, err := os.ReadFile(c.Text())
	return vault.IsEncrypted(data), err
}

func isVaultEncrypted(c *call) (value, error) {
	if undefined := jinja.Require(c.Subject); undefined != nil {
		if errors.As(undefined, &jinja.Undecryptable{}) {
			return true, nil
		}
		return nil, undefined
	}
	return jinja.VaultOf(c.Subject) != nil, nil
}
