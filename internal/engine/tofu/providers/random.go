package providers

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"hash/crc64"
	"maps"
	"math"
	"math/big"
	"math/rand"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

func randomTypes() typeTable {
	return typeTable{
		{addrs.Managed, "random_bytes"}:      randomBytes(),
		{addrs.Managed, "random_id"}:         randomID(),
		{addrs.Managed, "random_integer"}:    randomInteger(),
		{addrs.Managed, "random_password"}:   randomString(true),
		{addrs.Managed, "random_pet"}:        randomPet(),
		{addrs.Managed, "random_shuffle"}:    randomShuffle(),
		{addrs.Managed, "random_string"}:     randomString(false),
		{addrs.Managed, "random_uuid"}:       randomUUID(4),
		{addrs.Managed, "random_uuid4"}:      randomUUID(4),
		{addrs.Managed, "random_uuid7"}:      randomUUID(7),
		{addrs.Ephemeral, "random_bytes"}:    ephemeral(randomBytes()),
		{addrs.Ephemeral, "random_password"}: ephemeral(randomString(true)),
	}
}

// maxLength bounds what a random resource draws.
const maxLength = 1 << 20

func withKeepers(attributes map[string]Attribute) map[string]Attribute {
	attributes["keepers"] = keepers()
	return attributes
}

// keepers is a map whose change replaces the object, unless all that it gains or loses is emptiness, or new keys whose value is null.
func keepers() Attribute {
	return optional(cty.Map(cty.String)).inPlace(func(before, after cty.Value) bool {
		if !after.IsWhollyKnown() {
			return false
		}
		entries := func(value cty.Value) map[string]cty.Value {
			if value.IsNull() {
				return nil
			}
			return value.AsValueMap()
		}
		old, next := entries(before), entries(after)
		maps.DeleteFunc(next, func(key string, value cty.Value) bool {
			_, had := old[key]
			return !had && value.IsNull()
		})
		return maps.EqualFunc(old, next, cty.Value.RawEquals)
	})
}

func drawBytes(count int64) []byte {
	data := make([]byte, count)
	_, _ = cryptorand.Read(data) // documented never to fail
	return data
}

// generator gives the real provider's sequence for a seed, and an unforeseeable one without.
func generator(seed string) *rand.Rand {
	if seed == "" {
		return rand.New(rand.NewSource(rand.Int63()))
	}
	return rand.New(rand.NewSource(int64(crc64.Checksum([]byte(seed), crc64.MakeTable(crc64.ISO)))))
}

func randomInteger() *Type {
	set := func(o Object, result int64) {
		o["result"] = cty.NumberIntVal(result)
		o.setText("id", strconv.FormatInt(result, 10))
	}
	return &Type{
		Attributes: withKeepers(map[string]Attribute{
			"id": computed(cty.String), "result": computed(cty.Number),
			"min": required(cty.Number), "max": required(cty.Number), "seed": optional(cty.String),
		}),
		Validate: func(o Object) plugin.Problems { return o.within(math.MinInt64, math.MaxInt64, "min", "max") },
		Create: func(o Object) plugin.Problems {
			low, high := o.number("min"), o.number("max")
			if high < low || high-low+1 <= 0 {
				return plugin.Fail("Create Random Integer Error", "min (%d) must not be above max (%d), nor 2^63 or more below it.", low, high)
			}
			set(o, low+int64(generator(o.text("seed")).Intn(int(high-low+1))))
			return nil
		},
		Import: func(id string, o Object) plugin.Problems {
			invalid := plugin.Fail("Import Random Integer Error", "The id must be RESULT,MIN,MAX or RESULT,MIN,MAX,SEED, but is %q.", id)
			parts := strings.Split(id, ",")
			if len(parts) != 3 && len(parts) != 4 {
				return invalid
			}
			for i, name := range []string{"result", "min", "max"} {
				number, err := strconv.ParseInt(parts[i], 10, 64)
				if err != nil {
					return invalid
				}
				o[name] = cty.NumberIntVal(number)
			}
			if len(parts) == 4 {
				o.setText("seed", parts[3])
			}
			set(o, o.number("result"))
			return nil
		},
	}
}

func randomID() *Type {
	set := func(o Object, data []byte) {
		prefix := o.text("prefix")
		o["byte_length"] = cty.NumberIntVal(int64(len(data)))
		o.setText("id", base64.RawURLEncoding.EncodeToString(data))
		o.setText("b64_url", prefix+o.text("id"))
		o.setText("b64_std", prefix+base64.StdEncoding.EncodeToString(data))
		o.setText("hex", prefix+hex.EncodeToString(data))
		o.setText("dec", prefix+new(big.Int).SetBytes(data).String())
	}
	return &Type{
		Attributes: withKeepers(map[string]Attribute{
			"byte_length": required(cty.Number), "prefix": optional(cty.String), "id": computed(cty.String),
			"b64_std": computed(cty.String), "b64_url": computed(cty.String), "dec": computed(cty.String), "hex": computed(cty.String),
		}),
		Validate: func(o Object) plugin.Problems { return o.within(0, maxLength, "byte_length") },
		Create: func(o Object) plugin.Problems {
			set(o, drawBytes(o.number("byte_length")))
			return nil
		},
		Import: func(id string, o Object) plugin.Problems {
			comma := strings.LastIndex(id, ",")
			data, err := base64.RawURLEncoding.DecodeString(id[comma+1:])
			if err != nil {
				return plugin.Fail("Import Random ID Error", "The id must be the b64_url value, after PREFIX and a comma if there is one: %v.", err)
			}
			if comma > 0 {
				o.setText("prefix", id[:comma])
			}
			set(o, data)
			return nil
		},
	}
}

