package templar

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/keyvalue"
	"labctl/internal/protocol/event"
)

type lookupPlugin struct {
	run func(l *lookup) []jinja.Value
	// In a with_ loop, lazy lookups take terms that are not yet evaluated, and may be undefined.
	lazy bool
}

// lookups returns the table of lookups.
var lookups = sync.OnceValue(func() map[string]lookupPlugin {
	table := map[string]lookupPlugin{
		"config":              {run: lookupConfig},
		"csvfile":             {run: lookupCSV},
		"dict":                {run: lookupDict},
		"env":                 {run: lookupEnv},
		"file":                {run: lookupFile},
		"fileglob":            {run: lookupFileGlob},
		"first_found":         {run: lookupFirstFound, lazy: true},
		"indexed_items":       {run: lookupIndexedItems},
		"ini":                 {run: lookupINI},
		"inventory_hostnames": {run: lookupHostnames},
		"items":               {run: func(l *lookup) []jinja.Value { return flattenOnce(l.terms) }},
		"lines":               {run: lookupLines},
		"list":                {run: func(l *lookup) []jinja.Value { return l.terms }},
		"nested":              {run: lookupNested},
		"password":            {run: lookupPassword},
		"pipe":                {run: lookupPipe},
		"random_choice":       {run: lookupRandomChoice},
		"sequence":            {run: lookupSequence},
		"subelements":         {run: lookupSubelements},
		"template":            {run: lookupTemplate},
		"together":            {run: lookupTogether},
		"unvault":             {run: lookupUnvault},
		"varnames":            {run: lookupVarNames},
		"vars":                {run: lookupVars},
	}
	maps.Copy(table, communityLookups())
	return table
})

// lookup is one call of a lookup. Errors go to the Call, whose Named holds the options.
type lookup struct {
	*jinja.Call
	templar Templar
	terms   []jinja.Value
	// action is the module of the task, if this is a with_ loop.
	action string
}

func (l *lookup) run(name string) ([]jinja.Value, error) {
	plugin, err := resolveBeside(l.templar.env().Plugins, lookups(), jinja.Lookup, name)
	if err != nil {
		return nil, err
	}
	if lookedUp := l.templar.env().lookedUp; lookedUp != nil {
		lookedUp()
	}
	if !plugin.lazy || l.action == "" {
		l.terms, _ = jinja.Items(l.Plained(jinja.NewList(l.terms...)))
	}
	if l.Failed() {
		return nil, nil
	}
	var results []jinja.Value
	outer := l.Call
	v, err := l.Evaluator.Call(jinja.Func{Run: func(inner *jinja.Call) (jinja.Value, error) {
		inner.Named, l.Call = outer.Named, inner
		results = plugin.run(l)
		return nil, inner.Spend(len(results))
	}}, nil, nil, nil)
	l.Call = outer
	if err != nil {
		return nil, jinja.PluginError{Kind: jinja.Lookup, Name: name, Err: err}
	}
	return results, jinja.Require(v)
}

// lookupFunction is lookup, or with wantList query.
func (t Templar) lookupFunction(wantList bool) jinja.Func {
	return jinja.Func{Params: "plugin_name * **", Takes: jinja.AnyValues, Run: func(c *jinja.Call) (jinja.Value, error) {
		name := c.AsString(c.Plained(c.Arg("plugin_name")))
		l := &lookup{Call: c, templar: t, terms: c.Rest}
		asList, onError := wantList || l.flag("wantlist", false), l.text("errors", "strict")
		results, err := l.run(name)
		if errors.As(err, &jinja.PluginError{}) && (onError == "warn" || onError == "ignore") && !jinja.IsKind(err, jinja.Unsupported) {
			if warn := t.env().Warn; warn != nil && onError == "warn" {
				warn(err)
			}
			err = nil
			if !asList {
				return nil, nil
			}
		}
		if err != nil || asList {
			return jinja.NewList(results...), jinja.At(event.Position{}, err)
		}
		return unwrap(results), nil
	}}
}

// unwrap gives one result as it is, and several strings as one.
func unwrap(results []jinja.Value) jinja.Value {
	if len(results) == 1 {
		return results[0]
	}
	var texts []string
	for _, result := range results {
		if text, ok := result.(string); ok {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 || len(texts) < len(results) {
		return jinja.NewList(results...)
	}
	return strings.Join(texts, ",")
}

// Loop gives the items of with_NAME. The terms are not yet templated; action is the task's module.
func (t Templar) Loop(name string, terms jinja.Value, action string, at event.Position) ([]jinja.Value, error) {
	e := t.evaluator()
	v, err := e.Call(jinja.Func{Run: func(c *jinja.Call) (jinja.Value, error) {
		given := e.Lazy(terms)
		l := &lookup{Call: c, templar: t, terms: []jinja.Value{given}, action: cmp.Or(action, "task")}
		if _, isList := jinja.Items(given); isList {
			l.terms = c.Each(given)
		}
		results, err := l.run(name)
		return jinja.NewList(results...), err
	}}, nil, nil, nil)
	if err == nil {
		v, err = e.Final(v)
	}
	items, _ := jinja.Items(v)
	return items, jinja.At(at, err)
}

func (l *lookup) option(name string, fallback jinja.Value) jinja.Value {
	if v, ok := l.Named.Get(name); ok {
		return l.Plained(v)
	}
	return fallback
}

func (l *lookup) text(name, fallback string) string { return jinja.Str(l.option(name, fallback)) }

func (l *lookup) flag(name string, fallback bool) bool {
	value, ok := jinja.Boolean(l.option(name, fallback))
	if !ok {
		l.Failf("%s must be true or false", name)
	}
	return value
}

func (l *lookup) number(name string, fallback int) int {
	n, err := strconv.Atoi(l.text(name, strconv.Itoa(fallback)))
	if err != nil {
		l.Failf("%s must be an integer, not %s", name, jinja.Repr(l.option(name, nil)))
		return fallback
	}
	return n
}

// eachTerm runs f for terms such as "name key=value", with the pairs as options and the other words as its argument.
func (l *lookup) eachTerm(options string, f func(words string) []jinja.Value) (results []jinja.Value) {
	given := l.Named
	for _, term := range l.terms {
		pairs, words, err := keyvalue.Parse(l.AsString(term), nil)
		l.Fail(err)
		l.Named = given.Clone()
		for _, pair := range pairs {
			if !slices.Contains(strings.Fields(options), pair.Key) {
				l.Failf("unrecognized option '%s'; there are: %s", pair.Key, options)
			}
			l.Named.Set(pair.Key, pair.Value)
		}
		if !l.Failed() {
			results = append(results, f(words)...)
		}
	}
	return results
}

// each gives one result for each term, which must be text. It stops at the first error.
func (l *lookup) each(f func(term string) jinja.Value) (results []jinja.Value) {
	for _, term := range l.terms {
		if text := l.AsString(term); !l.Failed() {
			results = append(results, f(text))
		}
	}
	return results
}
