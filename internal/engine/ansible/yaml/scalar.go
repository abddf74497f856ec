package yaml

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"labctl/internal/engine/ansible/jinja"
)

// Scalar gives unquoted text its YAML 1.1 type: yes is true, 0644 is 420, 1:30 is 90, and 1e3 is text.
func Scalar(text string) jinja.Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	if strings.IndexByte("0123456789+-.", text[0]) < 0 {
		return text
	}
	if n, err := strconv.Atoi(text); err == nil && text[0] > '0' {
		return n
	}
	switch {
	case intPattern().MatchString(text):
		return parseInt(strings.ReplaceAll(text, "_", ""))
	case floatPattern().MatchString(text):
		return sexagesimal(strings.ReplaceAll(text, "_", ""))
	}
	if t, ok := timestamp(text); ok {
		return t
	}
	return text
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	intPattern   = pattern(`^[-+]?(0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	floatPattern = pattern(`^(([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*)$`)
	timePattern  = pattern(`^(\d{4}-\d\d?-\d\d?)(?:[Tt]|[ \t]+)(\d\d?:\d\d:\d\d(?:\.\d+)?)(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?$`)
)

func parseInt(text string) jinja.Value {
	if strings.Contains(text, ":") {
		return int(sexagesimal(text))
	}
	if n, ok := jinja.ParseInt(text, 0); ok {
		return n
	}
	return text
}

func sexagesimal(text string) float64 {
	total := 0.0
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		f, _ := strconv.ParseFloat(part, 64) // the pattern has checked it
		total = total*60 + f
	}
	if text[0] == '-' {
		return -total
	}
	return total
}

func timestamp(text string) (jinja.Time, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return jinja.Time{}, false
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return jinja.Time{Time: t, DateOnly: true}, true
	}
	parts := timePattern().FindStringSubmatch(text)
	if parts == nil {
		return jinja.Time{}, false
	}
	zone := time.UTC
	if offset := parts[3]; len(offset) > 1 {
		if !strings.Contains(offset, ":") {
			offset += ":00"
		}
		zone = time.FixedZone("", int(sexagesimal(offset))*60)
	}
	t, err := time.ParseInLocation("2006-1-2 15:04:05", parts[1]+" "+parts[2], zone)
	return jinja.Time{Time: t, Zoned: parts[3] != ""}, err == nil
}