func randomBytes() *Type {
	set := func(o Object, data []byte) {
		o["length"] = cty.NumberIntVal(int64(len(data)))
		o.setText("base64", base64.StdEncoding.EncodeToString(data))
		o.setText("hex", hex.EncodeToString(data))
	}
	return &Type{
		Attributes: map[string]Attribute{
			"length": required(cty.Number), "base64": computed(cty.String).secret(true), "hex": computed(cty.String).secret(true),
			"keepers": optional(cty.Map(cty.String)), // unlike the other types', any change replaces
		},
		Validate: func(o Object) plugin.Problems { return o.within(1, maxLength, "length") },
		Create: func(o Object) plugin.Problems {
			set(o, drawBytes(o.number("length")))
			return nil
		},
		Import: func(id string, o Object) plugin.Problems {
			data, err := base64.StdEncoding.DecodeString(id)
			if err != nil {
				return plugin.Fail("Import Random bytes Error", "The id must be the bytes in base64: %v.", err)
			}
			set(o, data)
			return nil
		},
	}
}

func randomUUID(version int) *Type {
	set := func(o Object, id uuid.UUID, err error) plugin.Problems {
		if err != nil {
			return plugin.Fail("Import Random UUID Error", "The id must be a UUID: %v.", err)
		}
		o.setText("id", id.String())
		o.setText("result", id.String())
		return nil
	}
	return &Type{
		Attributes: withKeepers(map[string]Attribute{"id": computed(cty.String), "result": computed(cty.String)}),
		Create: func(o Object) plugin.Problems {
			if version == 7 {
				id, err := uuid.NewV7()
				return set(o, id, err)
			}
			return set(o, uuid.New(), nil)
		},
		Import: func(text string, o Object) plugin.Problems {
			id, err := uuid.Parse(text)
			return set(o, id, err)
		},
	}
}

func randomShuffle() *Type {
	return &Type{
		Attributes: withKeepers(map[string]Attribute{
			"input": required(cty.List(cty.String)), "result_count": optional(cty.Number), "seed": optional(cty.String),
			"id": computed(cty.String), "result": computed(cty.List(cty.String)),
		}),
		Validate: func(o Object) plugin.Problems { return o.within(0, maxLength, "result_count") },
		Create: func(o Object) plugin.Problems {
			input := o["input"].AsValueSlice()
			count := len(input)
			if o.has("result_count") {
				count = int(o.number("result_count"))
			}
			o.setText("id", "-")
			o["result"] = cty.ListValEmpty(cty.String)
			if count == 0 || len(input) == 0 {
				return nil
			}
			var result []cty.Value
			for source := generator(o.text("seed")); len(result) < count; {
				for _, i := range source.Perm(len(input)) {
					result = append(result, input[i])
				}
			}
			o["result"] = cty.ListVal(result[:count])
			return nil
		},
	}
}

const (
	petAdverbs    = "boldly briskly calmly deeply eagerly easily evenly fairly firmly fondly freely gently gladly kindly lightly loudly mildly neatly nicely openly plainly proudly quickly quietly rarely safely slowly softly surely warmly wildly wisely"
	petAdjectives = "able amber ample bold brave bright brisk busy calm clever cosy crisp daring dear eager early fair fancy fast fine firm fond free fresh gentle glad golden grand happy hardy honest humble jolly keen kind lively loyal lucky merry mighty modest neat nimble noble polite proud quick quiet rapid ready royal sharp shiny smart snug solid steady sunny swift tidy vivid warm wise witty"
	petNames      = "alpaca ant badger bat bear beaver bee bison camel carp cat cod colt crab crane crow deer dingo dog dove duck eagle eel elk falcon ferret finch fox frog gecko goat goose hare hawk heron horse ibex koala lark lemur lion llama lynx mole moose moth newt otter owl panda pony quail raven robin seal shrew sloth swan tiger toad trout whale wolf yak"
)

func randomPet() *Type {
	pick := func(list string) string {
		words := strings.Fields(list)
		return words[rand.Intn(len(words))]
	}
	return &Type{
		Attributes: withKeepers(map[string]Attribute{
			"id": computed(cty.String), "length": defaulted(cty.NumberIntVal(2)),
			"prefix": optional(cty.String), "separator": defaulted(cty.StringVal("-")),
		}),
		Validate: func(o Object) plugin.Problems { return o.within(0, 1000, "length") },
		Create: func(o Object) plugin.Problems {
			var words []string
			if prefix := o.text("prefix"); prefix != "" {
				words = append(words, prefix)
			}
			length := cmp.Or(o.number("length"), 2)
			for range length - 2 {
				words = append(words, pick(petAdverbs))
			}
			if length > 1 {
				words = append(words, pick(petAdjectives))
			}
			o.setText("id", strings.Join(append(words, pick(petNames)), o.text("separator")))
			return nil
		},
	}
}

// ephemeral makes of a resource type the ephemeral one of the same name, which draws anew in each run.
func ephemeral(t *Type) *Type {
	attributes := maps.Clone(t.Attributes)
	for _, name := range []string{"id", "keepers", "number"} {
		delete(attributes, name)
	}
	// whole gives the arguments the attributes that only the resource type has.
	whole := func(o Object) Object {
		block := blockOf(t.Attributes)
		all := Object(block.Empty())
		maps.Copy(all, o)
		return all
	}
	return &Type{
		Attributes: attributes,
		Validate:   func(o Object) plugin.Problems { return t.Validate(whole(o)) },
		Read: func(_ context.Context, _ tool.Call, o Object) plugin.Problems {
			drawn, _ := t.propose(nil, whole(o))
			problems := t.Create(drawn)
			for name := range o {
				o[name] = drawn[name]
			}
			return problems
		},
	}
}
