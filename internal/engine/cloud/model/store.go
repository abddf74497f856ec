package model

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
)

// Store is an account within one transaction, as seen from one region.
type Store struct {
	account *account.Account
	Region  facts.Region
}

// Transact runs work on a region of an account. It keeps all of its changes or none, and may run it more than once.
func Transact(ctx context.Context, in *account.Account, region string, work func(*Store) error) error {
	known, found := facts.RegionNamed(region)
	if !found {
		return Faultf("", "invalid AWS Region: %s", region)
	}
	s := &Store{in, known}
	return in.Transact(ctx, func() error {
		if err := s.supplyDefaults(); err != nil {
			return err
		}
		return work(s)
	})
}

// Peek runs work that only reads. A region that has not been used stays without its default VPC.
func Peek(ctx context.Context, in *account.Account, region string, work func(*Store)) error {
	known, _ := facts.RegionNamed(region)
	return in.Transact(ctx, func() error {
		work(&Store{in, known})
		return nil
	})
}

func (s *Store) regionOf(t *Type) string {
	if t.Global {
		return ""
	}
	return s.Region.Name
}

// Get returns an object as it is stored, or nil. It must not be changed.
func (s *Store) Get(typeName, id string) *Object {
	if typeName == Image {
		return first(s.Where(Image, "id", id))
	}
	return s.account.Get(typeName, s.regionOf(Lookup(typeName)), id)
}

// Need is Get with AWS's error for an object that does not exist.
func (s *Store) Need(typeName, id string) (*Object, error) {
	if o := s.Get(typeName, id); o != nil {
		return o, nil
	}
	return nil, Lookup(typeName).NotFound(id)
}

// NotFound is AWS's error for an object that does not exist.
func (t *Type) NotFound(id string) error { return t.notFound(t.Missing, id) }

func (t *Type) notFound(code, id string) error {
	if t.Name == Image {
		return Faultf(code, "The image id '[%s]' does not exist. The practice cloud has its own images: find one with data \"aws_ami\", or `aws ec2 describe-images`.", id)
	}
	return Faultf(code, "The %s '%s' does not exist", t.Noun, id)
}

// List returns a type's objects in the region, oldest first.
func (s *Store) List(typeName string) []*Object {
	if typeName == Image {
		return s.images()
	}
	region := s.regionOf(Lookup(typeName))
	return slices.DeleteFunc(s.account.All(typeName), func(o *Object) bool { return o.Region != region })
}

// Where returns the objects that have a value at a path.
func (s *Store) Where(typeName, path, value string) []*Object {
	return slices.DeleteFunc(s.List(typeName), func(o *Object) bool {
		if text, isText := o.Attrs[path].(string); isText {
			return text != value || text == ""
		}
		return !slices.Contains(o.Attrs.Texts(path), value)
	})
}

// Attrs returns an object's stored attributes, or nil if it does not exist.
func (s *Store) Attrs(typeName, id string) Attrs { return attrsOf(s.Get(typeName, id)) }

func attrsOf(o *Object) Attrs {
	if o == nil {
		return nil
	}
	return o.Attrs
}

func first(objects []*Object) *Object {
	if len(objects) == 0 {
		return nil
	}
	return objects[0]
}

// collect returns the values that some objects have at a path.
func collect(objects []*Object, path string) []string {
	var values []string
	for _, o := range objects {
		values = append(values, o.Attrs.Texts(path)...)
	}
	return values
}

// Describe returns a copy of an object's attributes, with those that follow from other objects.
// Prior is what a state has of it, or nil.
func (s *Store) Describe(o *Object, prior Attrs) Attrs {
	attrs := o.Attrs.With(nil)
	if read := Lookup(o.Type).Read; read != nil {
		read(s, attrs, prior)
	}
	return attrs
}

