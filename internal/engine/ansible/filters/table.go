// Package filters holds the filters and tests of Jinja and ansible.builtin.
package filters

import (
	"html"
	"maps"
	"os"
	"strings"
	"sync"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
)

type (
	call  = jinja.Call
	value = jinja.Value
	run   = func(c *call) (value, error)
)

// plain, lazy and open make a row; see jinja.Takes for what each is given.
func plain(params string, f run) jinja.Func { return jinja.Func{Params: params, Run: f} }

func lazy(params string, f run) jinja.Func {
	return jinja.Func{Params: params, Run: f, Takes: jinja.LazyValues}
}

func open(params string, f run) jinja.Func {
	return jinja.Func{Params: params, Run: f, Takes: jinja.AnyValues}
}

// onString is jinja.OnText for a subject that must be a string.
func onString[T any](f func(string) T) jinja.Func {
	return plain("", func(c *call) (value, error) { return f(c.AsString(c.Subject)), nil })
}

// Filters returns the table of filters.
var Filters = sync.OnceValue(func() map[string]jinja.Func {
	table := map[string]jinja.Func{
		"abs":                  plain("", absolute),
		"attr":                 lazy("name", attr),
		"b64decode":            plain("encoding? urlsafe?", b64decode),
		"b64encode":            plain("encoding? urlsafe?", b64encode),
		"basename":             onString(basename),
		"batch":                lazy("linecount fill_with?", batch),
		"bool":                 plain("", toBool),
		"capitalize":           jinja.OnText(jinja.Capitalize),
		"center":               plain("width?", center),
		"checksum":             digest("sha1"),
		"combinations":         lazy("r", arrangements(false)),
		"combine":              lazy("* **", combine),
		"comment":              plain("style? **", comment),
		"commonpath":           plain("", commonPath),
		"count":                lazy("", length),
		"d":                    open("default_value? boolean?", orDefault),
		"default":              open("default_value? boolean?", orDefault),
		"dict2items":           lazy("key_name? value_name?", dictToItems),
		"dictsort":             lazy("case_sensitive? by? reverse?", dictSort),
		"difference":           setFilter(true, false, false),
		"dirname":              onString(dirname),
		"e":                    jinja.OnText(escapeHTML),
		"escape":               jinja.OnText(escapeHTML),
		"expanduser":           onString(func(path string) string { return python.ExpandUser(path, os.LookupEnv) }),
		"expandvars":           onString(func(text string) string { return python.ExpandVars(text, os.LookupEnv) }),
		"extract":              lazy("container morekeys?", extract),
		"fileglob":             onString(func(pattern string) value { return jinja.ListOf(FileGlob("", pattern)) }),
		"filesizeformat":       plain("binary?", fileSizeFormat),
		"first":                lazy("", end(0, "first")),
		"flatten":              lazy("levels? skip_nulls?", flatten),
		"float":                plain("default?", toFloat),
		"forceescape":          jinja.OnText(escapeHTML),
		"format":               plain("* **", format),
		"from_json":            plain("", fromJSON),
		"from_yaml":            plain("", fromYAML),
		"from_yaml_all":        plain("", fromYAMLAll),
		"groupby":              lazy("attribute default? case_sensitive?", groupBy),
		"hash":                 digest(""),
		"human_readable":       plain("isbits? unit?", humanReadable),
		"human_to_bytes":       plain("default_unit? isbits?", humanToBytes),
		"indent":               plain("width? first? blank?", indent),
		"int":                  plain("default? base?", toInt),
		"intersect":            setFilter(false, true, false),
		"items":                lazy("", func(c *call) (value, error) { return jinja.Pairs(c.Mapping(c.Subject)), nil }),
		"items2dict":           lazy("key_name? value_name?", itemsToDict),
		"join":                 lazy("d? attribute?", join),
		"last":                 lazy("", end(-1, "last")),
		"length":               lazy("", length),
		"list":                 lazy("", func(c *call) (value, error) { return list(c.Each(c.Subject)), nil }),
		"log":                  plain("base?", logarithm),
		"lower":                jinja.OnText(strings.ToLower),
		"mandatory":            open("msg?", mandatory),
		"map":                  open("* **", mapEach),
		"max":                  lazy("case_sensitive? attribute?", extreme(true)),
		"md5":                  digest("md5"),
		"min":                  lazy("case_sensitive? attribute?", extreme(false)),
		"normpath":             onString(normPath),
		"password_hash":        plain("hashtype? salt? salt_size? rounds? ident?", passwordHash),
		"path_join":            plain("", pathJoin),
		"permutations":         lazy("r?", arrangements(true)),
		"pow":                  plain("y", power),
		"pprint":               plain("", prettyPrint),
		"product":              lazy("* **", product),
		"quote":                lazy("", shellQuote),
		"random":               lazy("start? step? seed?", random),
		"realpath":             onString(python.RealPath),
		"regex_escape":         plain("re_type?", regexEscape),
		"regex_findall":        plain("regex multiline? ignorecase?", regexFindAll),
		"regex_replace":        plain("pattern? replacement? ignorecase? multiline? count? mandatory_count?", regexReplace),
		"regex_search":         plain("regex * **", regexSearch),
		"reject":               lazy("* **", choose(false, false)),
		"rejectattr":           lazy("attribute * **", choose(false, true)),
		"rekey_on_member":      plain("key duplicates?", rekeyOnMember),
		"relpath":              plain("start?", relPath),
		"replace":              plain("old new count?", replace),
		"reverse":              lazy("", reverse),
		"root":                 plain("base?", root),
		"round":                plain("precision? method?", round),
		"safe":                 jinja.OnText(strings.Clone),
		"select":               lazy("* **", choose(true, false)),
		"selectattr":           lazy("attribute * **", choose(true, true)),
		"sha1":                 digest("sha1"),
		"shuffle":              lazy("seed?", shuffle),
		"slice":                lazy("slices fill_with?", slice),
		"sort":                 lazy("reverse? case_sensitive? attribute?", sortItems),
		"split":                plain("sep? maxsplit?", jinja.Split),
		"splitext":             onString(splitExt),
		"strftime":             plain("second? utc?", strftime),
		"string":               lazy("", toString),
		"striptags":            jinja.OnText(func(s string) string { return html.UnescapeString(stripTags(s)) }),
		"subelements":          lazy("subelements skip_missing?", subelements),
		"sum":                  lazy("attribute? start?", sum),
		"symmetric_difference": setFilter(true, false, true),
		"ternary":              open("true_val false_val none_val?", ternary),
		"title":                jinja.OnText(title),
		"to_datetime":          plain("format?", toDatetime),
		"to_json":              plain("**", toJSON(false)),
		"to_nice_json":         plain("indent? sort_keys? **", toJSON(true)),
		"to_nice_yaml":         plain("indent? **", toYAML(true)),
		"to_uuid":              plain("namespace?", toUUID),
		"to_yaml":              plain("**", toYAML(false)),
		"tojson":               plain("indent?", htmlSafeJSON),
		"trim":                 plain("chars?", jinja.Strip),
		"truncate":             plain("length? killwords? end? leeway?", truncate),
		"type_debug":           open("", typeDebug),
		"union":                setFilter(true, true, true),
		"unique":               lazy("case_sensitive? attribute?", unique),
		"unvault":              plain("secret vault_id?", decrypt),
		"upper":                jinja.OnText(strings.ToUpper),
		"urldecode":            onString(urlDecode),
		"urlencode":            plain("", urlEncode),
		"urlsplit":             plain("query?", urlSplit),
		"vault":                plain("secret salt? vault_id? wrap_object?", encrypt),
		"win_basename":         onString(winBasename),
		"win_dirname":          onString(winDirname),
		"win_splitdrive":       onString(func(s string) value { drive, rest := splitDrive(s); return jinja.Tuple{drive, rest} }),
		"wordcount":            jinja.OnText(wordCount),
		"wordwrap":             plain("width? break_long_words? wrapstring? break_on_hyphens?", wordWrap),
		"xmlattr":              plain("autospace?", xmlAttr),
		"zip":                  lazy("* **", zip(false)),
		"zip_longest":          lazy("* **", zip(true)),
	}
	maps.Copy(table, collectionFilters())
	return table
})
