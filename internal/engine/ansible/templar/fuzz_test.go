package templar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/jinja"
)

// survive fails the test if a template panics, or gives a value that is not plain data.
func survive(t *testing.T, templar Templar, template string) {
	defer func() {
		if problem := recover(); problem != nil {
			t.Errorf("%s: panic: %v", template, problem)
		}
	}()
	v, err := templar.Template(trusted(template))
	if err == nil && strings.Contains(jinja.Repr(v), "*jinja.") && !strings.Contains(template, "*jinja.") {
		t.Errorf("%s gave %s", template, jinja.Repr(v))
	}
}

func FuzzTemplate(f *testing.F) {
	for _, r := range recordings(f) {
		if !strings.Contains(r.template, "lookup(") && !strings.Contains(r.template, "q(") {
			f.Add(r.template)
		}
	}
	templar := testTemplar(f)
	// Variables hide the functions that could run commands or write files.
	templar.Vars.(*jinja.Dict).Update(jinja.DictOf("lookup", nil, "query", nil, "q", nil))
	f.Fuzz(func(t *testing.T, template string) { survive(t, templar, template) })
}

func TestPluginsAndMethodsSurviveAnyArguments(t *testing.T) {
	templar, random := testTemplar(t), rand.New(rand.NewPCG(1, 2))
	values := strings.Fields(`none true 0 -1 2 (-9223372036854775807-1) 9223372036854775807 2**70 1.5 1e999 '' 'a' 'é\n' '%s{}' 'name' 'a.0'
		[] l (1,'a') [[1,2],[]] {} d users half halves nope omit range(3) moment d.items namespace() ('x'if(0))`)
	pick := func() string { return "(" + values[random.IntN(len(values))] + ")" }
	arguments := func() string {
		return "(" + strings.Join([]string{pick(), pick(), pick(), pick()}[:random.IntN(5)], ", ") + ")"
	}
	try := func(expression string) { survive(t, templar, "{{ "+expression+" }}") }
	for range 60 {
		for _, name := range slices.DeleteFunc(FilterNames(), func(name string) bool { return name == "password_hash" }) {
			try(pick() + " | " + name + arguments())
		}
		for _, name := range TestNames() {
			try(pick() + " is " + name + arguments())
		}
		for name := range strings.FieldsSeq("dict items nested together subelements sequence indexed_items first_found vars varnames ini csvfile") {
			try("q('" + name + "', *" + arguments() + ")")
		}
		for method := range strings.FieldsSeq(`s.center s.zfill s.split s.rsplit s.find s.count s.replace s.expandtabs s.format s.join s.partition
			s.startswith l.pop l.insert l.index l.remove l.extend l.sort d.get d.pop d.update d.setdefault moment.replace range dict cycler`) {
			try(method + arguments())
		}
		for operator := range strings.FieldsSeq("+ - * / // % ** ~ == < in and") {
			try(pick() + " " + operator + " " + pick())
			try(pick() + "[" + pick() + ":" + pick() + ":" + pick() + "][" + pick() + "]")
		}
	}
}