// Create makes an object.
func (s *Store) Create(typeName string, given Attrs) (*Object, error) {
	t := Lookup(typeName)
	o := &Object{Type: typeName, Region: s.regionOf(t), Attrs: Attrs{}}
	for name, value := range t.Defaults {
		if !strings.Contains(name, ".") {
			o.Attrs[name] = value
		}
	}
	o.Attrs = o.Attrs.With(given)
	if t.Prepare != nil {
		t.Prepare(o.Attrs)
	}
	draw := s.newDraw(o)
	if t.Called != "" && o.Attrs.Text(t.Called) == "" {
		prefix := cmp.Or(o.Attrs.Text(t.Called+"_prefix"), t.Prefix, "terraform-")
		o.Attrs[t.Called], o.Attrs[t.Called+"_prefix"] = prefix+draw.expand("{stamp}"), prefix
	}
	o.ID = draw.expand(t.ID)
	if t.Identify != nil {
		o.ID = t.Identify(o.Attrs)
	}
	if existing := s.Get(typeName, o.ID); existing != nil && !t.Overwrite {
		return nil, t.taken(o)
	}
	return s.write(t, &Change{Object: o, Given: given}, draw)
}

// Update changes some attributes of an object. A nil value removes one.
func (s *Store) Update(typeName, id string, given Attrs) (*Object, error) {
	old, err := s.Need(typeName, id)
	if err != nil {
		return nil, err
	}
	t, o := Lookup(typeName), *old
	o.Attrs = old.Attrs.With(given)
	o.Supplied = old.Supplied && !t.Overwrite // a bucket's setting that is changed is no longer AWS's default
	draw := s.newDraw(&o)
	if t.ID == "{"+t.Called+"}" && o.Attrs.Text(t.Called) != id {
		if err := s.rename(t, old, &o); err != nil {
			return nil, err
		}
	}
	return s.write(t, &Change{Object: &o, Old: old.Attrs, Given: given}, draw)
}

// amend changes attributes with no check and no consequence.
func (s *Store) amend(o *Object, changes Attrs) {
	amended := *o
	amended.Attrs = o.Attrs.With(changes)
	s.account.Put(&amended)
}

// rename gives an object whose id is its name a new one, and takes along all that refers to it.
func (s *Store) rename(t *Type, old, o *Object) error {
	if o.ID = o.Attrs.Text(t.Called); s.Get(t.Name, o.ID) != nil {
		return t.taken(o)
	}
	s.account.Remove(old)
	for _, use := range s.uses(old) {
		moved := *use.by
		moved.Attrs = moved.Attrs.With(Attrs{use.ref.Path: o.ID})
		moved.ID = s.newDraw(&moved).expand(Lookup(moved.Type).ID)
		moved.Attrs["id"] = moved.ID
		s.account.Remove(use.by)
		s.account.Put(&moved)
	}
	return nil
}

func (s *Store) write(t *Type, c *Change, draw *draw) (*Object, error) {
	c.Attrs["id"] = c.ID
	for _, name := range t.Local.All() {
		delete(c.Attrs, name)
	}
	draw.fill(c.Attrs, t.Chosen)
	for name, template := range t.Results {
		c.Attrs[name] = draw.value(template)
	}
	if err := cmp.Or(s.checkRefs(t, c.Given), s.checkUnique(t, c.Object), checkTags(c.Given.Map("tags"))); err != nil {
		return nil, err
	}
	c.Replaced = s.Get(t.Name, c.ID)
	s.account.Put(c.Object)
	if t.Write != nil {
		if err := t.Write(s, c); err != nil {
			return nil, err
		}
		c.Attrs = c.Attrs.With(nil)
	}
	return c.Object, nil
}

func (t *Type) taken(o *Object) error {
	return Faultf(t.Taken, "The %s '%s' already exists", t.Noun, cmp.Or(o.Attrs.Text(t.Called), o.ID))
}

