package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A spec says how to write one value, in either of Python's two formatting languages.
type spec struct {
	fill             string
	align, sign      byte
	alternate        bool
	width, precision int // precision is -1 if not given
	grouping         string
	verb             byte
}

const maxWidth = 1 << 20

// cutNumber takes the digits from the start of s.
func cutNumber(s string) (n int, rest string) {
	end := span(s, 0, decimalDigits)
	n, _ = strconv.Atoi(s[:end]) // none is 0, too many is the largest int
	return n, s[end:]
}

// Percent is Python's format % args.
func (e *Evaluator) Percent(format string, args Value) (string, error) {
	queue, isTuple := args.(Tuple)
	if !isTuple {
		queue = Tuple{args}
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			break
		}
		format, found = strings.CutPrefix(rest, "%")
		if found {
			b.WriteByte('%')
			continue
		}
		if key, after, closed := strings.Cut(format, ")"); closed && strings.HasPrefix(key, "(") {
			d, _ := args.(*Dict)
			if !d.Has(key[1:]) {
				return "", fmt.Errorf("the format needs a dictionary with the key '%s'", key[1:])
			}
			queue, format = Tuple{d.Value(key[1:])}, after
		}
		var s spec
		s, format, queue = cutPercentSpec(format, queue)
		if len(queue) == 0 {
			return "", errors.New("not enough arguments for format string")
		}
		text, err := s.percent(queue[0])
		if err = cmp.Or(err, e.SpendText(1, len(text))); err != nil {
			return "", err
		}
		b.WriteString(text)
		queue = queue[1:]
	}
	if _, isList := args.(*List); len(queue) > 0 && !IsMapping(args) && !isList {
		return "", errors.New("not all arguments converted during string formatting")
	}
	return b.String(), nil
}

func cutPercentSpec(format string, queue Tuple) (spec, string, Tuple) {
	flags := format[:span(format, 0, "-+ #0")]
	format = format[len(flags):]
	number := func() (n int) {
		if strings.HasPrefix(format, "*") && len(queue) > 0 {
			n, _ = Int(queue[0])
			format, queue = format[1:], queue[1:]
			return n
		}
		n, format = cutNumber(format)
		return n
	}
	s := spec{fill: " ", align: '>', alternate: strings.Contains(flags, "#"), precision: -1, width: number()}
	if strings.HasPrefix(format, ".") {
		format = format[1:]
		s.precision = number()
	}
	if format != "" {
		s.verb, format = format[0], format[1:]
	}
	if strings.Contains(flags, "-") {
		s.align = '<'
	} else if strings.Contains(flags, "0") && s.verb != 's' {
		s.fill, s.align = "0", '='
	}
	if strings.Contains(flags, "+") {
		s.sign = '+'
	} else if strings.Contains(flags, " ") {
		s.sign = ' '
	}
	return s, format, queue
}

func (s spec) percent(v Value) (string, error) {
	switch s.verb {
	case 's':
		v = Str(v)
	case 'r', 'a':
		v, s.verb = Repr(v), 's'
	case 'd', 'i', 'u':
		s.verb = 'd'
		if TypeName(v) == "float" {
			v, _ = Truncate(v.(float64)) // a failure is reported below
		}
		if s.precision > s.width {
			s.width, s.fill, s.align = s.precision, "0", '='
		}
	case 'c':
		if TypeName(v) == "str" {
			s.verb = 's'
		}
	case 'x', 'X', 'o', 'e', 'E', 'f', 'F', 'g', 'G':
	default:
		return "", fmt.Errorf("unsupported format character %s; write %%%% for a percent sign", quote(string(s.verb)))
	}
	return s.apply(v)
}

// Format is Python's format(v, text).
func Format(v Value, text string) (string, error) {
	if t, ok := v.(Time); ok && text != "" {
		return t.Strftime(text), nil
	}
	if text == "" {
		return Str(v), nil
	}
	s, rest := spec{precision: -1}, text
	take := func(set string) (taken byte) {
		if rest != "" && strings.IndexByte(set, rest[0]) >= 0 {
			taken, rest = rest[0], rest[1:]
		}
		return taken
	}
	if _, size := utf8.DecodeRuneInString(rest); strings.IndexAny(rest[size:], "<>^=") == 0 {
		s.fill, rest = rest[:size], rest[size:]
	}
	s.align, s.sign, s.alternate = take("<>^="), take("+- "), take("#") != 0
	_, isNumber := Number(v)
	if take("0") != 0 {
		s.fill = cmp.Or(s.fill, "0")
		if isNumber {
			s.align = cmp.Or(s.align, '=')
		}
	}
	s.width, rest = cutNumber(rest)
	if mark := take(",_"); mark != 0 {
		s.grouping = string(mark)
	}
	if take(".") != 0 {
		s.precision, rest = cutNumber(rest)
	}
	s.verb = take("sbcdoxXneEfFgG%")
	if rest != "" || !isNumber && TypeName(v) != "str" {
		return "", fmt.Errorf("invalid format specifier '%s' for object of type '%s'", text, TypeName(v))
	}
	s.fill = cmp.Or(s.fill, " ")
	if !isNumber {
		s.align = cmp.Or(s.align, '<')
	}
	return s.apply(v)
}

