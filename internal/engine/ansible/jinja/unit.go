package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"labctl/internal/protocol/event"
)

// A unit is one rendering of one template's text: inline, or a file that is rendered, included, imported or extended.
type unit struct {
	*Evaluator
	root *frame
	// variables holds the private copies of the lists and dicts used so far.
	variables           Dict
	pos                 event.Position
	isFile, isCondition bool
	syntax              Syntax
	loader              Loader
	// blocks holds each block's versions, from the child's to the base's.
	blocks map[string][]block
	// extends is set once the template has named a parent; what it prints to dropped is then lost.
	extends func(*output) error
	dropped *output
}

type block struct {
	*blockStatement
	unit *unit
}

func (e *Evaluator) newUnit(t *Template, pos event.Position, load Loader) *unit {
	u := &unit{Evaluator: e, pos: pos, syntax: t.syntax, loader: load}
	u.root = &frame{unit: u}
	return u
}

func (u *unit) at(line int) event.Position {
	if u.isFile {
		return event.Position{File: u.pos.File, Line: line}
	}
	return u.pos
}

func (u *unit) checkUses(t *Template) error {
	for _, use := range t.Uses {
		if !use.Deferred {
			if _, err := u.library.Plugin(use.Kind, use.Name); err != nil {
				return At(u.at(use.Line), err)
			}
		}
	}
	return nil
}

func (u *unit) render(t *Template, out *output) error {
	if err := u.checkUses(t); err != nil {
		return err
	}
	for _, b := range t.blocks {
		if u.blocks == nil {
			u.blocks = map[string][]block{}
		}
		u.blocks[b.name] = append(u.blocks[b.name], block{b, u})
	}
	u.dropped = out
	if err := u.root.exec(t.body, out); err != nil || u.extends == nil {
		return err
	}
	defer func() { u.depth-- }()
	if err := u.descend(); err != nil {
		return err
	}
	return u.extends(out)
}

// open loads the first file that exists of those that an expression names. With context, it sees f's names.
func (f *frame) open(name expr, withContext bool) (*unit, *Template, error) {
	v, err := f.eval(name)
	if err == nil {
		v, err = f.Plain(v)
	}
	if err != nil {
		return nil, nil, err
	}
	names := AsList(v)
	var source Source
	err = fs.ErrNotExist
	for i := 0; i < len(names) && f.loader != nil && errors.Is(err, fs.ErrNotExist); i++ {
		f.steps += 200 // reading a file is slow
		source, err = f.loader(Str(names[i]))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot load the template %s: %w", Repr(v), err)
	}
	f.steps += len(source.Text) / bytesPerStep
	syntax := f.syntax
	syntax.rawStrings = false
	t, err := parseFile(source, syntax)
	if err != nil {
		return nil, nil, err
	}
	u := f.newUnit(t, event.Position{File: source.Path}, f.loader)
	u.isFile = true
	if withContext {
		u.root.parent = f
	} else {
		u.Evaluator = f.With(nil)
	}
	return u, t, nil
}

func (s *includeStatement) exec(f *frame, out *output) error {
	u, t, err := f.open(s.name, s.withContext)
	if s.ignoreMissing && errors.Is(err, fs.ErrNotExist) || f.extends != nil && out == f.dropped {
		return nil
	}
	if err != nil {
		return err
	}
	return u.render(t, out)
}

func (s *importStatement) exec(f *frame, _ *output) error {
	u, t, err := f.open(s.name, s.withContext)
	if err == nil {
		err = u.render(t, &output{})
	}
	if err != nil {
		return err
	}
	if s.alias != "" {
		f.names.Set(s.alias, &namespace{u.root.names.Clone()})
	}
	for i, name := range s.names {
		v, ok := u.root.names.Get(name)
		if !ok {
			v = Missing("the template %s does not export the name '%s'", u.pos.File, name)
		}
		f.names.Set(s.aliases[i], v)
	}
	return nil
}

func (s extendsStatement) exec(f *frame, _ *output) error {
	if f.extends != nil {
		return errors.New("a template can extend only one other")
	}
	parent, t, err := f.root.open(s.name, true)
	if err != nil {
		return err
	}
	parent.blocks = f.blocks
	f.extends = func(out *output) error { return parent.render(t, out) }
	return nil
}

func (s *blockStatement) exec(f *frame, out *output) error {
	if f.extends != nil && out == f.dropped {
		return nil
	}
	if s.required && len(f.blocks[s.name]) < 2 {
		return fmt.Errorf("Required block '%s' not found: a template that extends this one must fill it in", s.name)
	}
	outer := f.root
	if s.scoped {
		outer = f
	}
	v, err := renderBlock(f.blocks[s.name], outer)
	if err != nil {
		return err
	}
	return f.print(out, v)
}

// renderBlock renders the first version of a block, for which super() renders the next.
func renderBlock(versions []block, outer *frame) (Value, error) {
	if len(versions) == 0 {
		return Missing("there is no parent block"), nil
	}
	f := &frame{unit: versions[0].unit, parent: outer}
	f.names.Set("super", blockFunction("super", versions[1:], outer))
	return f.capture(versions[0].body)
}

func blockFunction(name string, versions []block, outer *frame) *Callable {
	versions = slices.Clip(versions)
	return &Callable{Name: name, Func: Func{Run: func(*Call) (Value, error) { return renderBlock(versions, outer) }}}
}

// blocksOf is the variable self.
type blocksOf struct{ unit *unit }

func (blocksOf) typeName() string { return "TemplateReference" }

func (b blocksOf) attr(name string) (Value, bool) {
	versions, ok := b.unit.blocks[name]
	return blockFunction(name, versions, b.unit.root), ok
}