func (s *Store) checkUnique(t *Type, o *Object) error {
	names := t.Unique.All()
	if len(names) == 0 {
		return nil
	}
	for _, other := range s.List(t.Name) {
		if other.ID != o.ID && !slices.ContainsFunc(names, func(name string) bool { return !strings.EqualFold(other.Attrs.Text(name), o.Attrs.Text(name)) }) {
			return t.taken(o)
		}
	}
	return nil
}

func checkTags(tags Attrs) error {
	const mostTags, longestKey, longestValue = 50, 128, 256
	if len(tags) > mostTags {
		return Faultf("TagLimitExceeded", "An object can have at most %d tags", mostTags)
	}
	for _, key := range tags.Keys() {
		if key == "" || len([]rune(key)) > longestKey || len([]rune(tags.Text(key))) > longestValue {
			return Faultf("InvalidParameterValue", "The tag '%s' is not valid: a key has 1 to %d characters, and a value up to %d", key, longestKey, longestValue)
		}
	}
	return nil
}

// Find returns the object that has a value in an attribute, or nil.
func (s *Store) Find(typeName, by, value string) *Object {
	if by == "" || by == "id" {
		return s.Get(typeName, value)
	}
	return first(s.Where(typeName, by, value))
}

func (s *Store) checkRefs(t *Type, given Attrs) error {
	for _, ref := range t.Refs {
		for _, value := range given.Texts(ref.Path) {
			if strings.HasPrefix(value, ref.Prefix) && s.Find(ref.Type, ref.By, value) == nil && !(ref.Type == Policy && IsManagedPolicy(value)) {
				target := Lookup(ref.Type)
				return target.notFound(cmp.Or(ref.Missing, target.Missing), value)
			}
		}
	}
	return nil
}

type use struct {
	by  *Object
	ref Ref
}

// uses lists the objects that refer to one.
func (s *Store) uses(o *Object) []use {
	var uses []use
	for _, name := range s.account.Types() {
		t := Lookup(name)
		if t == nil {
			continue
		}
		for _, ref := range t.Refs {
			if ref.Type == o.Type && ref.OnDelete != Dangle {
				for _, by := range s.Where(name, ref.Path, o.Attrs.Text(cmp.Or(ref.By, "id"))) {
					uses = append(uses, use{by, ref})
				}
			}
		}
	}
	return uses
}

// Delete deletes an object and its parts, unless something else still needs it.
// Asked is what a state has of it, or nil if it is deleted by hand.
func (s *Store) Delete(typeName, id string, asked Attrs) error {
	o, err := s.Need(typeName, id)
	if err != nil {
		return err
	}
	t := Lookup(typeName)
	if t.Remove != nil {
		if err := t.Remove(s, o, asked); err != nil {
			return err
		}
	}
	if s.Get(typeName, id) != o {
		return nil // Remove has put something in its place
	}
	return s.drop(o)
}

func (s *Store) drop(o *Object) error {
	s.account.Remove(o)
	for _, use := range s.uses(o) {
		if use.ref.OnDelete == Cascade && s.Get(use.by.Type, use.by.ID) != nil {
			if err := s.drop(use.by); err != nil {
				return err
			}
		}
	}
	if uses := s.uses(o); len(uses) > 0 {
		t, by := Lookup(o.Type), uses[0].by
		return Faultf(cmp.Or(t.InUse, "DependencyViolation"), "The %s '%s' has dependencies and cannot be deleted: the %s '%s' still needs it", t.Noun, o.ID, Lookup(by.Type).Noun, by.ID)
	}
	return nil
}

func (s *Store) dropAll(objects []*Object) error {
	for _, o := range objects {
		if err := s.drop(o); err != nil {
			return err
		}
	}
	return nil
}

// supply makes an object that AWS makes by itself.
func (s *Store) supply(typeName string, given Attrs) (*Object, error) {
	o, err := s.Create(typeName, given)
	if err == nil {
		o.Supplied = true
	}
	return o, err
}
