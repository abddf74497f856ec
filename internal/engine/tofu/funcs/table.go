// Package funcs holds the functions of the language.
package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"labctl/internal/engine/tofu/dialect"
)

// Options say when the functions are called.
type Options struct {
	Dialect dialect.Dialect
	// Planning makes the functions whose result differs from call to call return an unknown value.
	Planning bool
	PlanTime time.Time // zero means unknown
	Console  bool
	// BeforeReading, if set, hears of each file whose content a function is about to read, and may refuse it.
	BeforeReading func(path string) error
}

// Table returns every function by name, and again after "core::".
func Table(o Options) map[string]function.Function {
	templates := &templates{dialect: o.Dialect}
	toHex, toBase64 := hex.EncodeToString, base64.StdEncoding.EncodeToString
	table := map[string]function.Function{
		"abs":              stdlib.AbsoluteFunc,
		"abspath":          textFunc(absolutePath),
		"alltrue":          truthFunc(false),
		"anytrue":          truthFunc(true),
		"base64decode":     textFunc(decodeBase64),
		"base64encode":     plainFunc(func(s string) string { return toBase64([]byte(s)) }),
		"base64gunzip":     textFunc(gunzipBase64),
		"base64gzip":       textFunc(gzipBase64),
		"base64sha256":     plainFunc(digest(sha256.New, toBase64)),
		"base64sha512":     plainFunc(digest(sha512.New, toBase64)),
		"basename":         plainFunc(filepath.Base),
		"bcrypt":           crypto.BcryptFunc,
		"can":              tryfunc.CanFunc,
		"ceil":             stdlib.CeilFunc,
		"chomp":            stdlib.ChompFunc,
		"chunklist":        stdlib.ChunklistFunc,
		"cidrcontains":     cidrContainsFunc(),
		"cidrhost":         cidr.HostFunc,
		"cidrnetmask":      textFunc(netmask),
		"cidrsubnet":       cidr.SubnetFunc,
		"cidrsubnets":      cidr.SubnetsFunc,
		"coalesce":         coalesceFunc(),
		"coalescelist":     stdlib.CoalesceListFunc,
		"compact":          stdlib.CompactFunc,
		"concat":           stdlib.ConcatFunc,
		"contains":         stdlib.ContainsFunc,
		"csvdecode":        stdlib.CSVDecodeFunc,
		"dirname":          plainFunc(filepath.Dir),
		"distinct":         stdlib.DistinctFunc,
		"element":          stdlib.ElementFunc,
		"endswith":         testFunc(strings.HasSuffix),
		"ephemeralasnull":  anyFunc(ephemeralAsNull),
		"file":             textFunc(readText),
		"filebase64":       textFunc(readBase64),
		"filebase64sha256": fileFunc(digest(sha256.New, toBase64)),
		"filebase64sha512": fileFunc(digest(sha512.New, toBase64)),
		"fileexists":       fileExistsFunc(),
		"filemd5":          fileFunc(digest(md5.New, toHex)),
		"fileset":          fileSetFunc(),
		"filesha1":         fileFunc(digest(sha1.New, toHex)),
		"filesha256":       fileFunc(digest(sha256.New, toHex)),
		"filesha512":       fileFunc(digest(sha512.New, toHex)),
		"flatten":          stdlib.FlattenFunc,
		"floor":            stdlib.FloorFunc,
		"format":           stdlib.FormatFunc,
		"formatdate":       stdlib.FormatDateFunc,
		"formatlist":       stdlib.FormatListFunc,
		"indent":           stdlib.IndentFunc,
		"index":            indexFunc(),
		"issensitive":      anyFunc(isSensitive),
		"join":             stdlib.JoinFunc,
		"jsondecode":       stdlib.JSONDecodeFunc,
		"jsonencode":       stdlib.JSONEncodeFunc,
		"keys":             stdlib.KeysFunc,
		"length":           lengthFunc(),
		"log":              stdlib.LogFunc,
		"lookup":           lookupFunc(),
		"lower":            stdlib.LowerFunc,
		"matchkeys":        matchKeysFunc(),
		"max":              stdlib.MaxFunc,
		"md5":              plainFunc(digest(md5.New, toHex)),
		"merge":            stdlib.MergeFunc,
		"min":              stdlib.MinFunc,
		"nonsensitive":     anyFunc(nonSensitive),
		"one":              oneFunc(),
		"parseint":         stdlib.ParseIntFunc,
		"pathexpand":       textFunc(expandHome),
		"plantimestamp":    sourceFunc(func() string { return o.PlanTime.UTC().Format(time.RFC3339) }),
		"pow":              stdlib.PowFunc,
		"range":            stdlib.RangeFunc,
		"regex":            stdlib.RegexFunc,
		"regexall":         stdlib.RegexAllFunc,
		"replace":          replaceFunc(),
		"reverse":          stdlib.ReverseListFunc,
		"rsadecrypt":       crypto.RsaDecryptFunc,
		"sensitive":        anyFunc(sensitive),
		"setintersection":  stdlib.SetIntersectionFunc,
		"setproduct":       setProductFunc(),
		"setsubtract":      stdlib.SetSubtractFunc,
		"setunion":         stdlib.SetUnionFunc,
		"sha1":             plainFunc(digest(sha1.New, toHex)),
		"sha256":           plainFunc(digest(sha256.New, toHex)),
		"sha512":           plainFunc(digest(sha512.New, toHex)),
		"signum":           stdlib.SignumFunc,
		"slice":            stdlib.SliceFunc,
		"sort":             stdlib.SortFunc,
		"split":            stdlib.SplitFunc,
		"startswith":       testFunc(strings.HasPrefix),
		"strcontains":      testFunc(strings.Contains),
		"strrev":           stdlib.ReverseFunc,
		"substr":           stdlib.SubstrFunc,
		"sum":              sumFunc(),
		"templatefile":     templates.function(true),
		"templatestring":   templates.function(false),
		"textdecodebase64": recodeFunc(false),
		"textencodebase64": recodeFunc(true),
		"timeadd":          stdlib.TimeAddFunc,
		"timecmp":          timeCompareFunc(),
		"timestamp":        sourceFunc(func() string { return time.Now().UTC().Format(time.RFC3339) }),
		"title":            stdlib.TitleFunc,
		"tobool":           conversionFunc(cty.Bool),
		"tolist":           conversionFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":            conversionFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber":         conversionFunc(cty.Number),
		"toset":            conversionFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         conversionFunc(cty.String),
		"transpose":        transposeFunc(),
		"trim":             stdlib.TrimFunc,
		"trimprefix":       stdlib.TrimPrefixFunc,
		"trimspace":        stdlib.TrimSpaceFunc,
		"trimsuffix":       stdlib.TrimSuffixFunc,
		"try":              tryfunc.TryFunc,
		"upper":            stdlib.UpperFunc,
		"urldecode":        textFunc(url.QueryUnescape),
		"urlencode":        plainFunc(url.QueryEscape),
		"uuid":             sourceFunc(uuid.NewString),
		"uuidv5":           uuidV5Func(),
		"values":           stdlib.ValuesFunc,
		"yamldecode":       yaml.YAMLDecodeFunc,
		"yamlencode":       yaml.YAMLEncodeFunc,
		"zipmap":           stdlib.ZipmapFunc,
	}
	if o.Dialect.Terraform {
		delete(table, "base64gunzip")
		delete(table, "cidrcontains")
		delete(table, "urldecode")
	}
	if o.Planning {
		for _, name := range []string{"bcrypt", "timestamp", "uuid"} {
			table[name] = function.Unpredictable(table[name])
		}
	}
	if o.PlanTime.IsZero() {
		table["plantimestamp"] = function.Unpredictable(table["plantimestamp"])
	}
	if o.Console {
		table["type"] = anyFunc(typeOf)
	}
	if o.BeforeReading != nil {
		beforeReading(table, o.BeforeReading)
	}
	for name, f := range maps.Clone(table) {
		table["core::"+name] = f
	}
	maps.Copy(table, terraformProviderFuncs())
	maps.Copy(table, smallProviderFuncs())
	templates.table = table
	return table
}

