package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
)

// maxIntBits keeps arithmetic quick. Python will not print a larger number either.
const maxIntBits = 14_000

// ParseInt reads an integer of any size. Base 0 reads Go's prefixes, and a leading 0 as octal.
func ParseInt(text string, base int) (Value, bool) {
	n, err := strconv.ParseInt(text, base, 0)
	if errors.Is(err, strconv.ErrRange) && len(text) < maxIntBits/3 {
		if large, ok := new(big.Int).SetString(text, base); ok {
			return large, true
		}
	}
	return int(n), err == nil
}

// ParseFloat is Python's float(text).
func ParseFloat(text string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 64)
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.ContainsAny(text, "xX")
}

// Truncate is Python's int(f).
func Truncate(f float64) (Value, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("cannot convert float %s to integer", formatFloat(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return shrink(n), nil
}

func shrink(n *big.Int) Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

func asBig(v Value) (*big.Int, bool) {
	if n, ok := Int(v); ok {
		return big.NewInt(int64(n)), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

func bothBig(a, b Value) (x, y *big.Int, ok bool) {
	x, okA := asBig(a)
	y, okB := asBig(b)
	return x, y, okA && okB
}

// Arithmetic applies +, -, *, /, //, %, ** or ~.
func (e *Evaluator) Arithmetic(operator string, a, b Value) (Value, error) {
	for _, operand := range [...]Value{a, b} {
		if err := Require(operand); err != nil {
			return nil, err
		}
	}
	if operator == "~" {
		return e.concat(a, b)
	}
	x, okA := Number(a)
	y, okB := Number(b)
	if !okA || !okB {
		return e.combine(operator, a, b)
	}
	if y == 0 && (operator == "/" || operator == "//" || operator == "%") || x == 0 && y < 0 && operator == "**" {
		return nil, errors.New("division by zero")
	}
	if i, j, ok := bothInts(a, b); ok && math.Abs(x) < 1<<31 && math.Abs(y) < 1<<31 {
		switch operator {
		case "+":
			return i + j, nil
		case "-":
			return i - j, nil
		case "*":
			return i * j, nil
		}
	}
	if i, j, ok := bothBig(a, b); ok && operator != "/" && (operator != "**" || y >= 0) {
		e.steps += (i.BitLen() + j.BitLen()) / 64
		return intArithmetic(operator, i, j)
	}
	return floatArithmetic(operator, x, y), nil
}

func intArithmetic(operator string, a, b *big.Int) (Value, error) {
	tooLarge := func() error { return fmt.Errorf("the result of %s is too large", operator) }
	n := new(big.Int)
	switch operator {
	case "+":
		n.Add(a, b)
	case "-":
		n.Sub(a, b)
	case "*":
		n.Mul(a, b)
	case "**":
		if power, _ := b.Float64(); float64(a.BitLen()-1)*power > maxIntBits {
			return nil, tooLarge()
		}
		n.Exp(a, b, nil)
	default:
		rest := new(big.Int)
		n.QuoRem(a, b, rest)
		if rest.Sign()*b.Sign() < 0 {
			n.Sub(n, big.NewInt(1))
			rest.Add(rest, b)
		}
		if operator == "%" {
			n = rest
		}
	}
	if n.BitLen() > maxIntBits {
		return nil, tooLarge()
	}
	return shrink(n), nil
}

func floatArithmetic(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "**":
		return math.Pow(a, b)
	}
	rest := math.Mod(a, b)
	if rest != 0 && (rest < 0) != (b < 0) {
		rest += b
	}
	if operator == "%" {
		return rest
	}
	return math.Round((a - rest) / b)
}

func (e *Evaluator) concat(a, b Value) (Value, error) {
	a, err := e.Plain(a)
	if err != nil {
		return nil, err
	}
	b, err = e.Plain(b)
	if err != nil {
		return nil, err
	}
	return Str(a) + Str(b), nil
}

// combine does arithmetic on what is not two numbers.
func (e *Evaluator) combine(operator string, a, b Value) (Value, error) {
	_, isText := a.(string)
	left, isItems := Items(a)
	count, isCount := Int(b)
	switch sameType := TypeName(a) == TypeName(b); {
	case operator == "+" && isText && sameType:
		return e.concat(a, b)
	case operator == "+" && isItems && sameType:
		right, _ := Items(b)
		return like(a, slices.Concat(left, right)), e.Spend((len(left) + len(right)) / 2)
	case operator == "*" && isText && isCount:
		if err := e.SpendText(count, len(Str(a))); err != nil {
			return nil, err
		}
		return strings.Repeat(Str(a), max(count, 0)), nil
	case operator == "*" && isItems && isCount:
		if err := e.SpendText(count, len(left)*bytesPerStep); err != nil {
			return nil, err
		}
		return like(a, slices.Repeat(left, max(count, 0))), nil
	case operator == "%" && isText:
		b, err := e.Plain(b)
		if err != nil {
			return nil, err
		}
		return e.Percent(Str(a), b)
	}
	if _, countFirst := Int(a); countFirst && operator == "*" {
		return e.combine(operator, b, a)
	}
	if v, ok := timeArithmetic(operator, a, b); ok {
		return v, nil
	}
	text, cure := fmt.Sprintf("unsupported operand type(s) for %s: '%s' and '%s'", operator, TypeName(a), TypeName(b)), message.Message{}
	if operator == "+" && (isText || isItems) {
		text = fmt.Sprintf(`can only concatenate %s (not "%s") to %[1]s`, TypeName(a), TypeName(b))
	}
	if _, ok := b.(string); (ok || isText) && !isItems {
		cure = message.New("cure.text-arithmetic")
	} else if IsMapping(a) {
		cure = message.New("cure.combine")
	}
	return nil, NewError(Failed, text, "").Advise(cure)
}

// like makes a list or a tuple, whichever model is.
func like(model Value, items []Value) Value {
	if _, ok := model.(Tuple); ok {
		return Tuple(items)
	}
	return NewList(items...)
}

// Holds applies ==, !=, <, <=, >, >=, in or not in.
func (e *Evaluator) Holds(operator string, a, b Value) (bool, error) {
	if operator == "in" || operator == "not in" {
		found, err := e.contains(b, a)
		return found == (operator == "in"), err
	}
	a, err := e.Plain(a)
	if err != nil {
		return false, err
	}
	if b, err = e.Plain(b); err != nil {
		return false, err
	}
	if operator == "==" || operator == "!=" {
		return Equal(a, b) == (operator == "=="), nil
	}
	order, err := compare(operator, a, b)
	if err != nil {
		var cure message.Message
		if TypeName(a) == "str" || TypeName(b) == "str" {
			cure = message.New("cure.text-comparison")
		}
		return false, NewError(Failed, err.Error(), "").Advise(cure)
	}
	return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2, nil
}

func (e *Evaluator) contains(container, wanted Value) (bool, error) {
	switch container := container.(type) {
	case *Undefined:
		return false, container.Use()
	case string:
		part, ok := wanted.(string)
		if err := Require(wanted); err != nil {
			return false, err
		} else if !ok {
			return false, NewError(Failed, "'in <string>' requires string as left operand, not "+TypeName(wanted), "Convert it with | string.")
		}
		return strings.Contains(container, part), e.Spend(len(container) / 256)
	case *Dict:
		key, err := e.key(wanted)
		return err == nil && container.Has(key), err
	case *Evaluator:
		key, err := e.key(wanted)
		_, found := container.scope.Lookup(Str(key))
		return found, err
	}
	items, ok := sequence(container)
	if !ok {
		return false, fmt.Errorf("argument of type '%s' is not a container or iterable", TypeName(container))
	}
	for _, item := range items {
		if same, err := e.Holds("==", wanted, item); same || err != nil {
			return same, err
		}
	}
	return false, nil
}
