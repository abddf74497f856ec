package jinja

// An expr gives a value, which may be undefined, but is never an unevaluated template.
type expr interface {
	eval(f *frame) (Value, error)
}

type (
	literal struct{ value Value }
	// embeddedExpr is a string that holds a template. Ansible evaluates it in a conditional, and as a term of a lookup.
	embeddedExpr struct {
		text   string
		always bool
	}
	nameExpr  struct{ name string }
	listExpr  struct{ items []expr }
	tupleExpr struct{ items []expr }
	dictExpr  struct{ pairs []expr }
	attrExpr  struct {
		object expr
		name   string
	}
	itemExpr  struct{ object, key expr }
	sliceExpr struct {
		object expr
		bounds [3]expr // nil where left out
	}
	unaryExpr struct {
		operator string
		operand  expr
	}
	binaryExpr struct {
		operator    string
		left, right expr
	}
	compareExpr struct {
		operators []string
		operands  []expr
	}
	conditionalExpr struct{ test, then, otherwise expr }
	callExpr        struct {
		callee expr
		args   arguments
	}
	// pluginExpr applies a filter or a test.
	pluginExpr struct {
		kind    PluginKind
		name    string
		subject expr
		args    arguments
	}
)

type arguments struct {
	positional       []expr
	names            []string
	keywords         []expr
	spread, spreadKw expr
}

type statement interface {
	exec(f *frame, out *output) error
}

// A body is a run of statements, each with its line.
type body []located

type located struct {
	statement
	line int
}

type (
	textStatement  struct{ text Value }
	printStatement struct{ value expr }
	ifStatement    struct {
		test            expr
		then, otherwise body
	}
	forStatement struct {
		target, items, filter expr
		recursive             bool
		body, otherwise       body
	}
	setStatement  struct{ target, value expr }
	withStatement struct {
		sets []setStatement
		body body
	}
	// captureExpr is the output of a body, as the subject of a set block or a filter block.
	captureExpr struct{ body body }
	macroExpr   struct {
		name     string
		params   []string
		defaults []expr // nil where there is none
		body     body
		// A macro takes extra arguments only if its body names them.
		varargs, kwargs bool
	}
	includeStatement struct {
		name                       expr
		ignoreMissing, withContext bool
	}
	importStatement struct {
		name expr
		// alias names the whole module; names and aliases are those of `from ... import`.
		alias          string
		names, aliases []string
		withContext    bool
	}
	extendsStatement struct{ name expr }
	blockStatement   struct {
		name             string
		scoped, required bool
		body             body
	}
)

// PluginKind is filter, test or lookup.
type PluginKind string

const (
	Filter PluginKind = "filter"
	Test   PluginKind = "test"
	Lookup PluginKind = "lookup"
)

// Use is a template's mention of a filter, test or lookup by name.
type Use struct {
	Kind PluginKind
	Name string
	Line int
	// Deferred is set where an unknown name is an error only if evaluation reaches it.
	Deferred bool
}

// Template is a parsed template. It never changes, so goroutines may share it.
type Template struct {
	// Uses lists the plugins that it names.
	Uses []Use

	body     body
	blocks   []*blockStatement
	syntax   Syntax
	newlines int // at the end of the source
}
