package plans

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
)

// Path leads to a part of an object by names, map keys and list indexes. It ends where it meets a set.
type Path []addrs.Key

// PathOf converts a path.
func PathOf(steps cty.Path) (path Path) {
	for _, step := range steps {
		switch step := step.(type) {
		case cty.GetAttrStep:
			path = append(path, addrs.NameKey(step.Name))
		case cty.IndexStep:
			key, ok := addrs.KeyOf(step.Key)
			if !ok {
				return path
			}
			path = append(path, key)
		}
	}
	return path
}

// Paths is a set of paths into one value.
type Paths []Path

// Below returns the paths that go through a key, without that first step.
func (ps Paths) Below(key addrs.Key) (below Paths) {
	for _, path := range ps {
		if len(path) > 0 && path[0] == key {
			below = append(below, path[1:])
		}
	}
	return below
}

// Here reports whether one of the paths is that of the value itself.
func (ps Paths) Here() bool {
	return slices.ContainsFunc(ps, func(path Path) bool { return len(path) == 0 })
}

// MarshalJSON writes the path as the JSON plan has it: a list of strings and numbers.
func (p Path) MarshalJSON() ([]byte, error) {
	steps := make([]any, len(p))
	for i, key := range p {
		steps[i] = key.JSON()
	}
	return json.Marshal(steps)
}

// UnmarshalJSON also reads a bare name, which is how the first plan files hold a path.
func (p *Path) UnmarshalJSON(data []byte) error {
	steps := make([]any, 1)
	if json.Unmarshal(data, &steps) != nil {
		if err := json.Unmarshal(data, &steps[0]); err != nil {
			return err
		}
	}
	*p = nil
	for _, step := range steps {
		switch step := step.(type) {
		case string:
			*p = append(*p, addrs.NameKey(step))
		case float64:
			*p = append(*p, addrs.IndexKey(int(step)))
		default:
			return errors.New("a path holds only strings and numbers")
		}
	}
	return nil
}
