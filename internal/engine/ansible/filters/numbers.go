package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/jinja"
)

func toBool(c *call) (value, error) {
	text := strings.ToLower(c.Text())
	if slices.Contains([]string{"true", "yes", "on", "1"}, text) {
		return true, nil
	}
	if !slices.Contains([]string{"false", "no", "off", "0"}, text) {
		c.Library().Deprecated(fmt.Sprintf("The `bool` filter coerced invalid value %s (%s) to %s.",
			jinja.Repr(c.Subject), jinja.TypeName(c.Subject), jinja.Str(c.Subject == 1.0)))
	}
	return c.Subject == 1.0, nil
}

func asFloat(v value) (float64, bool) {
	if text, ok := v.(string); ok {
		return jinja.ParseFloat(text)
	}
	return jinja.Number(v)
}

func toFloat(c *call) (value, error) {
	if f, ok := asFloat(c.Subject); ok {
		return f, nil
	}
	return c.Or("default", 0.0), nil
}

func toInt(c *call) (value, error) {
	if jinja.TypeName(c.Subject) == "int" {
		return c.Subject, nil
	}
	if text, ok := c.Subject.(string); ok {
		base := c.Int("base", 10)
		text = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "")
		if prefix := map[int]string{2: "0b", 8: "0o", 16: "0x"}[base]; prefix != "" {
			text = strings.TrimPrefix(text, prefix)
		}
		if n, ok := jinja.ParseInt(text, base); ok {
			return n, nil
		}
	}
	if f, ok := asFloat(c.Subject); ok {
		if n, err := jinja.Truncate(f); err == nil {
			return n, nil
		}
	}
	return c.Or("default", 0), nil
}

func absolute(c *call) (value, error) {
	if c.AsFloat(c.Subject) < 0 {
		return c.Arithmetic("-", 0, c.Subject)
	}
	return c.Arithmetic("+", 0, c.Subject)
}

func round(c *call) (value, error) {
	f, precision := c.AsFloat(c.Subject), max(min(c.Int("precision", 0), 300), -300)
	scale, isFloat := math.Pow10(precision), jinja.TypeName(c.Subject) == "float"
	switch method := c.String("method", "common"); {
	case method == "ceil":
		return math.Ceil(f*scale)/scale + 0, nil
	case method == "floor":
		return math.Floor(f*scale) / scale, nil
	case method != "common":
		return nil, errors.New("method must be common, ceil or floor")
	case precision < 0:
		f = math.RoundToEven(f/math.Pow10(-precision)) * math.Pow10(-precision)
		if isFloat {
			return f, nil
		}
		return jinja.Truncate(f)
	case !isFloat:
		return c.Arithmetic("+", 0, c.Subject)
	}
	return strconv.ParseFloat(strconv.FormatFloat(f, 'f', precision, 64), 64)
}

func finite(f float64) (value, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errors.New("math domain error")
	}
	return f, nil
}

func power(c *call) (value, error) {
	return finite(math.Pow(c.AsFloat(c.Subject), c.AsFloat(c.Arg("y"))))
}

func root(c *call) (value, error) {
	x, base := c.AsFloat(c.Subject), c.AsFloat(c.Or("base", 2))
	r := math.Pow(x, 1/base)
	if whole := math.Round(r); x > 0 && math.Pow(whole, base) == x {
		// math.Pow may be wrong in the last digit. Python is off only by as much as the float 1/base is.
		r = math.FMA(whole, math.FMA(1/base, base, -1)/base*math.Log(x), whole)
	}
	return finite(r)
}

func logarithm(c *call) (value, error) {
	x, base := c.AsFloat(c.Subject), c.AsFloat(c.Or("base", math.E))
	if exact := math.Round(math.Log10(x)); base == 10 && x > 0 && math.Pow(10, exact) == x {
		return exact, nil
	} else if base == 10 {
		return finite(math.Log10(x))
	}
	return finite(math.Log(x) / math.Log(base))
}

// sizePrefixes go up by a factor of 1024.
const sizePrefixes = "BKMGTPEZY"

func humanReadable(c *call) (value, error) {
	size, unit := c.AsFloat(c.Subject), strings.ToUpper(c.String("unit", ""))
	i := len(sizePrefixes) - 1
	for i > 0 && (unit == "" && size < math.Ldexp(1, 10*i) || unit != "" && unit[0] != sizePrefixes[i]) {
		i--
	}
	base := "Bytes"
	if c.Bool("isbits", false) {
		base = "bits"
	}
	if i > 0 {
		base = sizePrefixes[i:i+1] + base[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*i), base), nil
}

func humanToBytes(c *call) (value, error) {
	text := strings.TrimSpace(c.Text())
	unit := strings.TrimLeft(text, "0123456789.")
	size, ok := jinja.ParseFloat(strings.TrimSuffix(text, unit))
	unit = cmp.Or(strings.TrimSpace(unit), c.String("default_unit", ""), "B")
	i := strings.Index(sizePrefixes, strings.ToUpper(unit[:1]))
	short, long := "B", "byte"
	if c.Bool("isbits", false) {
		short, long = "b", "bit"
	}
	if ok && i >= 0 {
		prefix := []string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}[i]
		if len(unit) == 1 || i > 0 && unit == sizePrefixes[i:i+1]+short || strings.ToLower(unit) == prefix+long {
			return jinja.Truncate(math.RoundToEven(math.Ldexp(size, 10*i)))
		}
	}
	return nil, fmt.Errorf("cannot read %s as a size: write a number and a unit such as K, M%s or G%[2]s", jinja.Repr(text), short)
}

func fileSizeFormat(c *call) (value, error) {
	size, ok := asFloat(c.Subject)
	base, prefixes, suffix := 1000.0, "kMGTPEZY", "B"
	if c.Bool("binary", false) {
		base, prefixes, suffix = 1024, sizePrefixes[1:], "iB"
	}
	switch {
	case !ok:
		return nil, fmt.Errorf("%s is not a number", jinja.Repr(c.Subject))
	case size == 1:
		return "1 Byte", nil
	case size < base:
		return fmt.Sprintf("%d Bytes", int(size)), nil
	}
	i := 0
	for size /= base; size >= base && i < len(prefixes)-1; i++ {
		size /= base
	}
	return fmt.Sprintf("%.1f %c%s", size, prefixes[i], suffix), nil
}