// Lacks reports whether a name is that of a function that the real tool may have and Table does not.
func Lacks(name string, d dialect.Dialect) bool {
	if strings.HasPrefix(name, "provider::") {
		_, has := smallProviderFuncs()[name]
		return !has && !strings.HasPrefix(name, TerraformProvider)
	}
	return d.Terraform && strings.TrimPrefix(name, "core::") == "convert"
}

// define makes a function of known, unmarked, non-null arguments of the given types.
func define(result cty.Type, impl func(args []cty.Value) (cty.Value, error), types ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, arg := range args {
				if !arg.IsWhollyKnown() {
					return cty.UnknownVal(result), nil
				}
			}
			return impl(args)
		},
	}
	for i, t := range types {
		spec.Params = append(spec.Params, function.Parameter{Name: [...]string{"first", "second", "third"}[i], Type: t})
	}
	if result != cty.DynamicPseudoType {
		spec.RefineResult = func(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }
	}
	return function.New(spec)
}

// anything is a parameter that takes a value as it is.
func anything(name string) function.Parameter {
	return function.Parameter{Name: name, Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
}

// raw makes a function that deals with marks, nulls and unknown values itself.
func raw(impl func(args []cty.Value) (cty.Value, error), rest *function.Parameter, params ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params: params, VarParam: rest, Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

func anyFunc(impl func(cty.Value) cty.Value) function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) { return impl(args[0]), nil }, nil, anything("value"))
}
