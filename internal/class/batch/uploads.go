package batch

import (
	"path"
	"slices"
	"strings"

	"labctl/internal/lab/answers"
	"labctl/internal/lab/normalize"
	"labctl/labs"
)

// arrangeUploads makes the lab's folder of files that were uploaded one by one. An upload form takes no folders,
// and learners leave out what they have not changed.
func (l *LabGrader) arrangeUploads(c *candidate) {
	known := c.starter.Overlay(l.solution)
	ownConfiguration := false
	for _, name := range c.files.Paths() {
		homes := slices.DeleteFunc(known.Paths(), func(home string) bool { return known[home].Dir || path.Base(home) != name })
		switch {
		case len(homes) == 0:
			ownConfiguration = ownConfiguration || path.Dir(name) == "." && path.Ext(name) == ".tf"
		case len(homes) == 1 && !c.files[name].Dir && !has(c.files, homes[0]):
			c.files[homes[0]] = c.files[name]
			delete(c.files, name)
		}
	}
	uploaded := c.files.Paths()
	for _, name := range c.starter.Paths() {
		top, _, _ := strings.Cut(name, "/")
		switch {
		case !has(known, name): // removing it is a part of the work
		case slices.ContainsFunc(uploaded, func(other string) bool { return normalize.SameName(other, name) }):
		case ownConfiguration && path.Ext(name) == ".tf" && top == name: // it may have been renamed, and would declare everything twice
		case top != name && has(c.files, top) && !c.files[top].Dir:
		default:
			c.files[name] = c.starter[name]
			if !c.starter[name].Dir && name != answers.FileName {
				c.borrowed = append(c.borrowed, name)
			}
		}
	}
}

func has(files labs.Files, name string) bool {
	_, found := files[name]
	return found
}
