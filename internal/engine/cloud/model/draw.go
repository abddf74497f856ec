package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// The number of every practice account, and its one user.
const (
	AccountID = "123456789012"
	CallerARN = "arn:aws:iam::" + AccountID + ":user/learner"
	CallerID  = "AIDAPRACTICELEARNER00"
)

const counterType = "counter"

// count returns 1 the first time that it is given a name, then 2, and so on.
func (s *Store) count(name string) int {
	n := attrsOf(s.account.Get(counterType, "", name)).Int("n") + 1
	s.account.Put(&Object{Type: counterType, ID: name, Attrs: Attrs{"n": n}})
	return n
}

// draw fills in an object's templates.
//
// What it draws looks random, but follows from the object's type, region and name, and from how many of
// that name came before. So an id that a learner saw in the shell, and wrote into a file, is right in the replay too.
type draw struct {
	store  *Store
	object *Object
	seed   string
}

func (s *Store) newDraw(o *Object) *draw { return &draw{store: s, object: o} }

func (d *draw) bytes(purpose string) []byte {
	if d.seed == "" {
		attrs := d.object.Attrs
		name := cmp.Or(attrs.Text(Lookup(d.object.Type).Called), attrs.Map("tags").Text("Name"), attrs.Text("cidr_block"))
		name = strings.Join([]string{d.object.Type, d.object.Region, name}, " ")
		d.seed = fmt.Sprint(name, " ", d.store.count(name))
	}
	sum := sha256.Sum256([]byte(d.seed + " " + purpose))
	return sum[:]
}

func (d *draw) expand(template string) string {
	var text strings.Builder
	for rest := template; rest != ""; {
		before, after, found := strings.Cut(rest, "{")
		text.WriteString(before)
		if !found {
			break
		}
		var name string
		name, rest, _ = strings.Cut(after, "}")
		text.WriteString(d.word(name, template))
	}
	return text.String()
}

func (d *draw) word(name, purpose string) string {
	switch name {
	case "region":
		return d.store.Region.Name
	case "account":
		return AccountID
	case "now":
		return now()
	case "hex17":
		return "0" + hex.EncodeToString(d.bytes(purpose)[:8])
	case "hex16":
		return hex.EncodeToString(d.bytes(purpose)[:8])
	case "KEY17":
		return base32.StdEncoding.EncodeToString(d.bytes(purpose))[:17]
	case "KEY26":
		return base32.StdEncoding.EncodeToString(d.bytes(purpose))[:26]
	case "uuid":
		b := d.bytes(purpose)
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
	case "stamp":
		// The real provider writes the time and a counter. A fixed time keeps the name the same in a replay.
		return fmt.Sprintf("202601010000000000%08x", d.store.count("stamp "+d.object.Type))
	}
	return d.object.Attrs.Text(name)
}

func (d *draw) value(template any) any {
	switch template := template.(type) {
	case string:
		return d.expand(template)
	case []Attrs:
		block := Attrs{}
		d.fill(block, template[0])
		return []Attrs{block}
	}
	return template
}

// fill gives attrs what it lacks, within nested blocks too.
func (d *draw) fill(attrs, templates Attrs) {
	for _, name := range templates.Keys() {
		if blocks, nested := templates[name].([]Attrs); nested && attrs.Block(name) != nil {
			for _, block := range attrs.Blocks(name) {
				d.fill(block, blocks[0])
			}
		} else if nested || attrs.Text(name) == "" {
			attrs[name] = d.value(templates[name])
		}
	}
}

// one is a list of one nested block.
func one(block Attrs) []Attrs { return []Attrs{block} }

func now() string { return time.Now().UTC().Format(time.RFC3339) }

// hexOf makes an id that follows from some words alone.
func hexOf(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, " ")))
	return "0" + hex.EncodeToString(sum[:8])
}
