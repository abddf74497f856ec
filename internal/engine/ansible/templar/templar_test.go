package templar

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

var here = event.Position{File: "site.yml", Line: 7, Column: 3}

func trusted(text string) jinja.Value { return jinja.Trusted{Text: text, Pos: here} }

func writeFiles(t *testing.T, namesAndTexts ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, namesAndTexts[i]), []byte(namesAndTexts[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestErrorsSayWhereAndWhatToDo(t *testing.T) {
	templar := testTemplar(t)
	for _, c := range []struct{ template, message, cure string }{
		{"{{ usres }}", "'usres' is undefined", `Did you mean "users"?`},
		{"{{ users[0].nmae }}", "has no attribute 'nmae'", `Did you mean "name"?`},
		{"{{ s | uper }}", "No filter named 'uper'", `Did you mean "upper"?`},
		{"{{ s | match('h') }}", "No filter named 'match'", "x is match"},
		{"{{ lookup('fiel', 'x') }}", "'fiel' was not found", `Did you mean "file"?`},
		{"{{ len(l) }}", "'len' is undefined", "| length"},
		{"{{ s + n }}", "can only concatenate str", "join text with ~"},
		{"{{ 1 + {{ n }} }}", "expected ':'", "Braces do not nest"},
		{"{% if n = 1 %}{% endif %}", "got '='", "=="},
		{"{% for x in l %}{% endif %}", "unknown tag 'endif'", "endfor"},
		{"{{ d.items }}", "unsupported for variable storage", "['items']"},
		{"{{ l | sort(revers=true) }}", `Did you mean "reverse"?`, ""},
	} {
		_, err := templar.Template(trusted(c.template))
		if err == nil {
			t.Errorf("%s: no error", c.template)
			continue
		}
		got := diag.From(err)
		if !strings.Contains(got.Message, c.message) || !strings.Contains(got.Cure, c.cure) || got.Pos.String() != here.String() || diag.IsUnsupported(err) {
			t.Errorf("%s: got %+v", c.template, *got)
		}
	}
}

func TestAnErrorInAFileNamesItsLine(t *testing.T) {
	dir := writeFiles(t, "a.j2", "one\n{% include 'b.j2' %}\n", "b.j2", "#jinja2: trim_blocks: False\r\n{# x\r\n#}\r\n{{ nope }}", "open.j2", "a\n{% if x %}\nb\n")
	for file, want := range map[string]string{"a.j2": "b.j2:4", "open.j2": "open.j2:2"} {
		_, err := Templar{}.RenderFile(filepath.Join(dir, file), FileOptions{})
		if err == nil || diag.From(err).Pos.String() != filepath.Join(dir, want) || jinja.IsKind(err, jinja.BadSyntax) != (file == "open.j2") {
			t.Errorf("%s: got %v, want it at %s", file, err, want)
		}
	}
	if _, err := (Templar{SearchPath: []string{dir}}).FindFile("templates", "gone"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestWhatWeLackIsRefusedBeforeAndDuringTheRun(t *testing.T) {
	for _, template := range []string{
		"{{ 1 | random_mac }}", "{{ 1 | ansible.utils.hwaddr | default(1) }}", "{{ [1] | map('community.general.dict') }}",
		"{{ lookup('dig', 'a', errors='ignore') }}", "{{ 1 is ansible.utils.private }}",
	} {
		_, err := Templar{}.Template(trusted(template))
		if scanned := Scan(jinja.DictOf("a", jinja.NewList(trusted(template)))); !diag.IsUnsupported(err) || !diag.IsUnsupported(scanned) {
			t.Errorf("%s: the run gave %v, the scan %v", template, err, scanned)
		}
	}
	if err := errors.Join(Scan(trusted("{{ 1 | uper }}")), Scan(trusted("{{ 1 ")), Scan(trusted("{{ a | ansible.builtin.bool }}"))); err != nil {
		t.Errorf("the scan refused a learner's mistake or a sound template: %v", err)
	}
	if !diag.IsUnsupported(CheckLookup("dig", here)) {
		t.Error("a with_ loop was not refused")
	}
}

func TestRunawayTemplatesEnd(t *testing.T) {
	dir := writeFiles(t, "self.j2", "{% include 'self.j2' %}", "parent.j2", "{% extends 'parent.j2' %}")
	templar := Templar{SearchPath: []string{dir}, Vars: jinja.DictOf(
		"a", trusted("{{ b }}"), "b", trusted("{{ a }}"), "nest", jinja.NewList(trusted("{{ nest }}")))}
	const double = "{% set ns = namespace(x='ab') %}{% for i in range(99) %}{% set ns.x = "
	for _, template := range []string{
		"{{ a }}", "{{ nest }}", "{{ nest | flatten }}",
		"{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
		"{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}",
		double + "ns.x ~ ns.x %}{% endfor %}", double + "[ns.x, ns.x] %}{% endfor %}{{ ns.x }}",
		"{{ 'a' * 10**12 }}", "{{ [1] * 10**12 }}", "{{ 9 ** 99999999 }}", "{{ range(10**12) | list }}",
		"{{ 'a' | center(10**12) }}", "{{ '%999999999999d' % 1 }}", "{{ 'a' | indent(10**12, true) }}",
		"{{ range(99) | permutations }}", "{{ range(99) | product(repeat=99) }}", "{{ q('sequence', 'end=999999999999') }}",
		"{{ 'a' | password_hash(rounds=999999999) }}", "{{ lookup('template', 'self.j2') }}", "{{ lookup('template', 'parent.j2') }}",
		"{{ " + strings.Repeat("(", 1e5) + " }}", "{{ 1" + strings.Repeat("+1", 1e5) + " }}", strings.Repeat("{% if 1 %}", 1e4),
	} {
		if _, err := templar.Template(trusted(template)); err == nil || IsUndefined(err) {
			t.Errorf("%.60s: got %v", template, err)
		}
	}
}

func TestHostsShareVariablesWithoutChangingThem(t *testing.T) {
	templar := testTemplar(t)
	before := jinja.Repr(templar.Vars)
	var hosts sync.WaitGroup
	for range 8 {
		hosts.Go(func() {
			got, err := templar.Text(trusted("{% set _ = l.append(4) %}{% set _ = users[0].groups.clear() %}{% set _ = d.pop('a') %}{{ l }} {{ own.log }}"))
			if got != "[3, 1, 2, 4] /srv/app/log" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	hosts.Wait()
	if after := jinja.Repr(templar.Vars); after != before {
		t.Errorf("the variables became %s", after)
	}
}

func TestVaultedValuesAreOpenedOnlyWhenUsed(t *testing.T) {
	opened := 0
	secret := &jinja.Vault{Decrypt: func(string) (string, error) { opened++; return "s3", nil }}
	templar := Templar{Vars: jinja.DictOf("db", jinja.DictOf("user", "al", "password", secret, "locked", &jinja.Vault{}))}
	if got, _ := templar.Text(trusted("{{ db.user }}")); got != "al" || opened != 0 {
		t.Errorf("got %q after %d decryptions", got, opened)
	}
	if got, _ := templar.Text(trusted("{{ db.password | upper }}")); got != "S3" {
		t.Errorf("got %q", got)
	}
	if _, err := templar.Text(trusted("{{ db.locked | default('x') }}")); err == nil {
		t.Error("default hid a value that cannot be decrypted")
	}
}

func TestOlderVersionsJudgeConditionsByTruth(t *testing.T) {
	templar := testTemplar(t)
	for _, condition := range []string{"s", "{{ n }} == 5", "", "{{ l }}"} {
		templar.Env = nil
		if _, err := templar.Condition(jinja.Trust(condition, here), here); err == nil {
			t.Errorf("%q was accepted", condition)
		}
		templar.Env = &Env{TruthyConditions: true}
		if holds, err := templar.Condition(jinja.Trust(condition, here), here); !holds {
			t.Errorf("%q did not hold: %v", condition, err)
		}
	}
}

// The wanted hashes are those of `openssl passwd`, or of ansible-core 2.20.3 with passlib 1.7.4. The reference install has no
// passlib and cannot hash, so there is no recorded case.
func TestPasswordHash(t *testing.T) {
	for expression, want := range map[string]string{
		"'secret' | password_hash('sha512', 'mysalt', rounds=5000)":                                       "$6$mysalt$UX6P1VKOf6dr0s2pg4pLNvIUB6hLXvP6M5f/Yj9hJgMPdAJ4oArvk5YUD9/XWtk1JOpVwt/JTsczMJr8sFVML1",
		"'secret' | password_hash('sha512', 'mysalt')":                                                    "$6$rounds=656000$mysalt$cDA0t8lm/qt.LT6DzpoHxJ.NwTpx.WTkOPwhseSva8pRixDSH2./ffedCjAMbTX1Uo1QNT7jJPJ6FIzU2i59K/",
		"'pässword' | password_hash('sha512', 65534 | random(seed='a') | string, rounds=1000)":            "$6$rounds=1000$17827$lLJCANkUK8oTbtw4yvAXoMtatgWkjuEH118ZK5SDpQXexgVLwFbP2IefTpd2Hu7VEeSnKzwyf9jKLFzBc3ctW.",
		"'secret' | password_hash('md5', 'mysalt')":                                                       "$1$mysalt$n/EfEiV74OYgBdqhKQzSW/",
		"'a longer secret than sixteen bytes, and than 32' | password_hash('sha256', 65534, rounds=1000)": "$5$rounds=1000$65534$OAWO7Ha4VrUdcaYwPaAg/wPfvgW/giMT/I1Irq4WGh8",
	} {
		if got, err := (Templar{}).Expression(expression, here); got != want {
			t.Errorf("%s: got %v, %v", expression, got, err)
		}
	}
}

func BenchmarkTemplate(b *testing.B) {
	templar := testTemplar(b)
	template := trusted("{% for u in users | selectattr('admin') %}{{ u.name | upper }}:{{ own.log }}\n{% endfor %}")
	for b.Loop() {
		if _, err := templar.Template(template); err != nil {
			b.Fatal(err)
		}
	}
}