func (s spec) apply(v Value) (string, error) {
	if s.width > maxWidth || s.precision > maxWidth {
		return "", errors.New("the format's width is too large")
	}
	if text, ok := v.(string); ok && (s.verb == 's' || s.verb == 0) {
		if runes := []rune(text); s.precision >= 0 && s.precision < len(runes) {
			text = string(runes[:s.precision])
		}
		return pad(text, s.align, s.width, s.fill), nil
	}
	digits, ok := s.digits(v)
	if !ok {
		return "", NewError(Failed, fmt.Sprintf("the format code '%c' does not fit a value of type '%s'", s.verb, TypeName(v)), "Convert the value first, with | int, | float or | string.")
	}
	digits, negative := strings.CutPrefix(digits, "-")

	prefix := ""
	if negative {
		prefix = "-"
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign)
	}
	if s.alternate && strings.IndexByte("boxX", s.verb) >= 0 {
		prefix += "0" + string(s.verb)
	}
	if s.grouping != "" {
		digits = s.grouped(digits, s.width-len(prefix))
	}
	if s.align == '=' {
		return prefix + pad(digits, '>', max(s.width, 0)-len(prefix), s.fill), nil
	}
	return pad(prefix+digits, s.align, s.width, s.fill), nil
}

// grouped marks the thousands. Zeros that pad a number to a width are digits too.
func (s spec) grouped(number string, width int) string {
	end := span(number, 0, decimalDigits)
	whole, rest := number[:end], number[end:]
	if room := width - len(rest); s.fill == "0" && s.align == '=' {
		whole = pad(whole, '>', room-(room-1)/4, "0")
	}
	var b strings.Builder
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			b.WriteString(s.grouping)
		}
		b.WriteRune(digit)
	}
	return b.String() + rest
}

// significant writes a float for a format that has a precision and no type. Unlike g, it keeps a digit after the point.
func significant(f float64, precision int) string {
	text := strconv.FormatFloat(f, 'g', precision, 64)
	switch {
	case strings.ContainsAny(text, ".e"):
		return text
	case len(strings.TrimPrefix(text, "-")) < precision:
		return text + ".0"
	}
	rounded, _ := ParseFloat(text)
	return strconv.FormatFloat(rounded, 'e', -1, 64)
}

func (s spec) digits(v Value) (string, bool) {
	if n, ok := asBig(v); ok {
		switch s.verb {
		case 0, 'd', 'n':
			return n.String(), true
		case 'b', 'o', 'x', 'X':
			return fmt.Sprintf("%"+string(s.verb), n), true
		case 'c':
			return string(rune(n.Int64())), true
		}
	}
	f, ok := Number(v)
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case !ok || s.verb != 0 && strings.IndexByte("eEfFgGn%", s.verb) < 0:
		return "", false
	case math.IsInf(f, 0) || math.IsNaN(f) || s.verb == 0 && s.precision < 0:
		return formatFloat(f), true
	case s.verb == '%':
		return strconv.FormatFloat(f*100, 'f', precision, 64) + "%", true
	case s.verb == 'F':
		s.verb = 'f'
	case s.verb == 0:
		return significant(f, max(precision, 1)), true
	case s.verb == 'n':
		s.verb = 'g'
	}
	return strconv.FormatFloat(f, s.verb, precision, 64), true
}

// formatFields is Python's str.format.
func formatFields(c *Call, format string, named *Dict) string {
	f := fieldFormatter{Call: c, named: named}
	return f.expand(format, 0)
}

type fieldFormatter struct {
	*Call
	named *Dict
	next  int // the argument that {} takes
}

func (f *fieldFormatter) expand(format string, depth int) string {
	var b strings.Builder
	for !f.Failed() {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			break
		}
		b.WriteString(format[:i])
		format = format[i:]
		if len(format) > 1 && format[1] == format[0] {
			b.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end <= 0 || depth > 1 {
			f.Failf("single '%c' encountered in format string", format[0])
			break
		}
		text := f.field(format[1:end], depth)
		f.Afford(1, len(text))
		b.WriteString(text)
		format = format[end+1:]
	}
	return b.String() + format
}

func closingBrace(s string) int {
	open := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			open++
		case '}':
			open--
			if open <= 0 {
				return i
			}
		}
	}
	return -1
}

func (f *fieldFormatter) field(field string, depth int) string {
	field, format, _ := strings.Cut(field, ":")
	field, conversion, _ := strings.Cut(field, "!")
	path := strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(field), ".")
	if path[0] == "" {
		path[0] = strconv.Itoa(f.next)
		f.next++
	}
	var v Value = f.named
	for i, step := range path {
		var key Value = step
		if n, err := strconv.Atoi(step); err == nil {
			key = n
			if i == 0 {
				v = Tuple(f.Rest)
			}
		}
		var found bool
		v, found = item(v, key)
		if !found {
			f.Failf("there is no argument for the field {%s}", field)
			return ""
		}
	}
	switch conversion {
	case "r", "a":
		v = Repr(v)
	case "s":
		v = Str(v)
	}
	text, err := Format(v, f.expand(format, depth+1))
	f.Fail(err)
	return text
}
