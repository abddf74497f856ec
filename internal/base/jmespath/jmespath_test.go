package jmespath

import "testing"

func TestSearch(t *testing.T) {
	const document = `{"z":{"n":1.0,"id":12345678901234567890},"m":{"n":2},"a":{"n":3},"e":[]}`
	for query, want := range map[string]string{
		"*.n":                     `[1.0,2,3]`,
		"keys(@)":                 `["z","m","a","e"]`,
		"z.{y: id, b: n}":         `{"y":12345678901234567890,"b":1.0}`,
		"missing.{y: id}":         `null`,
		"merge(z, {k: e}, a)":     `{"n":3,"id":12345678901234567890,"k":[]}`,
		"values(@)[?n > `1`] | @": `[{"n":2},{"n":3}]`,
		"e.*":                     `null`,
	} {
		if got, err := Search(query, []byte(document)); string(got) != want || err != nil {
			t.Errorf("%s gives %s, %v; want %s", query, got, err, want)
		}
	}
	for _, query := range []string{"", "a[", "keys(e)", "nope(@)"} {
		if got, err := Search(query, []byte(document)); err == nil {
			t.Errorf("%q gives %s", query, got)
		}
	}
}
