package kit

// Argv builds a tool's command line from a task's options.
type Argv struct {
	args  Args
	Words []string
}

// Argv starts a command line with those words.
func (a Args) Argv(words []string) *Argv { return &Argv{a, words} }

// If adds the words when the condition holds.
func (c *Argv) If(condition bool, words ...string) *Argv {
	if condition {
		c.Words = append(c.Words, words...)
	}
	return c
}

// Switch adds the words when an option is true.
func (c *Argv) Switch(option string, words ...string) *Argv {
	return c.If(c.args.Bool(option), words...)
}

// Value adds a flag and then the option's value, when it was given.
func (c *Argv) Value(option, flag string) *Argv {
	return c.If(c.args.Has(option), flag, c.args.Str(option))
}

// Prefixed adds one word of a prefix and the option's value, when it was given.
func (c *Argv) Prefixed(option, prefix string) *Argv {
	return c.If(c.args.Has(option), prefix+c.args.Str(option))
}

// Each adds a word of the prefix and an item, for every item of an option.
func (c *Argv) Each(option, prefix string) *Argv {
	for _, item := range c.args.List(option) {
		c.Words = append(c.Words, prefix+item)
	}
	return c
}
