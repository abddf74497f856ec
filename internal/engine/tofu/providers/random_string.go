package providers

import (
	"cmp"
	cryptorand "crypto/rand"
	"math/rand/v2"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/bcrypt"

	"labctl/internal/engine/tofu/plugin"
)

// randomString is random_string, or random_password.
func randomString(password bool) *Type {
	t := &Type{Version: 2, Validate: validateString, Attributes: withKeepers(map[string]Attribute{
		"id": computed(cty.String), "result": computed(cty.String).secret(password),
		"length": required(cty.Number), "override_special": optional(cty.String),
		"number": defaulted(cty.True).deprecated("Use numeric."),
	})}
	for _, class := range []string{"lower", "upper", "numeric", "special"} {
		t.Attributes[class], t.Attributes["min_"+class] = defaulted(cty.True), defaulted(cty.Zero)
	}
	if password {
		t.Version, t.Attributes["bcrypt_hash"] = 3, computed(cty.String).secret(true)
	}
	set := func(o Object, result string) plugin.Problems {
		o.setText("result", result)
		o.setText("id", result)
		if password {
			hash, err := bcrypt.GenerateFromPassword([]byte(result[:min(len(result), 72)]), bcrypt.DefaultCost)
			if err != nil {
				return plugin.Fail("Hash Generation Error", "%v.", err)
			}
			o.setText("id", "none")
			o.setText("bcrypt_hash", string(hash))
		}
		return nil
	}
	// number is the old name of numeric, and each follows the other.
	t.Plan = func(_, planned Object) {
		if planned["numeric"].RawEquals(cty.True) {
			planned["numeric"] = planned["number"]
		}
		planned["number"] = planned["numeric"]
	}
	t.Create = func(o Object) plugin.Problems {
		result, err := drawString(o)
		if err != nil {
			return err
		}
		return set(o, result)
	}
	t.Import = func(id string, o Object) plugin.Problems {
		for name, attribute := range t.Attributes {
			if attribute.Default != cty.NilVal {
				o[name] = attribute.Default
			}
		}
		o["length"] = cty.NumberIntVal(int64(len(id)))
		return set(o, id)
	}
	return t
}

func validateString(o Object) plugin.Problems {
	if err := o.within(0, maxLength, "min_lower", "min_upper", "min_numeric", "min_special"); err != nil {
		return err
	}
	off := func(name string) bool { return o[name].RawEquals(cty.False) }
	if off("lower") && off("upper") && off("special") && (off("numeric") || off("number")) {
		return plugin.Fail("Invalid Attribute Combination", "At least one of lower, upper, numeric and special must be true.")
	}
	return o.within(max(1, o.number("min_lower")+o.number("min_upper")+o.number("min_numeric")+o.number("min_special")), maxLength, "length")
}

func drawString(o Object) (string, plugin.Problems) {
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:]) // documented never to fail
	source := rand.New(rand.NewChaCha8(seed))
	var result, allowed []rune
	draw := func(from []rune, count int64) {
		for range count {
			result = append(result, from[source.IntN(len(from))])
		}
	}
	for class, characters := range map[string]string{
		"lower": "abcdefghijklmnopqrstuvwxyz", "upper": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "numeric": "0123456789",
		"special": cmp.Or(o.text("override_special"), "!@#$%&*()-_=+[]{}<>:?"),
	} {
		draw([]rune(characters), o.number("min_"+class))
		if o[class].True() {
			allowed = append(allowed, []rune(characters)...)
		}
	}
	if len(allowed) == 0 {
		return "", plugin.Fail("Random Read Error", "There is no character to draw from.")
	}
	draw(allowed, o.number("length")-int64(len(result)))
	source.Shuffle(len(result), func(i, j int) { result[i], result[j] = result[j], result[i] })
	return string(result), nil
}
